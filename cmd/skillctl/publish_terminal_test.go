//go:build unix

package main

import (
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/skillctl/skillctl/internal/testkit/standin"
)

func TestPublishAsksAboutTheFilesAndThenTheLicense(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	for path, text := range map[string]string{"hubs/accounts.txt": "clh_ana ana\n", "tide/SKILL.md": "---\nname: tide\ndescription: Use when asked about tides\n---\nLook.\n"} {
		if os.MkdirAll(filepath.Dir(filepath.Join(home, path)), 0o755) != nil || os.WriteFile(filepath.Join(home, path), []byte(text), 0o644) != nil {
			t.Fatalf("cannot write %s", path)
		}
	}
	hub := httptest.NewServer((&standin.Hubs{Root: home}).ClawHub())
	defer hub.Close()
	publish := func(flags ...string) *session {
		return startSession(t, home, append([]string{"CLAWHUB_REGISTRY=" + hub.URL, "CLAWHUB_TOKEN=clh_ana", "publish", "./tide"}, flags...)...)
	}
	const files, license = `tide 1\.0\.0.*\n +SKILL\.md.*\nPublish 1 skill to`, `MIT-0(?s:.*)Do you accept`

	publish("--accept-license").await(files).press("n", keyEnter).end(3)
	publish().await(files).press("y", keyEnter).await(license).press(keyEnter).end(3)
	publish("-y").await(license).press("n", keyEnter).end(3)
	if _, err := os.Stat(filepath.Join(home, "hubs", "clawhub")); err == nil {
		t.Fatal("something was published without consent")
	}
	publish().await(files).press("y", keyEnter).await(license).press("y", keyEnter).await(`Published clawhub:ana/tide@1\.0\.0`).end(0)
}
