package promise

import (
	"fmt"
	"go/types"
	"io/fs"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

const (
	root   = "../../.."
	module = "github.com/skillctl/skillctl/"
)

func TestExportedAPIIsKept(t *testing.T) {
	// go test reuses a result until a folder that the test itself has read changes.
	for _, dir := range []string{"pkg", "hub", "registry", "internal"} {
		if err := filepath.WalkDir(filepath.Join(root, dir), func(_ string, _ fs.DirEntry, err error) error { return err }); err != nil {
			t.Fatal(err)
		}
	}
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes, Dir: root}, "./pkg/...", "./hub/...", "./registry/...")
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatalf("cannot load the packages: %v", err)
	}
	var exported []types.Object
	for _, pkg := range loaded {
		for _, name := range pkg.Types.Scope().Names() {
			if object := pkg.Types.Scope().Lookup(name); isPublic(object) {
				exported = append(exported, object)
			}
		}
	}
	Check(t, filepath.Join(root, "testdata", "promised", "api.txt"), describeAPI(exported))
}

// isPublic reports whether another module can name the object.
func isPublic(object types.Object) bool {
	return object.Pkg() == nil || object.Exported() && !strings.Contains(object.Pkg().Path()+"/", "/internal/")
}

func qualified(object types.Object) string {
	if object.Pkg() == nil {
		return object.Name()
	}
	return strings.TrimPrefix(object.Pkg().Path(), module) + "." + object.Name()
}

// api collects facts in a spelling of its own, which no Go release changes. It leaves
// out what a caller cannot depend on: parameters' names, and where an internal type lives.
type api struct {
	facts []string
	// names has what the record calls each of this module's types.
	names map[*types.TypeName]string
}

func describeAPI(exported []types.Object) []string {
	a := api{names: map[*types.TypeName]string{}}
	// A type goes by its public name, even if that is only an alias of an internal one.
	for _, object := range exported {
		named, isNamed := types.Unalias(object.Type()).(*types.Named)
		if _, isType := object.(*types.TypeName); isType && isNamed && (named.Obj() == object || !isPublic(named.Obj())) {
			a.names[named.Obj()] = qualified(object)
		}
	}
	for _, object := range exported {
		name := qualified(object)
		switch object := object.(type) {
		case *types.Const:
			a.add("%s const %s = %s", name, a.spell(object.Type()), object.Val().ExactString())
		case *types.Var:
			a.add("%s var %s", name, a.spell(object.Type()))
		case *types.Func:
			a.add("%s %s", name, a.spell(object.Type()))
		case *types.TypeName:
			if spelled := a.spell(object.Type()); spelled != name {
				a.add("%s = %s", name, spelled)
			} else {
				a.describeType(name, object.Type())
			}
		}
	}
	return a.facts
}

func (a *api) add(format string, args ...any) {
	a.facts = append(a.facts, fmt.Sprintf(format, args...))
}

func (a *api) describeType(name string, t types.Type) {
	if structure, isStruct := t.Underlying().(*types.Struct); isStruct {
		a.add("%s type struct", name)
		a.describeFields(name, structure)
	} else {
		// An interface is one fact, since a new method breaks every implementation.
		a.add("%s type %s", name, a.spell(t.Underlying()))
	}
	if types.IsInterface(t) {
		return
	}
	ofValue := types.NewMethodSet(t)
	for method := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		if object := method.Obj(); object.Exported() {
			a.add("%s.%s method %s", name, object.Name(), a.spell(method.Type()))
			if ofValue.Lookup(object.Pkg(), object.Name()) != nil {
				a.add("%s.%s needs no pointer", name, object.Name())
			}
		}
	}
}

func (a *api) describeFields(owner string, structure *types.Struct) {
	for i := range structure.NumFields() {
		field := structure.Field(i)
		if promoted, isStruct := dereference(field.Type()).Underlying().(*types.Struct); isStruct && field.Embedded() {
			a.describeFields(owner, promoted)
		}
		if !field.Exported() {
			continue
		}
		a.add("%s.%s field %s", owner, field.Name(), a.spell(field.Type()))
		if key, _, _ := strings.Cut(reflect.StructTag(structure.Tag(i)).Get("json"), ","); key != "" && key != "-" {
			a.add("%s.%s json %s", owner, field.Name(), key)
		}
	}
}

func dereference(t types.Type) types.Type {
	if pointer, isPointer := t.(*types.Pointer); isPointer {
		return pointer.Elem()
	}
	return t
}

func (a *api) spell(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		return a.spellNamed(t)
	case *types.Basic:
		return t.Name()
	case *types.Pointer:
		return "*" + a.spell(t.Elem())
	case *types.Slice:
		return "[]" + a.spell(t.Elem())
	case *types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), a.spell(t.Elem()))
	case *types.Map:
		return "map[" + a.spell(t.Key()) + "]" + a.spell(t.Elem())
	case *types.Signature:
		results := a.spellTuple(t.Results(), false)
		if t.Results().Len() > 1 {
			results = "(" + results + ")"
		}
		return strings.TrimSpace("func(" + a.spellTuple(t.Params(), t.Variadic()) + ") " + results)
	case *types.Interface:
		var methods []string
		for method := range t.Methods() {
			methods = append(methods, method.Name()+strings.TrimPrefix(a.spell(method.Type()), "func"))
		}
		return "interface{" + strings.Join(methods, "; ") + "}"
	default:
		return types.TypeString(t, (*types.Package).Name)
	}
}

func (a *api) spellNamed(t *types.Named) string {
	name, known := a.names[t.Obj()]
	switch {
	case known:
	case isPublic(t.Obj()):
		name = qualified(t.Obj())
	default:
		// Callers cannot name this type, but they can use its fields and methods.
		name = "internal." + t.Obj().Name()
		a.names[t.Obj()] = name
		a.describeType(name, t)
	}
	for argument := range t.TypeArgs().Types() {
		name += "[" + a.spell(argument) + "]"
	}
	return name
}

func (a *api) spellTuple(tuple *types.Tuple, variadic bool) string {
	var list []string
	for variable := range tuple.Variables() {
		list = append(list, a.spell(variable.Type()))
	}
	if variadic {
		list[len(list)-1] = "..." + strings.TrimPrefix(list[len(list)-1], "[]")
	}
	return strings.Join(list, ", ")
}
