package inspect

import (
	"cmp"
	"context"
	"path"
	"strings"
	"testing/fstest"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/check/finding"
	"github.com/skillctl/skillctl/internal/check/validate"
	"github.com/skillctl/skillctl/pkg/skill"
)

// Validate checks skills by name, folder or address, or else those installed, against the format.
func Validate(ctx context.Context, a *app.App, args []string, strict bool) (Checked, error) {
	options := validate.Options{Strict: strict, Limits: a.Limits}
	return runCheck(ctx, a, args, check{
		nested: true,
		folder: func(t Target) []finding.Finding { return validate.Check(t.Files, t.Name, options) },
		bundle: func(bundle hub.Bundle) []finding.Finding {
			if bundle.Err != nil {
				return []finding.Finding{validate.Unparsed(bundle.Err)}
			}
			files, err := asPublished(bundle)
			if err != nil {
				return []finding.Finding{unreadable(bundle.Name, err)}
			}
			return validate.Check(files, cmp.Or(sourceFolder(bundle.Source), bundle.Skill.Name), options)
		},
	})
}

// asPublished is a bundle's files with the main one named as its author has it, which a hub corrects.
func asPublished(bundle hub.Bundle) (fstest.MapFS, error) {
	files := fstest.MapFS{}
	for _, file := range bundle.Files {
		data, err := file.Bytes()
		if err != nil {
			return nil, err
		}
		files[file.Path] = &fstest.MapFile{Data: data}
	}
	for _, warning := range bundle.Warnings {
		if written, _, respelled := strings.Cut(warning, " is installed as "+skill.FileName); respelled {
			main := files[skill.FileName]
			delete(files, skill.FileName)
			files[path.Base(written)] = main
			break
		}
	}
	return files, nil
}

// sourceFolder is the name of a skill's folder inside a repository, as in host/o/r//skills/NAME#ref.
// It is "" for other sources, where the installer names the folder.
func sourceFolder(source string) string {
	source, _, _ = strings.Cut(strings.Replace(source, "://", ":", 1), "#")
	if _, inside, found := strings.Cut(source, "//"); found {
		return path.Base(inside)
	}
	return ""
}
