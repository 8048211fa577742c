// Package author is for skills of the user's own: create, edit, pack and publish.
package author

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/internal/files/textfile"
	"github.com/skillctl/skillctl/internal/format/frontmatter"
	"github.com/skillctl/skillctl/internal/format/names"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/pkg/workspace"
)

// Draft describes a skill to create.
type Draft struct {
	Name, Description string
	// Text is a whole SKILL.md or just a body, and From names it in errors. Nil starts from an outline.
	Text []byte
	From string
	// References and Scripts each add that folder, with a file to start from.
	References, Scripts bool
}

// Create puts a new skill in the customized tier.
func Create(ctx context.Context, a *app.App, ws *workspace.Workspace, draft Draft, how workspace.Installation) (workspace.Report, error) {
	files, err := draft.files(a.Limits)
	if err != nil {
		return workspace.Report{}, err
	}
	how.Bundles = []hub.Bundle{{Name: draft.Name, Files: files}}
	report, err := ws.Install(ctx, how)
	if !fault.Is(err, fault.NameTaken) {
		return report, err
	}
	hint := "Choose another name, or open that skill with `skillctl edit %s`."
	if app.IsImportable(ctx, ws, draft.Name) {
		hint = "Choose another name, or take that skill over with `skillctl import %s`."
	}
	return workspace.Report{}, fault.From(err).WithHint(hint, draft.Name)
}

// CreateIn writes a new skill into a folder of its own below dir, and installs nothing.
func CreateIn(a *app.App, dir string, draft Draft) (path string, err error) {
	files, err := draft.files(a.Limits)
	if err != nil {
		return "", err
	}
	path = filepath.Join(a.Abs(dir), draft.Name)
	if _, err := os.Lstat(path); err == nil {
		return "", fault.New(fault.NameTaken, "%s exists already", path).WithHint("Choose another name or folder.")
	} else if a.DryRun {
		return path, nil
	}
	return path, disk.PublishFolder(path, files)
}

func (d Draft) files(limits skill.Limits) (skill.Files, error) {
	if valid := names.Strict(d.Name); valid != d.Name || valid == "" {
		hint := "Use up to 64 lower-case letters, digits and single hyphens"
		if valid != "" {
			hint += ", as in " + valid
		}
		return nil, fault.New(fault.Usage, "%q cannot be a skill's name", d.Name).WithHint("%s.", hint)
	}
	main, err := d.mainFile(limits)
	if err != nil {
		return nil, err
	}
	parsed, err := skill.Parse(d.From, main, limits)
	switch {
	case errors.Is(err, skill.ErrIncomplete):
		return nil, fault.New(fault.Usage, "%s needs a description", d.Name).WithHint("Say what it does and when to use it, with --description TEXT.")
	case err != nil:
		return nil, err
	case utf8.RuneCountInString(parsed.Description) > 1024:
		return nil, fault.New(fault.Usage, "the description is longer than 1,024 characters").WithHint("Move the detail into the skill's body.")
	}
	files := skill.Files{{Path: skill.FileName, Mode: 0o644, Data: main}}
	if d.References {
		files = append(files, skill.File{Path: "references/guide.md", Mode: 0o644, Data: []byte("# Guide\n\nDetail that only some tasks need goes here.\n")})
	}
	if d.Scripts {
		files = append(files, skill.File{Path: "scripts/run.sh", Mode: 0o755, Data: []byte("#!/bin/sh\n# Steps that must come out the same every time go here.\nset -eu\n")})
	}
	return files, nil
}

// mainFile sets the name, and the description if one is given, and keeps the text's other fields.
func (d Draft) mainFile(limits skill.Limits) ([]byte, error) {
	text := d.outline()
	if d.Text != nil {
		if _, err := skill.Parse(d.From, d.Text, limits); err != nil && !errors.Is(err, skill.ErrIncomplete) {
			return nil, err
		}
		var err error
		if text, err = textfile.DecodeExact(d.From, d.Text); err != nil {
			return nil, err
		} else if strings.TrimSpace(text) == "" {
			return nil, fault.New(fault.Invalid, "%s is empty", d.From).WithHint("Leave out --from to start from an outline.")
		}
	}
	doc, _ := frontmatter.Split(text, len(text))
	if doc.Fields == nil {
		doc.Fields = &yaml.Node{Kind: yaml.MappingNode}
		doc.Body = "\n" + doc.Body
	}
	doc.Set("name", d.Name)
	if strings.TrimSpace(d.Description) != "" {
		doc.Set("description", d.Description)
	}
	return doc.Encode()
}

// The steps of a new skill, by which the pre-flight knows one that nobody has filled in.
const (
	outlineStart = "Say what to do first."
	outlineEnd   = "Say how to check the result."
)

func (d Draft) outline() string {
	text := "# " + d.Name + "\n\n## Steps\n\n1. " + outlineStart + "\n2. " + outlineEnd + "\n"
	if d.References {
		text += "\nFor detail, read [the guide](references/guide.md).\n"
	}
	if d.Scripts {
		text += "\nRun [scripts/run.sh](scripts/run.sh) for the fixed steps.\n"
	}
	return text
}
