package cli

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/check/finding"
	"github.com/skillctl/skillctl/internal/ui/term"
)

// findingsView says how one check is judged and shown.
type findingsView struct {
	// strict makes a warning fail the check.
	strict bool
	format findingsFormat
	// checked ends the summary, as in "No findings in 3 skills".
	checked string
}

// findingsFormat is the value of --format.
type findingsFormat string

func (f *findingsFormat) String() string { return string(*f) }
func (f *findingsFormat) Type() string   { return "FORMAT" }

func (f *findingsFormat) Set(value string) error {
	value = strings.ToLower(value)
	switch value {
	case "text", "json", "sarif", "github":
		*f = findingsFormat(value)
		return nil
	}
	return errors.New("the formats are text, json, sarif and github")
}

// bind gives a command --strict and --format.
func (v *findingsView) bind(cmd *cobra.Command, strictHelp string) *cobra.Command {
	cmd.Flags().BoolVar(&v.strict, "strict", false, strictHelp)
	cmd.Flags().Var(&v.format, "format", "print as text, json, sarif or github")
	return cmd
}

// printFindings prints the outcome of a check, and returns its exit status if it failed.
func (in *invocation) printFindings(a *app.App, findings []finding.Finding, view findingsView) error {
	finding.Sort(findings)
	var err error
	switch {
	case view.format == "sarif":
		err = term.PrintJSON(in.out, finding.SARIF(findings, a.WorkDir, a.Version))
	case in.out.JSON || view.format == "json":
		err = term.PrintJSON(in.out, struct {
			Findings []finding.Finding `json:"findings"`
		}{append([]finding.Finding{}, findings...)})
	case view.format == "github":
		for _, f := range findings {
			in.out.Print(term.Text(f.Annotation(a.WorkDir)))
		}
		in.out.Note(findingsSummary(findings, view.checked))
	default:
		in.listFindings(a, findings)
		in.out.Print(findingsSummary(findings, view.checked))
	}
	return cmp.Or(err, findingsStatus(findings, view.strict))
}

func findingsStatus(findings []finding.Finding, strict bool) error {
	if finding.Fails(findings, strict) {
		return exitStatus(statusFindings)
	}
	return nil
}

// listFindings groups sorted findings by skill, and gives a fix once for a run that shares it.
func (in *invocation) listFindings(a *app.App, findings []finding.Finding) {
	style := in.out.Style
	paint := map[finding.Severity]func(string) string{finding.Error: style.Bad, finding.Warning: style.Caution, finding.Note: style.Accent}
	sameSkill := func(i, j int) bool {
		return i >= 0 && j < len(findings) && findings[i].Skill == findings[j].Skill && findings[i].Dir == findings[j].Dir
	}
	for i, f := range findings {
		if !sameSkill(i-1, i) {
			heading := style.Bold(term.Line(cmp.Or(f.Skill, "Set-up"))) + "  " + style.Faint(term.Line(nearPath(a, f.Dir)))
			in.out.Print(term.Wrap(strings.TrimSpace(heading), "", in.out.Width))
		}
		place := term.Line(nearPath(a, f.File))
		if f.Line > 0 {
			place += fmt.Sprintf(":%d", f.Line)
		}
		in.out.Print(strings.TrimRight("  "+paint[f.Severity](string(f.Severity))+" "+style.Faint("["+f.Rule+"]")+" "+place, " "))
		in.out.Print(term.Wrap(term.Line(f.Message), "    ", in.out.Width))
		if f.Fix != "" && (!sameSkill(i, i+1) || findings[i+1].Fix != f.Fix) {
			in.out.Print(term.Wrap(style.Good("fix:")+" "+term.Line(f.Fix), "    ", in.out.Width))
		}
		if !sameSkill(i, i+1) {
			in.out.Print("")
		}
	}
}

// nearPath shortens an absolute path, from the working folder if it lies there.
func nearPath(a *app.App, path string) string {
	if !filepath.IsAbs(path) {
		return path
	}
	if rel, err := filepath.Rel(a.WorkDir, path); err == nil && filepath.IsLocal(rel) && len(rel) < len(a.Short(path)) && a.WorkDir != a.UserHome {
		return rel
	}
	return a.Short(path)
}

func findingsSummary(findings []finding.Finding, checked string) string {
	var counts []string
	for _, severity := range []finding.Severity{finding.Error, finding.Warning, finding.Note} {
		if n := finding.Count(findings, severity); n > 0 {
			counts = append(counts, english.Plural(n, string(severity), ""))
		}
	}
	summary := cmp.Or(english.WordSeries(counts, "and"), "No findings")
	if checked != "" {
		summary += " in " + checked
	}
	return summary
}
