package pullrequest

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"

	"github.com/skillctl/skillctl/internal/check/finding"
	"github.com/skillctl/skillctl/pkg/workspace"
)

// Every piece that could become markup has the word EVIL in it.
var pieces = []string{
	"`", "``", "\n```\n", "\n ````\n", "\n~~~\n", strings.Repeat("`", 300), "\r", "\n\n", "\\", " ", "|", "%s", "é", "\xff", "\x1b[2J",
	"@EVIL", "<img src=EVIL>", "<!-- EVIL", "[EVIL](https://EVIL.example)", "\n# EVIL\n", "closes EVIL#1",
}

func hostile(random *rand.Rand, count int) workspace.Review {
	text := func(most int) string {
		var out strings.Builder
		for range random.IntN(most) {
			out.WriteString(pieces[random.IntN(len(pieces))])
		}
		return out.String()
	}
	r := workspace.Review{Since: text(5)}
	for range count {
		r.Loosened = append(r.Loosened, text(20))
		r.Skills = append(r.Skills, workspace.Revision{
			Name: text(5), Action: workspace.ActionUpdate, Problem: text(20),
			Before:       workspace.Version{Source: text(3), Collection: text(3)},
			After:        workspace.Version{Source: text(3), Resolved: text(9), Tag: text(3)},
			NewAbilities: &workspace.Abilities{Hooks: []string{text(90), text(3)}},
			Findings:     []finding.Finding{{Severity: finding.Error, File: text(5)}},
			Files:        []workspace.FileDiff{{Path: text(5), Status: "changed", Patch: text(1 << random.IntN(13))}},
		})
	}
	return r
}

func TestASkillsTextStaysTextAndTheBodyFits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 24 {
		body := Body(hostile(random, 1<<(round%8)))
		if len(body) > maxBytes || !utf8.ValidString(body) || strings.ContainsAny(body, "\r\x1b") || strings.Contains(body, strings.Repeat("`", 80)) {
			t.Fatalf("round %d: %d bytes, or a character that it must not have", round, len(body))
		}
		source := []byte(body)
		var outside strings.Builder
		_ = ast.Walk(parser.New().Parse(source), func(node ast.Node, _ bool) (ast.WalkStatus, error) {
			switch node := node.(type) {
			case *ast.CodeSpan, *ast.CodeBlock:
				return ast.WalkSkipChildren, nil
			case *ast.Text:
				outside.WriteString(node.Value.Value(source))
			case *ast.Document, *ast.Heading, *ast.List, *ast.ListItem, *ast.Paragraph, *ast.Strong:
			default:
				t.Fatalf("round %d has a %s", round, node.Kind())
			}
			return ast.WalkContinue, nil
		})
		if words := outside.String(); strings.Contains(words, "EVIL") || !strings.Contains(words, "Findings") || !strings.Contains(words, "Diffs") {
			t.Fatalf("round %d has this outside code: %s", round, words)
		}
	}
}

func TestALongDiffLeavesRoomForTheRest(t *testing.T) {
	body := Body(workspace.Review{Since: "main", Skills: []workspace.Revision{{Name: "tide", Action: workspace.ActionUpdate, Files: []workspace.FileDiff{
		{Path: "a.md", Status: "changed", Patch: strings.Repeat("+padding\n", 50_000)},
		{Path: "z.sh", Status: "changed", Patch: strings.Repeat(" context\n", 500) + "+the line that matters\n"},
	}}}})
	if !strings.Contains(body, "+the line that matters") || strings.Count(body, "**Cut: ") != 1 || len(body) < maxBytes-1000 {
		t.Errorf("%d bytes, ending in %s", len(body), body[len(body)-300:])
	}
}
