package address

import (
	"runtime"
	"testing"
)

func TestSourcesBelowTheHomeAreSpelledFromIt(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the paths are Unix ones")
	}
	const home = Home("/home/a b/")
	for whole, short := range map[string]string{
		"/home/a b/kit/tide":                         "~/kit/tide",
		"/home/a b/odd#name":                         "~/odd#name",
		"file:///home/a%20b/kit//skills/tide#fix/up": "file:///~/kit//skills/tide#fix/up",
		"/home/a bc/tide":                            "/home/a bc/tide",
		"/home/a b":                                  "/home/a b",
		"github.com/acme/kit":                        "github.com/acme/kit",
		"":                                           "",
	} {
		if got := home.Shorten(whole); got != short {
			t.Errorf("%q is stored as %q", whole, got)
		}
		if got := home.Expand(short); got != whole {
			t.Errorf("%q is read as %q", short, got)
		}
		if got := Home("").Expand(short); got != short {
			t.Errorf("with no home, %q is read as %q", short, got)
		}
	}
}
