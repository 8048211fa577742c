package textfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"strings"

	"github.com/skillctl/skillctl/internal/fault"
)

// DecodeJSON fills target from text, and names the line of a mistake.
func DecodeJSON[T any](path, text string, target *T) error {
	err := json.Unmarshal([]byte(text), target)
	if err == nil {
		return nil
	}
	if conflict := CheckConflicts(path, text); conflict != nil {
		return conflict
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fault.New(fault.Invalid, "%s:%d: not valid JSON: %w", path, LineAt(text, int(syntax.Offset)-1), err).
			WithHint("Look there for a missing or extra comma, a comment, a curly quote, or a file cut short.")
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fault.New(fault.Invalid, "%s:%d: %s cannot be a JSON %s", path, LineAt(text, int(mismatch.Offset)-1),
			strings.TrimSpace(mismatch.Field+" value"), mismatch.Value).WithHint("Write %s there.", inJSON(mismatch.Type))
	}
	return fault.New(fault.Invalid, "%s: %w", path, err).WithHint("Correct the file.")
}

func inJSON(wanted reflect.Type) string {
	switch wanted.Kind() {
	case reflect.Slice:
		return "a list in [brackets]"
	case reflect.Map, reflect.Struct:
		return "an object in {braces}"
	case reflect.String:
		return "text in double quotes"
	case reflect.Bool:
		return "true or false"
	case reflect.Int, reflect.Int64:
		return "a whole number, with no quotes or point"
	default:
		return "a value of the documented type"
	}
}

// Members splits a valid JSON object; it is nil for any other value. repeated is a
// key that stands twice, of which a decoder would silently keep one.
func Members(object string) (members map[string]json.RawMessage, repeated string) {
	decoder := json.NewDecoder(strings.NewReader(object))
	if start, _ := decoder.Token(); start != json.Delim('{') {
		return nil, ""
	}
	members = map[string]json.RawMessage{}
	for decoder.More() {
		token, _ := decoder.Token() // Decode fails too
		key, _ := token.(string)
		var value json.RawMessage
		if decoder.Decode(&value) != nil {
			return nil, ""
		}
		if members[key] != nil {
			repeated = key
		}
		members[key] = value
	}
	return members, repeated
}

// EncodeJSON lays value out for people: indented, with <, > and & as they are.
func EncodeJSON[T any](value T) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(value)
	return out.Bytes(), err
}
