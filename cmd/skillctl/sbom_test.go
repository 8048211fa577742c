package main

import (
	"encoding/json"
	"net/url"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	official "github.com/CycloneDX/cyclonedx-go"
	"github.com/google/jsonschema-go/jsonschema"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/skillctl/skillctl/internal/format/cyclonedx"
)

// cycloneDXSchema is the official schema, as CycloneDX's own Go module ships it.
var cycloneDXSchema = sync.OnceValues(func() (*jsonschema.Resolved, error) {
	module, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/CycloneDX/cyclonedx-go").Output()
	if err != nil {
		return nil, err
	}
	load := func(address *url.URL) (*jsonschema.Schema, error) {
		name := strings.Replace(path.Base(address.Path), "jsf-0.82.schema.", "jsf-0.82.schemax.", 1) // so the module names it
		data, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(module)), "schema", name))
		if err != nil {
			return nil, err
		}
		schema := new(jsonschema.Schema)
		return schema, json.Unmarshal(data, schema)
	}
	schema, err := load(&url.URL{Path: "bom-1.6.schema.json"})
	if err != nil {
		return nil, err
	}
	return schema.Resolve(&jsonschema.ResolveOptions{Loader: load})
})

func checkCycloneDX(document []byte) error {
	schema, err := cycloneDXSchema()
	if err != nil {
		return err
	}
	var value any
	if err := json.Unmarshal(document, &value); err != nil {
		return err
	}
	if err := schema.Validate(value); err != nil {
		return err
	}
	return json.Unmarshal(document, new(official.BOM))
}

// `cyclonedx FILE` fails unless the file passes the schema.
func init() {
	scriptCommands["cyclonedx"] = func(ts *testscript.TestScript, _ bool, args []string) {
		ts.Check(checkCycloneDX([]byte(ts.ReadFile(args[0]))))
	}
}

func TestSchemaKnowsEachLicenseID(t *testing.T) {
	check := func(licenses ...cyclonedx.LicenseChoice) error {
		skill := cyclonedx.Component{Type: "library", Name: "tide", Licenses: licenses}
		metadata := cyclonedx.Metadata{Tools: cyclonedx.Tools{Components: []cyclonedx.Component{}}}
		document, _ := json.Marshal(cyclonedx.New(metadata, []cyclonedx.Component{skill}, nil))
		return checkCycloneDX(document)
	}
	var known []cyclonedx.LicenseChoice
	for _, id := range cyclonedx.CommonLicenses {
		known = append(known, cyclonedx.License(id))
	}
	if err := check(known...); err != nil {
		t.Error(err)
	}
	var madeUp cyclonedx.LicenseChoice
	madeUp.License.ID = "Our-Own-1.0"
	if check(madeUp) == nil {
		t.Error("the schema passes a made-up id, so it is not being applied")
	}
}
