// Package cyclonedx holds the part of CycloneDX 1.6 that an inventory of skills needs.
package cyclonedx

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// BOM is a whole document.
type BOM struct {
	Format       string       `json:"bomFormat"`
	SpecVersion  string       `json:"specVersion"`
	SerialNumber string       `json:"serialNumber"`
	Version      int          `json:"version"`
	Metadata     Metadata     `json:"metadata"`
	Components   []Component  `json:"components"`
	Dependencies []Dependency `json:"dependencies,omitempty"`
}

// Metadata says what wrote a document, and when.
type Metadata struct {
	Timestamp string `json:"timestamp,omitempty"`
	Tools     Tools  `json:"tools"`
}

// Tools are the programs that wrote a document.
type Tools struct {
	Components []Component `json:"components"`
}

// Component is one skill or tool.
type Component struct {
	Type       string          `json:"type"`
	Ref        string          `json:"bom-ref,omitempty"`
	Name       string          `json:"name"`
	Version    string          `json:"version,omitempty"`
	Hashes     []Hash          `json:"hashes,omitempty"`
	Licenses   []LicenseChoice `json:"licenses,omitempty"`
	PackageURL string          `json:"purl,omitempty"`
	Properties []Property      `json:"properties,omitempty"`
}

// Hash is a digest in hexadecimal.
type Hash struct {
	Algorithm string `json:"alg"`
	Content   string `json:"content"`
}

// LicenseChoice holds a license, by its SPDX id or else by any text.
type LicenseChoice struct {
	License struct {
		ID   string `json:"id,omitempty"`
		Name string `json:"name,omitempty"`
	} `json:"license"`
}

// Property is a fact that the format has no field for. A name may stand more than once.
type Property struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Dependency lists what one component needs, by their Refs.
type Dependency struct {
	Ref       string   `json:"ref"`
	DependsOn []string `json:"dependsOn"`
}

// New makes a document whose serial number follows from its content.
func New(metadata Metadata, components []Component, dependencies []Dependency) BOM {
	bom := BOM{
		Format: "CycloneDX", SpecVersion: "1.6", Version: 1,
		Metadata: metadata, Components: append([]Component{}, components...), Dependencies: dependencies,
	}
	content, _ := json.Marshal(bom) // strings and numbers always encode
	id := sha256.Sum256(content)
	id[6] = id[6]&0x0f | 0x80 // UUID version 8, which leaves the other bits to us
	id[8] = id[8]&0x3f | 0x80 // the usual variant
	bom.SerialNumber = fmt.Sprintf("urn:uuid:%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:16])
	return bom
}

// CommonLicenses are the SPDX ids that License knows. The schema refuses an id that is not on SPDX's list.
var CommonLicenses = []string{
	"0BSD", "AGPL-3.0", "AGPL-3.0-only", "AGPL-3.0-or-later", "Apache-2.0", "BSD-2-Clause", "BSD-3-Clause", "BUSL-1.1",
	"CC-BY-4.0", "CC-BY-NC-4.0", "CC-BY-NC-SA-4.0", "CC-BY-SA-4.0", "CC0-1.0", "GPL-2.0", "GPL-2.0-only", "GPL-2.0-or-later",
	"GPL-3.0", "GPL-3.0-only", "GPL-3.0-or-later", "ISC", "LGPL-3.0", "LGPL-3.0-only", "LGPL-3.0-or-later", "MIT", "MIT-0", "MPL-2.0", "Unlicense",
}

// License reads what an author wrote as a license.
func License(text string) LicenseChoice {
	var choice LicenseChoice
	if i := slices.IndexFunc(CommonLicenses, func(id string) bool { return strings.EqualFold(id, text) }); i >= 0 {
		choice.License.ID = CommonLicenses[i]
	} else {
		choice.License.Name = text
	}
	return choice
}
