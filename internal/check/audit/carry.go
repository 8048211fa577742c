package audit

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// handovers are the ways in which a value passes to a file or a variable, whose name is
// the expression's group. Each is tried only on a statement that contains its word.
var handovers = []struct {
	word       string
	toFile     bool
	expression func() *regexp.Regexp
}{
	{">", true, lazy(mark + `.*[^-=2]> ?([^ &|<>)]+)`)},
	{" -", true, lazy(mark + `.* (?:-[a-z]*o|-out|-outfile|--output|--output-document)[ =]([^ -]\S*)`)},
	{" -o", true, lazy(mark + `(?: -\w+)* -[a-z]*o \w+://\S*/([^/ ]+)$`)},
	{" -o", true, lazy(` -(?:o|out|outfile) ([^ -]\S*) .*` + mark)},
	{"-decode ", true, lazy(mark + `.* -decode \S+ (\S+)`)},
	{"|", true, lazy(mark + `.*\| ?(?:sudo )?(?:tee|out-file|set-content)(?: -\w+)* (\S+)`)},
	{"tar ", true, lazy(`\btar -?[a-z]*c[a-z]*f (\S+) .*` + mark)},
	{"zip ", true, lazy(`\bzip(?: -\w+)* (\S+) .*` + mark)},
	{"cp ", true, lazy(`\bcp(?: -\w+)* \S*` + mark + `\S* (\S+)$`)},
	{" as ", false, lazy(mark + `.* as (\w+)(?::|$)`)},
	{"for", false, lazy(`\bfor ?\(?(?:const |let |var )?\[?(\w+)(?:, ?(\w+))?\]? (?:in|of) .*` + mark)},
	{"read ", false, lazy(mark + `.*\| ?(?:while )?read(?: -\w+)* (\w+)`)},
	{"write", true, lazy(`write_?(?:file|alltext|allbytes)\w*\(([^,]+),.*` + mark)},
	{"open(", true, lazy(`open\(([^,]+),[^)]*\)\.write\(.*` + mark)},
	{"(", false, lazy(`(\w+)\.(?:append|push|add|update|extend|write|write_text|write_bytes|set_content|add_attachment|attach)\(.*` + mark)},
	{"=>", false, lazy(mark + `.*[(,] ?(?:async )?\(?(?:err\w*, ?)?(\w+)\)? ?=>`)},
	{"function", false, lazy(mark + `.*[(,] ?(?:async )?function ?\((?:err\w*, ?)?(\w+)\)`)},
}

var (
	readsFile     = lazy(`(?:\b(?:cat|get-content|tar|zip|gzip|base64|cp) [^()]*|\b(?:open|read\w*)\([^)]*|< ?\S*)` + mark + `|` + mark + `\)?\.read`)
	functionHead  = lazy(`\b(?:def|function|func|sub) (\w+)`)
	shellFunction = lazy(`^(?:function )?(\w+) ?\(\) ?\{`)
	openedFile    = lazy(`open\(([^,]+),.* as \w+:`)
)

// carry notes the names that hold the value after this statement.
func (t *tracker) carry(i int32, marked string, from origin) {
	before, _, hasValue := strings.Cut(marked, mark)
	onlyNamed := from.inFile && !readsFile().MatchString(marked)
	from.hops++
	if from.hops > maxHops || onlyNamed || !hasValue {
		return
	}
	if name, right := assignment(marked); strings.Contains(right, mark) {
		t.hold(i, name, from, false)
	} else if !strings.Contains(marked, ">") { // what a shell function prints is its value
		t.hold(i, t.enclosing(i, 2, shellFunction()), from, false)
	}
	for _, h := range handovers {
		if strings.Contains(marked, h.word) {
			if groups := h.expression().FindStringSubmatch(marked); groups != nil {
				for _, name := range groups[1:] {
					t.hold(i, name, from, h.toFile)
				}
			}
		}
	}
	if strings.Contains(marked, "return ") {
		t.hold(i, t.enclosing(i, 20, functionHead()), from, false)
	}
	if strings.Contains(marked, ".write(") {
		t.hold(i, t.enclosing(i, 3, openedFile()), from, true)
	}
	calls := strings.Split(before, "(")
	for _, call := range slices.Backward(calls[:len(calls)-1]) {
		name := call[strings.LastIndexFunc(call, notInName)+1:]
		if head, declared := t.declared()[name]; declared && t.called[head].source == "" && !strings.ContainsAny(calls[len(calls)-1], ",)") {
			t.called[head] = from
		}
	}
}

func notInName(r rune) bool { return r >= utf8.RuneSelf || !inName(byte(r)) }

func (t *tracker) hold(i int32, name string, from origin, inFile bool) {
	if name = strings.TrimLeft(path.Base(strings.Trim(name, "$`{} ")), "."); name == "" || name == "null" {
		return
	}
	from.inFile, from.until = inFile, i+reach
	if len(name) <= 2 && t.minified(i) {
		from.until = i + shortReach
	}
	t.carriers[name] = from
	t.until = max(t.until, from.until)
}

// holdParameters follows the value into a function that got it as its first argument.
func (t *tracker) holdParameters(head int32, from origin) {
	_, list, _ := strings.Cut(t.at(head), "(")
	for name := range strings.FieldsFuncSeq(list, notInName) {
		if name != "self" {
			t.hold(head, name, from, false)
			return
		}
	}
}

// declared finds the head of each function by its name.
func (t *tracker) declared() map[string]int32 {
	if t.functions == nil {
		t.functions = map[string]int32{}
		for i := range int32(len(t.statements)) {
			keyword, rest, _ := strings.Cut(strings.TrimPrefix(t.at(i), "async "), " ")
			if name, _, found := strings.Cut(rest, "("); found && (keyword == "def" || keyword == "function") {
				t.functions[name] = i
			}
		}
	}
	return t.functions
}

// minified reports whether the statement is very long, or shares its line with many others.
func (t *tracker) minified(i int32) bool {
	const many = 30
	line := t.statements[i].line
	manyBefore := i >= many && t.statements[i-many].line == line
	manyAfter := int(i)+many < len(t.statements) && t.statements[i+many].line == line
	return len(t.at(i)) > maxStatement/2 || manyBefore || manyAfter
}

// enclosing returns the name that the nearest statement at or before i declares.
func (t *tracker) enclosing(i, within int32, head *regexp.Regexp) string {
	for j := i; j >= max(0, i-within); j-- {
		text := t.at(j)
		if groups := head.FindStringSubmatch(text[:min(len(text), 120)]); groups != nil {
			return groups[1]
		}
	}
	return ""
}
