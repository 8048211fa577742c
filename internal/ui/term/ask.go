package term

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/skillctl/skillctl/internal/fault"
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

// Pick numbers the rows of untrusted cells and returns the indexes of those chosen.
func (t *Terminal) Pick(ctx context.Context, title string, rows [][]string) ([]int, error) {
	return t.pick(ctx, title, rows, "Which? (such as 1 3 5-7, or all; Enter cancels) ", len(rows))
}

// PickOne is Pick for a single row.
func (t *Terminal) PickOne(ctx context.Context, title string, rows [][]string) (int, error) {
	picked, err := t.pick(ctx, title, rows, "Which one? (Enter cancels) ", 1)
	if err != nil {
		return 0, err
	}
	return picked[0], nil
}

func (t *Terminal) pick(ctx context.Context, title string, rows [][]string, prompt string, most int) ([]int, error) {
	numbered := make([][]string, len(rows))
	for i, row := range rows {
		numbered[i] = []string{t.errStyle.Accent(fmt.Sprintf("%3d", i+1))}
		for _, cell := range row {
			numbered[i] = append(numbered[i], Line(cell))
		}
	}
	t.write(t.Err, Wrap(Line(title), "", t.errWidth)+"\n"+strings.Join(Align(numbered, t.errWidth), "\n")+"\n")
	for {
		answer, err := t.ask(ctx, prompt)
		if err != nil {
			return nil, err
		}
		if answer == "" {
			return nil, fault.New(fault.ChoiceNeeded, "nothing was chosen").WithHint("Run the command again, and answer with a number.")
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
