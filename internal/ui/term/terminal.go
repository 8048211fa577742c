// Package term writes results to standard output and all else to standard error.
// It never queries the terminal, and colours, animates or asks only on one.
package term

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/textfile"
	"github.com/skillctl/skillctl/internal/ui/widget"
)

// Terminal is the three streams of one command, and the flags that shape their use.
type Terminal struct {
	JSON, Quiet, Verbose, Yes, NoInput bool

	In io.Reader
	// Out and Err take bytes as they are; pass untrusted text through Text or Line.
	Out, Err io.Writer
	// Style colours text for Out.
	Style Style
	// Width is the number of columns of Out, or 0 if it is no terminal.
	Width int

	errStyle    Style
	errWidth    int
	interactive bool
	animated    bool
	answers     *bufio.Reader

	mu          sync.Mutex
	statusShown bool
	// held, while it is not nil, gathers the writes that would disturb the picker.
	held *[]func()
}

// New inspects the streams. getenv supplies NO_COLOR and TERM.
func New(in, out, errOut *os.File, getenv func(string) string) *Terminal {
	t := &Terminal{In: in, Out: out, Err: errOut, Width: columns(out), errWidth: columns(errOut), answers: bufio.NewReader(in)}
	capable := getenv("TERM") != "dumb"
	colour := capable && getenv("NO_COLOR") == ""
	t.Style = newStyle(out, colour && t.Width > 0)
	t.errStyle = newStyle(errOut, colour && t.errWidth > 0)
	t.animated = capable && t.errWidth > 0
	t.interactive = t.errWidth > 0 && term.IsTerminal(int(in.Fd()))
	return t
}

func columns(file *os.File) int {
	if !term.IsTerminal(int(file.Fd())) {
		return 0
	}
	if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}

// Print writes one line of the result. Its parts must be clean already.
func (t *Terminal) Print(line string) { t.write(t.Out, line+"\n") }

// PrintJSON writes the one object that --json promises.
func PrintJSON[T any](t *Terminal, value T) error {
	data, err := textfile.EncodeJSON(value)
	if err != nil {
		return err
	}
	t.write(t.Out, escapeControls(string(data)))
	return nil
}

// Note tells the user something beside the result, unless -q is given.
func (t *Terminal) Note(message string) {
	if !t.Quiet {
		t.write(t.Err, Wrap(Text(message), "", t.errWidth)+"\n")
	}
}

// NoteCommand is a note that is never wrapped, so that it can be pasted.
func (t *Terminal) NoteCommand(command string) {
	if !t.Quiet {
		t.write(t.Err, "  "+Text(command)+"\n")
	}
}

// Detail is a note for -v.
func (t *Terminal) Detail(message string) {
	if t.Verbose {
		t.write(t.Err, t.errStyle.Faint(Text(message))+"\n")
	}
}

// Warn reports what did not stop the command. -q does not hide it.
func (t *Terminal) Warn(messages ...string) {
	for _, message := range messages {
		t.write(t.Err, t.labelled(t.errStyle.Caution("warning:"), message))
	}
}

// Fail reports an error and what to do next.
func (t *Terminal) Fail(err *fault.Error) { t.advise(t.errStyle.Bad("error:"), err.Message, err.Hint) }

// Skip reports one skill of several that failed or was refused.
func (t *Terminal) Skip(name, message, hint string) {
	t.advise(t.errStyle.Bad("!")+" "+t.errStyle.Bold(Line(name))+" ", message, hint)
}

func (t *Terminal) advise(label, message, hint string) {
	text := t.labelled(label, message)
	if hint != "" {
		text += Wrap(Text(hint), "  ", t.errWidth) + "\n"
	}
	t.write(t.Err, text)
}

func (t *Terminal) labelled(label, message string) string {
	return strings.TrimPrefix(Wrap(label+" "+Text(message), "  ", t.errWidth), "  ") + "\n"
}

// Status shows a passing line of progress on a terminal; "" or any output clears it.
func (t *Terminal) Status(message string) {
	if !t.animated || t.Quiet {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.held != nil {
		return
	}
	t.clearStatus()
	if t.statusShown = message != ""; t.statusShown {
		fmt.Fprint(t.Err, t.errStyle.Faint(ansi.Truncate(Line(message), t.errWidth-1, "…")))
	}
}

func (t *Terminal) write(stream io.Writer, text string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.held != nil {
		*t.held = append(*t.held, func() { fmt.Fprint(stream, text) })
		return
	}
	t.clearStatus()
	fmt.Fprint(stream, text)
}

// holdOutput keeps back what other goroutines print, until release is called.
func (t *Terminal) holdOutput() (release func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.clearStatus()
	t.held = new([]func())
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		for _, write := range *t.held {
			write()
		}
		t.held = nil
	}
}

// CanDraw reports whether a full-screen view can be shown on Out.
func (t *Terminal) CanDraw() bool { return t.CanAsk() && t.animated && t.Width > 0 }

func (t *Terminal) clearStatus() {
	if t.statusShown {
		fmt.Fprint(t.Err, "\r"+ansi.EraseEntireLine)
		t.statusShown = false
	}
}

// Draw shows a full-screen view on Out. What is printed meanwhile comes out afterwards.
func (t *Terminal) Draw(ctx context.Context, model tea.Model) error {
	release := t.holdOutput()
	defer release()
	return widget.Run(ctx, t.In, t.Out, model)
}

// ErrStyle colours text for Err, where questions are asked.
func (t *Terminal) ErrStyle() Style { return t.errStyle }
