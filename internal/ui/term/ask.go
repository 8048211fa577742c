package term

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/ui/widget"
)

// CanAsk reports whether a person is there to answer a question.
func (t *Terminal) CanAsk() bool { return t.interactive && !t.JSON && !t.NoInput }

// Confirm asks a question that -y answers. With nobody to ask, the answer is no.
func (t *Terminal) Confirm(ctx context.Context, question string) (bool, error) {
	if t.Yes || !t.CanAsk() {
		return t.Yes, nil
	}
	answer, err := t.ask(ctx, Text(question)+" [y/N] ")
	return answer == "y" || answer == "yes", err
}

// Choice is a question whose answer is one row, or several.
type Choice struct {
	Title string
	// Rows hold untrusted cells: a name first, and the longest text last.
	Rows [][]string
	One  bool
	// Marked are the rows that are chosen at the start.
	Marked []int
	// Preview, if set, lays out clean text about a row. It is called in the background.
	Preview func(ctx context.Context, row, width int) string
}

// Pick returns the indexes of the rows that the user chooses.
func (t *Terminal) Pick(ctx context.Context, title string, rows [][]string) ([]int, error) {
	return t.Choose(ctx, Choice{Title: title, Rows: rows})
}

// PickOne is Pick for a single row.
func (t *Terminal) PickOne(ctx context.Context, title string, rows [][]string) (int, error) {
	picked, err := t.Choose(ctx, Choice{Title: title, Rows: rows, One: true})
	if err != nil {
		return 0, err
	}
	return picked[0], nil
}

// Choose returns the indexes of at least one row, in order. Choosing none is choice_needed.
func (t *Terminal) Choose(ctx context.Context, choice Choice) ([]int, error) {
	if !t.animated {
		return t.chooseByNumber(ctx, choice)
	}
	tasks := widget.NewTasks(ctx)
	defer tasks.Stop()
	p := newPicker(choice, t.errStyle, tasks)
	release := t.holdOutput()
	err := widget.Run(ctx, t.In, t.Err, p)
	release()
	switch {
	case err != nil:
		return nil, err
	case p.interrupted:
		return nil, context.Canceled
	case len(p.picked) == 0:
		return nil, nothingChosen()
	}
	return p.picked, nil
}

func nothingChosen() error {
	return fault.New(fault.ChoiceNeeded, "nothing was chosen").WithHint("Run the command again to choose.")
}

func cleanCells(row []string) (cells []string) {
	for _, cell := range row {
		cells = append(cells, Line(cell))
	}
	return cells
}

// chooseByNumber is for a terminal that cannot move its cursor, as screen readers set it up.
func (t *Terminal) chooseByNumber(ctx context.Context, choice Choice) ([]int, error) {
	title, rows := choice.Title, choice.Rows
	prompt, most := "Which? (such as 1 3 5-7, or all; Enter cancels) ", len(rows)
	if choice.One {
		prompt, most = "Which one? (Enter cancels) ", 1
	}
	numbered := make([][]string, len(rows))
	for i, row := range rows {
		numbered[i] = append([]string{fmt.Sprintf("%3d", i+1)}, cleanCells(row)...)
	}
	t.write(t.Err, Wrap(Line(title), "", t.errWidth)+"\n"+strings.Join(Align(numbered, t.errWidth), "\n")+"\n")
	for {
		answer, err := t.ask(ctx, prompt)
		if err != nil {
			return nil, err
		}
		if answer == "" {
			return nil, nothingChosen()
		}
		if picked := parsePicks(answer, len(rows)); picked != nil && len(picked) <= most {
			return picked, nil
		}
		t.write(t.Err, fmt.Sprintf("Use numbers from 1 to %d.\n", len(rows)))
	}
}

// ask gives "" at the end of input.
func (t *Terminal) ask(ctx context.Context, prompt string) (string, error) {
	t.write(t.Err, prompt)
	typed := make(chan string, 1)
	go func() {
		line, _ := t.answers.ReadString('\n')
		typed <- line
	}()
	select {
	case line := <-typed:
		return strings.ToLower(strings.TrimSpace(line)), nil
	case <-ctx.Done():
		t.write(t.Err, "\n")
		return "", ctx.Err()
	}
}

func parsePicks(answer string, count int) []int {
	if answer == "all" || answer == "a" || answer == "*" {
		answer = "1-" + strconv.Itoa(count)
	}
	var picked []int
	for _, part := range strings.Fields(strings.ReplaceAll(answer, ",", " ")) {
		from, to, isRange := strings.Cut(part, "-")
		if !isRange {
			to = from
		}
		first, _ := strconv.Atoi(from)
		last, _ := strconv.Atoi(to)
		if first < 1 || last < first || last > count {
			return nil
		}
		for n := first; n <= last; n++ {
			picked = append(picked, n-1)
		}
	}
	slices.Sort(picked)
	return slices.Compact(picked)
}
