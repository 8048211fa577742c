package address

import (
	"math/rand/v2"
	"testing"
)

func TestGitHubAddressMeansTheSameWithItsScheme(t *testing.T) {
	pieces := []string{"/", "//", "/skills", "/pdf", "/tree", "/main", "/releases", "/download", "/tag", ".git", ".zip", "#v1", "@v2", "?tab=x", "%2F", "%", " ", "/.."}
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		text := "github.com/acme/kit"
		for range random.IntN(7) {
			text += pieces[random.IntN(len(pieces))]
		}
		short, shortReason := parseRemote(text)
		long, longReason := parseRemote("https://" + text)
		short.Secret, long.Secret = nil, nil // equal URLs are different pointers
		if short != long || shortReason != longReason {
			t.Fatalf("%q is %#v (%s), but as a URL %#v (%s)", text, short, shortReason, long, longReason)
		}
	}
}
