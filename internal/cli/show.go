package cli

import (
	"bytes"
	"context"
	"encoding/base64"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/change"
	"github.com/skillctl/skillctl/internal/app/library"
	"github.com/skillctl/skillctl/internal/check/signature"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/internal/ui/term"
	"github.com/skillctl/skillctl/pkg/skill"
)

type showOptions struct {
	section   library.Section
	file, dir string
	version   string
}

const relatedShown = 5

func newShowCommand(in *invocation) *cobra.Command {
	var o showOptions
	cmd := &cobra.Command{
		Use:     "show NAME|ADDRESS",
		Aliases: []string{"info", "inspect"},
		GroupID: groupFind,
		Short:   "Read a skill: yours, a catalog's, or one at an address",
		Long: `Read a skill without installing it. A name that is not on this machine is
looked up on ClawHub. A terminal gets Markdown laid out to its width; a pipe,
and --file SKILL.md, get the text as written.`,
		Example: `  skillctl show pdf
  skillctl show pdf --file references/forms.md
  skillctl show github.com/anthropics/skills/pdf --section full`,
		Args: cobra.ExactArgs(1),
		RunE: in.run(func(ctx context.Context, a *app.App, args []string) error {
			if err := o.section.Check(); err != nil {
				return err
			}
			if o.version != "" {
				return in.showAddress(ctx, a, args[0]+"@"+o.version, o)
			}
			if o.dir == "" && !address.IsBareName(args[0]) && !isPlainName(args[0]) {
				return in.showAddress(ctx, a, args[0], o)
			}
			return in.showLocal(ctx, a, args[0], o)
		}),
	}
	cmd.Flags().StringVar((*string)(&o.section), "section", string(library.SectionSummary), "show this `PART`: metadata, summary or full")
	cmd.Flags().StringVar(&o.file, "file", "", "print the file at this `PATH` in the skill")
	bindDir(cmd, &o.dir)
	// ClawHub's inspect has these three, and its command lines are to work here.
	cmd.Flags().StringVar(&o.version, "version", "", "as ADDRESS@VERSION")
	cmd.Flags().BoolVar(&in.out.Verbose, "files", false, "as -v")
	cmd.Flags().BoolVar(&in.out.Verbose, "versions", false, "as -v")
	for _, name := range []string{"version", "files", "versions"} {
		cmd.Flags().Lookup(name).Hidden = true
	}
	_ = cmd.RegisterFlagCompletionFunc("section", cobra.FixedCompletions([]string{"metadata", "summary", "full"}, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

// isPlainName lets a name have spaces, as hand-written ones may.
func isPlainName(typed string) bool {
	return strings.Contains(typed, " ") && address.IsBareName(strings.ReplaceAll(typed, " ", "-"))
}

func (in *invocation) showLocal(ctx context.Context, a *app.App, name string, o showOptions) error {
	lib, err := library.Open(ctx, a, library.Options{Dir: o.dir, PrivateFiles: true, Plugins: true})
	if err != nil {
		return err
	}
	defer lib.Close()
	entry, err := in.lookUp(ctx, a, lib, name)
	if err != nil {
		in.warnBriefly(lib.Warnings()) // the skill may be one that was skipped
		if o.dir == "" && fault.Is(err, fault.NotFound) {
			return in.showFromClawHub(ctx, a, name, o, err)
		}
		return err
	}
	if o.file != "" {
		data, err := lib.ReadFile(ctx, entry, o.file)
		if err != nil {
			return err
		}
		return in.printFile(entry.Name, o.file, data)
	}
	shown, err := lib.Show(ctx, entry, o.section, relatedShown)
	if err != nil {
		return err
	}
	lib.AddAbilities(entry, shown)
	return in.printShown(a, shownSkill{shown, lockedSigner(ctx, a, shown)})
}

// lockedSigner is who signed an installed skill. It is "" once the files are no longer those that were signed.
func lockedSigner(ctx context.Context, a *app.App, shown *library.Shown) string {
	if shown.Scope == "" || !slices.Contains(shown.Files, signature.FileName) {
		return ""
	}
	skills, _, _ := a.Skills(ctx) // a workspace that cannot be read vouches for nothing
	for _, s := range skills {
		if s.Dir == shown.Path && !s.Edited {
			return s.Signer
		}
	}
	return ""
}

func (in *invocation) showFromClawHub(ctx context.Context, a *app.App, name string, o showOptions, notHere error) error {
	preview, err := library.PreviewName(ctx, a, name, o.section, notHere)
	if err != nil {
		return err
	}
	in.out.Note("No skill on this machine is named " + name + "; this is from ClawHub.")
	return in.printPreview(a, preview, o)
}

func (in *invocation) showAddress(ctx context.Context, a *app.App, typed string, o showOptions) error {
	preview, err := library.PreviewAddress(ctx, a, typed, o.section)
	if err != nil {
		return err
	}
	return in.printPreview(a, preview, o)
}

func (in *invocation) printPreview(a *app.App, preview *library.Preview, o showOptions) error {
	switch {
	case preview.Shown == nil && o.file != "":
		return fault.New(fault.ChoiceNeeded, "the address holds %d skills", len(preview.Offers)).WithHint("Leave out --file to list them, then add one's name to the address.")
	case preview.Shown == nil:
		return in.printOffers(change.Offered{Skills: preview.Offers, Warnings: preview.PassedOver})
	case o.file == "":
		return in.printShown(a, shownSkill{Shown: preview.Shown})
	}
	data, err := preview.ReadFile(o.file)
	if err != nil {
		return err
	}
	return in.printFile(preview.Shown.Name, o.file, data)
}

// printFile gives a pipe the exact bytes, and a terminal only text that cannot steer it.
func (in *invocation) printFile(name, file string, data []byte) error {
	binary := !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0
	switch {
	case in.out.JSON:
		encoding := "utf-8"
		content := string(data)
		if binary {
			encoding = "base64"
			content = base64.StdEncoding.EncodeToString(data)
		}
		return term.PrintJSON(in.out, map[string]string{"name": name, "file": file, "encoding": encoding, "content": content})
	case in.out.Width == 0:
		in.out.Status("")
		_, err := in.out.Out.Write(data)
		return err
	case binary:
		return fault.New(fault.Invalid, "%s is not UTF-8 text", file).WithHint("Redirect the output to a file.")
	}
	text := strings.TrimPrefix(string(data), "\ufeff")
	// Front matter is no Markdown, and SKILL.md as written is what a review needs.
	if strings.EqualFold(path.Ext(file), ".md") && !strings.EqualFold(path.Base(file), skill.FileName) && !strings.HasPrefix(text, "---") {
		in.out.Print(in.markdown(text))
	} else {
		in.out.Print(strings.TrimSuffix(term.Text(text), "\n"))
	}
	return nil
}
