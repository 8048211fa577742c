package tui

import (
	"context"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/skillctl/skillctl/internal/app/change"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/shell"
	"github.com/skillctl/skillctl/internal/ui/term"
	"github.com/skillctl/skillctl/pkg/workspace"
)

// actions are the changes made in the view, one at a time.
type actions struct {
	// running is the command that is under way, last the one before it, and outcome how that went.
	running, last, outcome string
	// report is what the last action has to say beyond that. It takes the page's place until the next key.
	report []string
	// commands are those that changed something. Only the running action's task appends to it.
	commands []string
	// changed holds the scope of each change that undo can still take back.
	changed []workspace.Scope
}

// result is what an action did, in untrusted text.
type result struct {
	wrote    bool
	summary  string
	failure  *fault.Error
	warnings []string
}

type doneMsg struct {
	result
	// then, if set, is called where the action wrote.
	then func()
}

// start runs an action in the background. words are its command, after "skillctl".
func (b *browser) start(words []string, then func(), work func(context.Context) result) tea.Cmd {
	if b.running != "" {
		return nil
	}
	command := shell.Command(slices.Concat([]string{"skillctl"}, words, b.wording.Flags)...)
	b.running = command
	return b.tasks.Start("action", func(ctx context.Context) tea.Msg {
		done := work(ctx)
		if done.wrote {
			b.commands = append(b.commands, command)
		}
		return doneMsg{done, then}
	})
}

// apply makes a change in the workspace of that scope.
func (b *browser) apply(scope workspace.Scope, request change.Request, words ...string) tea.Cmd {
	return b.applyThen(scope, request, words, func() { b.changed = append(b.changed, scope) })
}

func (b *browser) applyThen(scope workspace.Scope, request change.Request, words []string, then func()) tea.Cmd {
	a := *b.app
	if scope == workspace.ScopeUser && (a.Global || b.workspace.Scope() != scope) {
		a.Global = true
		words = append(words, "-g")
	}
	return b.start(words, then, func(ctx context.Context) result { return resultOf(change.Run(ctx, &a, request)) })
}

func resultOf(outcome change.Outcome) result {
	done := result{wrote: outcome.Wrote, failure: outcome.Error, warnings: outcome.Warnings, summary: "done"}
	for _, c := range outcome.Changes {
		if c.Action == workspace.ActionSkip && (done.failure == nil || !strings.Contains(done.failure.Message, c.Message)) {
			done.warnings = append(done.warnings, c.Skill+": "+c.Message)
		}
	}
	if !outcome.Wrote {
		done.summary = "nothing to change"
	}
	return done
}

// undo goes back through this view's own changes, in whichever workspace they were, and then on in the current one.
func (b *browser) undo() tea.Cmd {
	scope := b.workspace.Scope()
	if len(b.changed) > 0 {
		scope = b.changed[len(b.changed)-1]
	}
	request := change.Call(nil, func(ctx context.Context, ws *workspace.Workspace) (workspace.Report, error) {
		_, report, err := ws.Undo(ctx)
		return report, err
	})
	return b.applyThen(scope, request, []string{"undo"}, func() { b.changed = b.changed[:max(0, len(b.changed)-1)] })
}

func (b *browser) finish(done doneMsg) {
	b.outcome = b.style.Good("✓ " + term.Line(done.summary))
	b.report = nil
	if done.failure != nil {
		b.outcome = b.style.Bad("✗ failed")
		b.report = append(b.report, b.style.Bad("error: ")+term.Text(done.failure.Message), term.Text(done.failure.Hint))
	}
	b.warn(done.warnings)
	b.last = b.running
	b.running = ""
	if !done.wrote {
		return
	}
	if done.then != nil {
		done.then()
	}
	b.reading = false
	b.shown = shownPage{}
	b.stale = slices.Repeat([]bool{true}, len(b.tabs))
}

func (b *browser) warn(warnings []string) {
	for _, warning := range warnings {
		b.report = append(b.report, b.style.Caution("warning: ")+term.Text(warning))
	}
}
