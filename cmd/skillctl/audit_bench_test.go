package main

import (
	"encoding/json"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skillctl/skillctl/internal/testkit/standin"
)

// BenchmarkAuditShare installs every skill of a repository from a loopback git server
// and from a folder, by turns with the real program and a build whose audit reads nothing.
func BenchmarkAuditShare(b *testing.B) {
	repository := os.Getenv("SKILLCTL_BENCH_REPOSITORY")
	if repository == "" {
		b.Skip("set SKILLCTL_BENCH_REPOSITORY to a clone of github.com/anthropics/skills")
	}
	root := b.TempDir()
	if _, err := standin.RunGit(root, "clone", "--quiet", "--depth=1", "file://"+repository, "owner/skills"); err != nil {
		b.Fatal(err)
	}
	server := httptest.NewServer(&standin.Git{Root: root})
	defer server.Close()
	unaudited := buildWithoutAudit(b)
	b.Run("git", func(b *testing.B) { compareInstalls(b, unaudited, "github.com/owner/skills", server.URL) })
	b.Run("folder", func(b *testing.B) { compareInstalls(b, unaudited, filepath.Join(root, "owner", "skills"), noHub) })
}

func compareInstalls(b *testing.B, unaudited, address, gitHubURL string) {
	processor := map[string]time.Duration{}
	install := func(program string) time.Duration {
		home := b.TempDir()
		command := exec.Command(program, "install", address, "--all", "--global")
		command.Env = append(environment(home), "SKILLCTL_GITHUB_URL="+gitHubURL)
		started := time.Now()
		if out, err := command.CombinedOutput(); err != nil {
			b.Fatalf("%v\n%s", err, out)
		}
		processor[program] += command.ProcessState.UserTime() + command.ProcessState.SystemTime()
		return time.Since(started)
	}
	var with, without []time.Duration
	for b.Loop() {
		with, without = append(with, install(binary)), append(without, install(unaudited))
	}
	median := func(times []time.Duration) float64 {
		return slices.Sorted(slices.Values(times))[len(times)/2].Seconds() * 1000
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(with), "ms-with")
	b.ReportMetric(median(without), "ms-without")
	b.ReportMetric(100*(median(with)/median(without)-1), "%-added")
	b.ReportMetric(100*(processor[binary].Seconds()/processor[unaudited].Seconds()-1), "%-cpu-added")
}

// buildWithoutAudit uses an overlay, since the program itself has no such switch.
func buildWithoutAudit(b *testing.B) string {
	const head = "func Scan(files skill.Files) []finding.Finding {"
	dir := b.TempDir()
	original, _ := filepath.Abs("../../internal/check/audit/audit.go")
	source, err := os.ReadFile(original)
	if err != nil || !strings.Contains(string(source), head) {
		b.Fatalf("cannot find Scan in %s: %v", original, err)
	}
	changed := filepath.Join(dir, "audit.go")
	overlay, _ := json.Marshal(map[string]map[string]string{"Replace": {original: changed}})
	for path, text := range map[string]string{changed: strings.Replace(string(source), head, head+" files = nil", 1), changed + ".json": string(overlay)} {
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			b.Fatal(err)
		}
	}
	program := filepath.Join(dir, filepath.Base(binary))
	if out, err := exec.Command("go", "build", "-overlay", changed+".json", "-ldflags=-s -w", "-o", program, ".").CombinedOutput(); err != nil {
		b.Fatalf("go build: %v\n%s", err, out)
	}
	return program
}
