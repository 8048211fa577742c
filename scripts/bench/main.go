// Bench prints the figures of docs/performance.md: skillctl beside npm's skills and
// openskills and a bare clone, all against one loopback git server. From the root:
//
//	source .ci/tools && go run ./scripts/bench -repository PATH
//
// PATH is a clone of a real repository of skills. It needs git, tar, GNU time and GNU xargs.
//
// With -round-trip 100ms it runs other cases, against a server that delays its answers, and counts
// their round trips. Each -earlier PROGRAM puts an earlier build of skillctl beside the current one.
package main

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"github.com/skillctl/skillctl/internal/testkit/standin"
)

func main() {
	b := &bench{}
	repository := flag.String("repository", "", "a clone of a real repository of skills, such as anthropics/skills")
	only := flag.String("only", "", "run only the cases that match this regular expression")
	flag.IntVar(&b.rounds, "rounds", 0, "timed runs of each command (default 11, or 3 with -round-trip)")
	flag.IntVar(&b.catalogSize, "catalog-size", 100_000, "skills in the large catalog")
	flag.DurationVar(&b.roundTrip, "round-trip", 0, "run the network's cases, with this delay for each round trip")
	flag.Func("earlier", "an earlier build of skillctl to run beside the current one; may be repeated", func(path string) error {
		program, err := filepath.Abs(path)
		b.earlier = append(b.earlier, program)
		return err
	})
	flag.Parse()
	if *repository == "" || os.Getenv("SKILLCTL_TEST_CORPUS") == "" || os.Getenv("SKILLCTL_TEST_NODE") == "" {
		log.Fatal("give -repository, and set SKILLCTL_TEST_CORPUS and SKILLCTL_TEST_NODE (.ci/tools does)")
	}
	if b.roundTrip > 0 {
		b.rounds = cmp.Or(b.rounds, 3)
	}
	b.rounds = cmp.Or(b.rounds, 11)
	b.only = regexp.MustCompile(*only)
	if err := b.run(*repository); err != nil {
		log.Fatal(err)
	}
}

func (b *bench) run(repository string) (err error) {
	if b.work, err = os.MkdirTemp("", "skillctl-bench"); err != nil {
		return err
	}
	defer os.RemoveAll(b.work)
	build := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", filepath.Join(b.work, "bin", "skillctl"), "./cmd/skillctl")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	build.Stderr = os.Stderr
	if build.Run() != nil {
		return fmt.Errorf("cannot build skillctl: run this from the repository's root")
	}
	if err := makeRepositories(b.work, repository); err != nil {
		return err
	}
	b.server = &standin.Distant{Handler: &standin.Git{Root: filepath.Join(b.work, "git")}}

	load, _ := os.ReadFile("/proc/loadavg") // only Linux has it
	fmt.Printf("%s/%s, %d cores, load %.4s; median ms (peak MiB), and CPU ms, of %d interleaved runs\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), load, b.rounds)
	if b.roundTrip > 0 {
		return b.overNetwork()
	}
	server := b.server.Start(standin.Plain)
	defer server.Close()
	b.env = environment(b.work, server.URL)
	if err := b.runCases(append(loopbackCases(server.URL), searchCases(b.work)...)); err != nil {
		return err
	}
	return b.largeCatalog()
}

func (b *bench) runCases(cases []benchCase) error {
	for _, c := range cases {
		if !b.only.MatchString(c.name) {
			continue
		}
		fmt.Printf("\n%s\n", c.name)
		c.contenders = withEarlier(c.contenders, b.earlier)
		results, err := b.measure(c)
		if err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
		for _, r := range results {
			fmt.Printf("  %s  %s\n", b.figures(r, results[0]), cmp.Or(r.label, r.command))
		}
	}
	return nil
}

// figures gives a result's times, also as multiples of the first one's.
func (b *bench) figures(r, first *result) string {
	near, cpu := r.near.median(), r.cpu.median()
	text := fmt.Sprintf("%8.1f (%3d)  %6.2f×  CPU %8.1f  %6.2f×", near, r.peakMiB, near/first.near.median(), cpu, cpu/first.cpu.median())
	if b.roundTrip == 0 {
		return text
	}
	far, roundTrip := r.far.median(), milliseconds(b.roundTrip)
	return text + fmt.Sprintf("  delayed %7.1f  %5.2f×  %4.1f to %4.1f round trips  %3d requests, %2d at once, %2d connections",
		far, far/first.far.median(), (far-near)/roundTrip, far/roundTrip, r.traffic.Requests, r.traffic.MostAtOnce, r.traffic.Connections)
}

// environment sends every address to the loopback server, and turns telemetry off.
func environment(work, server string) []string {
	tools := os.Getenv("SKILLCTL_TEST_NODE")
	guard, _ := filepath.Abs(filepath.Join("testdata", "loopback-only.cjs"))
	env := []string{
		"PATH=" + strings.Join([]string{filepath.Join(work, "bin"), filepath.Join(tools, "node_modules", ".bin"), filepath.Join(tools, "bin"), os.Getenv("PATH")}, ":"),
		"LANG=C.UTF-8", // as in a user's shell; it decides how grep folds letter case
		"DISABLE_TELEMETRY=1", "DO_NOT_TRACK=1", "NODE_OPTIONS=--require " + guard,
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url." + server + "/.insteadOf", "GIT_CONFIG_VALUE_0=https://github.com/",
	}
	for _, hub := range []string{"SKILLCTL_GITHUB_URL", "CLAWHUB_REGISTRY", "SKILLS_API_URL", "SKILLS_DOWNLOAD_URL", "SKILLSMP_API_URL"} {
		env = append(env, hub+"="+server)
	}
	return env
}
