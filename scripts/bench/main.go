// Bench prints the figures of docs/performance.md: skillctl beside npm's skills and
// openskills and a bare clone, all against one loopback git server. From the root:
//
//	source .ci/tools && go run ./scripts/bench -repository PATH
//
// PATH is a clone of a real repository of skills. It needs git, tar and GNU time.
package main

import (
	"flag"
	"fmt"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"github.com/skillctl/skillctl/internal/testkit/standin"
)

func main() {
	repository := flag.String("repository", "", "a clone of a real repository of skills, such as anthropics/skills")
	rounds := flag.Int("rounds", 11, "timed runs of each command")
	only := flag.String("only", "", "run only the cases that match this regular expression")
	flag.Parse()
	if *repository == "" || os.Getenv("SKILLCTL_TEST_CORPUS") == "" || os.Getenv("SKILLCTL_TEST_NODE") == "" {
		log.Fatal("give -repository, and set SKILLCTL_TEST_CORPUS and SKILLCTL_TEST_NODE (.ci/tools does)")
	}
	if err := run(*repository, *rounds, regexp.MustCompile(*only)); err != nil {
		log.Fatal(err)
	}
}

func run(repository string, rounds int, only *regexp.Regexp) error {
	work, err := os.MkdirTemp("", "skillctl-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	build := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", filepath.Join(work, "bin", "skillctl"), "./cmd/skillctl")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	build.Stderr = os.Stderr
	if build.Run() != nil {
		return fmt.Errorf("cannot build skillctl: run this from the repository's root")
	}
	if err := makeRepositories(work, repository); err != nil {
		return err
	}
	server := httptest.NewServer(&standin.Git{Root: filepath.Join(work, "git")})
	defer server.Close()
	bench := bench{work: work, env: environment(work, server.URL), rounds: rounds}

	load, _ := os.ReadFile("/proc/loadavg") // only Linux has it
	fmt.Printf("%s/%s, %d cores, load %.4s; median ms (peak MiB), and CPU ms, of %d interleaved runs\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), load, rounds)
	for _, c := range cases(server.URL) {
		if !only.MatchString(c.name) {
			continue
		}
		results, err := bench.measure(c)
		if err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
		fmt.Printf("\n%s\n", c.name)
		for i, r := range results {
			fmt.Printf("  %8.1f (%3d)  %6.2f×  CPU %8.1f  %6.2f×  %s\n", r.milliseconds, r.peakMiB, r.milliseconds/results[0].milliseconds,
				r.cpuMilliseconds, r.cpuMilliseconds/results[0].cpuMilliseconds, c.contenders[i].command)
		}
	}
	return nil
}

// environment sends every address to the loopback server, and turns telemetry off.
func environment(work, server string) []string {
	tools := os.Getenv("SKILLCTL_TEST_NODE")
	guard, _ := filepath.Abs(filepath.Join("testdata", "loopback-only.cjs"))
	env := []string{
		"PATH=" + strings.Join([]string{filepath.Join(work, "bin"), filepath.Join(tools, "node_modules", ".bin"), filepath.Join(tools, "bin"), os.Getenv("PATH")}, ":"),
		"DISABLE_TELEMETRY=1", "DO_NOT_TRACK=1", "NODE_OPTIONS=--require " + guard,
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url." + server + "/.insteadOf", "GIT_CONFIG_VALUE_0=https://github.com/",
	}
	for _, hub := range []string{"SKILLCTL_GITHUB_URL", "CLAWHUB_REGISTRY", "SKILLS_API_URL", "SKILLS_DOWNLOAD_URL", "SKILLSMP_API_URL"} {
		env = append(env, hub+"="+server)
	}
	return env
}
