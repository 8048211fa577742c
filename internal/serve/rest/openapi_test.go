package rest

import (
	"encoding/json"
	"errors"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v3"
)

type reference struct {
	Ref string `json:"$ref"`
}

type parameter struct {
	reference
	Name, In string
}

type operation struct {
	Parameters  []parameter
	RequestBody reference
	Responses   map[string]reference
}

type message struct {
	Content map[string]struct{ Schema reference }
}

// description is as much of the OpenAPI file as the tests compare with the API.
type description struct {
	Paths      map[string]map[string]json.RawMessage
	Components struct {
		Parameters               map[string]parameter
		RequestBodies, Responses map[string]message
		Schemas                  map[string]*jsonschema.Schema
	}
}

func readDescription() *description {
	var document any
	must(0, yaml.Unmarshal(openAPI, &document))
	d := new(description)
	must(0, json.Unmarshal([]byte(strings.ReplaceAll(string(must(json.Marshal(document))), "#/components/schemas/", "#/$defs/")), d))
	for _, schema := range d.Components.Schemas {
		d.close(schema)
	}
	return d
}

// close makes a field that is not described fail the test, though clients must allow for new ones.
func (d *description) close(schema *jsonschema.Schema) {
	for _, part := range schema.AllOf {
		base := d.Components.Schemas[path.Base(part.Ref)].CloneSchemas()
		maps.Copy(schema.Properties, base.Properties)
		schema.Required, schema.AllOf = append(schema.Required, base.Required...), nil
	}
	if schema.Items != nil {
		d.close(schema.Items)
	}
	for _, property := range schema.Properties {
		schema.AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}}
		d.close(property)
	}
}

// operations are keyed by the patterns of the routes.
func (d *description) operations() map[string]operation {
	all := map[string]operation{}
	for template, item := range d.Paths {
		var shared []parameter
		if item["parameters"] != nil {
			must(0, json.Unmarshal(item["parameters"], &shared))
		}
		for method, raw := range item {
			if method == "parameters" {
				continue
			}
			var op operation
			must(0, json.Unmarshal(raw, &op))
			op.Parameters = append(op.Parameters, shared...)
			for i, p := range op.Parameters {
				if p.Ref != "" {
					op.Parameters[i] = d.Components.Parameters[path.Base(p.Ref)]
				}
			}
			all[strings.ToUpper(method)+" "+strings.Replace(template, "{path}", "{path...}", 1)] = op
		}
	}
	return all
}

func (d *description) validate(messages map[string]message, which reference, body string) error {
	schema := &jsonschema.Schema{Ref: messages[path.Base(which.Ref)].Content["application/json"].Schema.Ref, Defs: d.Components.Schemas}
	if schema.Ref == "" {
		return errors.New("no such message is described")
	}
	var value any
	must(0, json.Unmarshal([]byte(body), &value))
	return must(schema.Resolve(nil)).Validate(value)
}

func TestEveryRouteIsDescribedAndNoOther(t *testing.T) {
	described, served := map[string][]string{}, map[string][]string{}
	for pattern, op := range readDescription().operations() {
		described[pattern] = slices.Sorted(maps.Keys(op.Responses))
		for _, p := range op.Parameters {
			if p.In == "path" && !strings.Contains(pattern, "{"+p.Name) {
				t.Errorf("%s has no parameter %s", pattern, p.Name)
			}
		}
	}
	for _, route := range routes {
		served[route.pattern] = []string{strconv.Itoa(route.success), "default"}
	}
	if diff := cmp.Diff(described, served); diff != "" {
		t.Errorf("openapi.yaml (-) and the routes (+) differ:\n%s", diff)
	}
}
