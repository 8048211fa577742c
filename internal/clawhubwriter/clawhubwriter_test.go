package clawhubwriter

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/skillctl/skillctl/internal/web"
	"github.com/skillctl/skillctl/pkg/skill"
)

var sample = skill.Files{{Path: "LICENSE", Data: []byte("c\n")}, {Path: "SKILL.md", Data: []byte("a\n")}, {Path: "scripts/run.sh", Data: []byte("b\n")}}

func TestTheFingerprintPutsScriptsBeforeTheMainFile(t *testing.T) {
	if got := Fingerprint(sample); got != "f7390991acdd3e0688f227e3a215e8a2051f5faa12e38c4c88ad127758e31c8d" {
		t.Errorf("the fingerprint is %s", got)
	}
}

func TestTheLatestVersionIsKnownByItsFilesWhenTheFingerprintMisses(t *testing.T) {
	mux := http.NewServeMux()
	mux.HandleFunc("/api/v1/resolve", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"match":null,"latestVersion":{"version":"1.2.0"}}`)
	})
	mux.HandleFunc("/api/v1/skills/tide/versions/1.2.0", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"version":{"files":[{"path":"skill-card.md","sha256":"0"},{"path":"LICENSE","sha256":"%x"}]}}`, sample[0].Sum())
	})
	server := httptest.NewServer(mux)
	defer server.Close()
	client := &Client{Web: web.New(web.Options{}), Registry: server.URL}
	for count, want := range map[int]string{1: "1.2.0", 2: ""} {
		if standing, err := client.Standing(t.Context(), Ref{"ana", "tide"}, sample[:count]); err != nil || standing.Same != want {
			t.Errorf("%d files: %+v, %v", count, standing, err)
		}
	}
}

func TestASkillOverTheLimitOfAllFilesIsRefused(t *testing.T) {
	largest := skill.File{Path: "a", Data: make([]byte, maxFileBytes)}
	files := skill.Files{largest, largest, largest, largest, largest}
	if err := CheckFiles("tide", files); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	if err := CheckFiles("tide", append(files, sample[0])); err == nil {
		t.Error("over the limit, it was let through")
	}
}
