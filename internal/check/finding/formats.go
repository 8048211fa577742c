package finding

import (
	"cmp"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
)

// pathFrom names the file as a CI service wants it: from the checkout's root.
func (f Finding) pathFrom(root string) string {
	path := f.Path()
	if rel, err := filepath.Rel(root, path); err == nil && filepath.IsLocal(rel) {
		path = rel
	}
	return filepath.ToSlash(path)
}

func (f Finding) withFix() string {
	return strings.TrimSpace(strings.TrimSuffix(f.Message, ".") + ". " + f.Fix)
}

// Annotation is the finding as a workflow command of GitHub Actions.
func (f Finding) Annotation(root string) string {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	command := string(f.Severity)
	if f.Severity == Note {
		command = "notice"
	}
	return fmt.Sprintf("::%s file=%s,line=%d,title=%s::%s", command,
		property.Replace(f.pathFrom(root)), max(f.Line, 1), property.Replace(f.Rule), data.Replace(f.withFix()))
}

// SARIFLog is the part of SARIF 2.1.0 that code-scanning services read.
type SARIFLog struct {
	Schema  string     `json:"$schema"`
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver struct {
			Name    string      `json:"name"`
			Version string      `json:"version"`
			Rules   []sarifRule `json:"rules"`
		} `json:"driver"`
	} `json:"tool"`
	Results []sarifResult `json:"results"`
}

type sarifText struct {
	Text string `json:"text"`
}

type sarifRule struct {
	ID   string    `json:"id"`
	Help sarifText `json:"help"`
}

type sarifResult struct {
	RuleID    string          `json:"ruleId"`
	Level     Severity        `json:"level"`
	Message   sarifText       `json:"message"`
	Locations []sarifLocation `json:"locations"`
}

type sarifLocation struct {
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region struct {
			StartLine int `json:"startLine"`
		} `json:"region"`
	} `json:"physicalLocation"`
}

// SARIF describes the findings of this version of skillctl, with paths from root.
func SARIF(findings []Finding, root, version string) SARIFLog {
	run := sarifRun{Results: []sarifResult{}}
	driver := &run.Tool.Driver
	driver.Name, driver.Version, driver.Rules = "skillctl", version, []sarifRule{}
	for _, f := range findings {
		if !slices.ContainsFunc(driver.Rules, func(rule sarifRule) bool { return rule.ID == f.Rule }) {
			driver.Rules = append(driver.Rules, sarifRule{f.Rule, sarifText{cmp.Or(f.Fix, f.Message)}})
		}
		var at sarifLocation
		at.Physical.Artifact.URI, at.Physical.Region.StartLine = fileURI(f.pathFrom(root)), max(f.Line, 1)
		run.Results = append(run.Results, sarifResult{f.Rule, f.Severity, sarifText{f.withFix()}, []sarifLocation{at}})
	}
	return SARIFLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}}
}

func fileURI(path string) string {
	if filepath.IsAbs(filepath.FromSlash(path)) {
		return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(path, "/")}).String()
	}
	return (&url.URL{Path: path}).String()
}
