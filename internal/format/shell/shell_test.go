package shell_test

import (
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"github.com/skillctl/skillctl/internal/format/shell"
)

func TestAShellReadsTheWordsBack(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("there is no sh")
	}
	random := rand.New(rand.NewPCG(1, 2))
	letters := []rune("a=-~ '\"\\$`(){}[]*?!#;&|<>é")
	words := make([]string, 500)
	for i := range words {
		for range random.IntN(6) {
			words[i] += string(letters[random.IntN(len(letters))])
		}
	}
	command := exec.CommandContext(t.Context(), "sh", "-c", `printf '%s\n' `+shell.Command(words...))
	command.Dir = t.TempDir()
	got, err := command.Output()
	if want := strings.Join(words, "\n") + "\n"; err != nil || string(got) != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}
