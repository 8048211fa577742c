package similar

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestEarlier(t *testing.T) {
	got := Earlier([]string{
		"Extract text and tables from PDF files, and fill in forms.",
		"Draw charts from a table of numbers.",
		"Extract text and tables from PDF documents and fill in forms",
		"生成每月销售报表并发送给团队", "生成每月的销售报表并发送给团队", "Two words", "Two words",
	}, 1, 4)
	if want := []int{-1, -1, 0, -1, 3, -1, -1}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTheIndexMissesNoPair(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	texts := make([]string, 400)
	for i := range texts {
		var words []string
		for range 4 + random.IntN(16) {
			words = append(words, strconv.Itoa(random.IntN(18)))
		}
		texts[i] = strings.Join(words, " ")
	}
	earlier := Earlier(texts, 1, 1)
	for i, text := range texts {
		want := -1
		for j := i - 1; j >= 0; j-- {
			if earlier[j] < 0 && overlap(phrases(text, 1), phrases(texts[j], 1)) >= threshold {
				want = j
			}
		}
		if earlier[i] != want {
			t.Errorf("text %d is like %d, want %d", i, earlier[i], want)
		}
	}
}
