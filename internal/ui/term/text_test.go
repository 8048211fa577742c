package term

import (
	"slices"
	"testing"
)

func TestUntrustedTextCannotSteerTheTerminal(t *testing.T) {
	if got := Text("a\x1b[2Jb\u009b\u202e\r\n\tc\r"); got != "a\ufffd[2Jb\ufffd\ufffd\n\tc\ufffd" {
		t.Errorf("Text: %q", got)
	}
	if got := escapeControls("\"\u009b\u202e潮\"\n"); got != `"\u009b\u202e潮"`+"\n" {
		t.Errorf("escapeControls: %q", got)
	}
}

func TestAlignCountsColumnsNotBytes(t *testing.T) {
	got := Align([][]string{{"报表", "", "生成每月销售报表"}, {"pdf", "", "short"}}, 15)
	if want := []string{"报表  生成每月…", "pdf   short"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestWrapKeepsAPathWhole(t *testing.T) {
	if got := Wrap("see /a/very/long/path now", "  ", 12); got != "  see\n  /a/very/long/path\n  now" {
		t.Errorf("got %q", got)
	}
}

func TestPicks(t *testing.T) {
	for answer, want := range map[string][]int{"2": {1}, "3, 1-2 1": {0, 1, 2}, "all": {0, 1, 2}, "0": nil, "4": nil, "x": nil, "3-1": nil} {
		if got := parsePicks(answer, 3); !slices.Equal(got, want) {
			t.Errorf("%q: got %v", answer, got)
		}
	}
}
