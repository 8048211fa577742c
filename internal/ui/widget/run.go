// Package widget has the parts that the picker and the full-screen view are made of.
// All text that it is given must be clean already.
package widget

import (
	"context"
	"errors"
	"io"
	"os/signal"
	"syscall"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"github.com/skillctl/skillctl/internal/fault"
)

// framesPerSecond bounds the wait between a key and its echo to 8 ms.
const framesPerSecond = 120

// Run shows a model until it quits or ctx ends, and leaves the terminal as it found it.
// An interruption is context.Canceled.
func Run(ctx context.Context, in io.Reader, out io.Writer, model tea.Model) error {
	// By default these two end the process on the spot, with the terminal still raw.
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP, syscall.SIGQUIT)
	defer stop()
	// The styles have settled what colour there is, so the renderer need not look.
	program := tea.NewProgram(model, tea.WithInput(in), tea.WithOutput(out), tea.WithContext(ctx),
		tea.WithoutSignalHandler(), tea.WithFPS(framesPerSecond), tea.WithColorProfile(colorprofile.ANSI))
	_, err := program.Run()
	switch {
	case ctx.Err() != nil, errors.Is(err, tea.ErrInterrupted):
		return context.Canceled
	case err != nil:
		return fault.New(fault.Invalid, "cannot use the terminal: %w", err).WithHint("Add --no-input, and give your choices as arguments.")
	}
	return nil
}

// Key names a key press. Enter that was typed before the terminal became raw arrives as a line feed.
func Key(press tea.KeyPressMsg) string {
	if key := press.String(); key != "ctrl+j" {
		return key
	}
	return "enter"
}
