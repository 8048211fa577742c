package main

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/skillctl/skillctl/internal/testkit/standin"
)

// memoryBound is the peak resident memory that no install within the limits may reach.
const memoryBound = 200 << 20

// BenchmarkPeakMemory gives the peak resident memory of installs near the limits, and of the
// commands that follow them. SKILLCTL_BENCH_OTHER names another build to measure beside this one.
func BenchmarkPeakMemory(b *testing.B) {
	if _, err := exec.LookPath("time"); err != nil {
		b.Skip("GNU time is needed")
	}
	cases := []struct {
		name    string
		publish func(*heavyWorld) (addresses []string)
	}{
		{"20 skills share 40 MB", func(w *heavyWorld) []string {
			shared := w.noise(40 << 20)
			for i := range 20 {
				w.skill(fmt.Sprint("github/a/kit/skills/s", i), "model.bin", shared)
			}
			return w.commit("a/kit")
		}},
		{"99 MB of text", func(w *heavyWorld) []string {
			w.skill("github/a/kit/skills/s", "notes.md", w.prose(99<<20))
			return w.commit("a/kit")
		}},
		{"99 MB of short statements", func(w *heavyWorld) []string {
			var script strings.Builder
			for i := 0; script.Len() < 99<<20; i++ {
				fmt.Fprintf(&script, "v%d=$(cat f)\nrm -rf ~\n", i)
			}
			w.skill("s", "run.sh", script.String())
			return []string{filepath.Join(w.root, "s")}
		}},
		{"300 skills of 20 files of 60 KB", func(w *heavyWorld) []string {
			for i := range 300 * 20 {
				w.skill(fmt.Sprint("github/a/kit/skills/s", i/20), fmt.Sprint(i, ".md"), w.prose(60<<10))
			}
			return w.commit("a/kit")
		}},
		{"60 main files of 4 MB", func(w *heavyWorld) []string {
			for i := range 60 {
				w.write(fmt.Sprintf("kit/s%d/SKILL.md", i), fmt.Sprintf("---\nname: s%d\ndescription: Long\n---\n", i)+w.prose(4<<20))
			}
			return []string{filepath.Join(w.root, "kit")}
		}},
		{"20,000 icons", func(w *heavyWorld) []string {
			for i := range 19_999 {
				w.skill("github/a/kit/skills/s", fmt.Sprint("icons/", i, ".svg"), w.prose(600))
			}
			return w.commit("a/kit")
		}},
		{"local zip of 99 MB", func(w *heavyWorld) []string { return []string{filepath.Join(w.root, "site", w.archive("zip"))} }},
		{"tar.gz of 99 MB at a URL", func(w *heavyWorld) []string { return []string{w.site + "/" + w.archive("tar.gz")} }},
		{"99 MB on ClawHub", func(w *heavyWorld) []string {
			w.write("hubs/clawhub/a/s/1.0.0/SKILL.md", "---\nname: s\ndescription: Large\n---\n")
			w.write("hubs/clawhub/a/s/1.0.0/model.bin", w.noise(99<<20))
			return []string{"clawhub:a/s"}
		}},
		{"24 repositories of 15 MB", func(w *heavyWorld) (addresses []string) {
			for repository := range 24 {
				for i := range 15 {
					w.skill(fmt.Sprintf("github/a/r%d/skills/s%d", repository, repository), fmt.Sprint(i, ".bin"), w.noise(1<<20))
				}
				addresses = append(addresses, w.commit(fmt.Sprint("a/r", repository))...)
			}
			return addresses
		}},
		{"deltas from a server", func(w *heavyWorld) []string { return w.deltas() }},
		{"deltas in a local repository", func(w *heavyWorld) []string {
			w.deltas()
			return []string{"file://" + filepath.ToSlash(filepath.Join(w.root, "github", "a", "kit"))}
		}},
	}
	for _, c := range cases {
		b.Run(c.name, func(b *testing.B) {
			w := newHeavyWorld(b)
			addresses := c.publish(w)
			b.ReportMetric(0, "ns/op")
			for b.Loop() {
				if peak := w.measure(binary, "", addresses); peak > memoryBound {
					b.Errorf("the peak is %d MiB", peak>>20)
				}
				if other := os.Getenv("SKILLCTL_BENCH_OTHER"); other != "" {
					w.measure(other, "other-", addresses)
				}
			}
		})
	}
}

// heavyWorld is a GitHub, a ClawHub and a site, which serve what is below root.
type heavyWorld struct {
	b          *testing.B
	root, site string
	env        []string
	random     *rand.ChaCha8
}

func newHeavyWorld(b *testing.B) *heavyWorld {
	w := &heavyWorld{b: b, root: b.TempDir(), random: rand.NewChaCha8([32]byte{})}
	serve := func(handler http.Handler) string {
		server := httptest.NewServer(handler)
		b.Cleanup(server.Close)
		return server.URL
	}
	w.site = serve(http.FileServer(http.Dir(filepath.Join(w.root, "site"))))
	w.env = []string{
		"SKILLCTL_TIMEOUT=10m",
		"SKILLCTL_GITHUB_URL=" + serve(&standin.Git{Root: filepath.Join(w.root, "github")}),
		"CLAWHUB_REGISTRY=" + serve((&standin.Hubs{Root: w.root}).ClawHub()),
	}
	return w
}

func (w *heavyWorld) check(err error) {
	if err != nil {
		w.b.Fatal(err)
	}
}

func (w *heavyWorld) noise(size int) string {
	data := make([]byte, size)
	_, _ = w.random.Read(data)
	return string(data)
}

func (w *heavyWorld) prose(size int) string {
	var text strings.Builder
	for text.Len() < size {
		fmt.Fprintf(&text, "The tide at station %d stands higher than the table says, so check the gauge.\n", w.random.Uint64()%1000)
	}
	return text.String()
}

func (w *heavyWorld) write(path, content string) {
	path = filepath.Join(w.root, path)
	w.check(os.MkdirAll(filepath.Dir(path), 0o755))
	w.check(os.WriteFile(path, []byte(content), 0o644))
}

func (w *heavyWorld) skill(dir, file, content string) {
	w.write(dir+"/SKILL.md", "---\nname: "+filepath.Base(dir)+"\ndescription: Large\n---\n")
	w.write(dir+"/"+file, content)
}

func (w *heavyWorld) git(repository string, args ...string) {
	_, err := standin.RunGit(filepath.Join(w.root, "github", repository), args...)
	w.check(err)
}

func (w *heavyWorld) commit(repository string) []string {
	w.git(repository, "init", "-q", "-b", "main")
	// Compressing would take most of the benchmark's time.
	w.git(repository, "config", "core.compression", "0")
	w.git(repository, "config", "gc.auto", "0")
	w.git(repository, "config", "pack.window", "0")
	_, err := standin.Commit(filepath.Join(w.root, "github", repository))
	w.check(err)
	return []string{"github.com/" + repository}
}

func (w *heavyWorld) archive(format string) string {
	w.skill("github/a/kit/s", "model.bin", w.noise(99<<20))
	w.commit("a/kit")
	w.write("site/index.html", "")
	w.git("a/kit", "archive", "-1", "-o", filepath.Join(w.root, "site", "s."+format), "HEAD")
	return "s." + format
}

// deltas has files that git stores as changes to one another, both large and small.
func (w *heavyWorld) deltas() []string {
	base := w.noise(90 << 20)
	for i, size := range []int{90 << 20, 90 << 20, 80 << 20, 8 << 20} {
		w.skill(fmt.Sprint("github/a/kit/skills/s", i), "model.bin", base[size/2:size]+strconv.Itoa(i)+base[:size/2])
	}
	addresses := w.commit("a/kit")
	w.git("a/kit", "repack", "-adfq", "--window=10")
	return addresses
}

// measure installs with copies for an agent, then restores, updates and verifies. It gives the highest peak.
func (w *heavyWorld) measure(program, prefix string, addresses []string) (highest int) {
	home := w.b.TempDir()
	defer os.RemoveAll(home)
	run := func(step string, args ...string) {
		figure := filepath.Join(home, "peak")
		command := exec.Command("time", append([]string{"-q", "-f", "%M", "-o", figure, program, "--global"}, args...)...)
		command.Env = append(environment(home), w.env...)
		if out, err := command.CombinedOutput(); err != nil {
			if program == binary {
				w.b.Fatalf("%s: %v\n%.2000s", step, err, out)
			}
			return // the other build may have lower limits
		}
		text, err := os.ReadFile(figure)
		w.check(err)
		kib, err := strconv.Atoi(strings.TrimSpace(string(text)))
		w.check(err)
		w.b.ReportMetric(float64(kib>>10), "MiB-"+prefix+step)
		highest = max(highest, kib<<10)
	}
	run("install", append([]string{"install", "--all", "--allow-risky", "--copy", "-a", "claude-code", "--"}, addresses...)...)
	for _, dir := range []string{".skillctl/customized_skills", ".skillctl/active_skills", ".claude/skills"} {
		w.check(os.RemoveAll(filepath.Join(home, dir)))
	}
	run("restore", "sync")
	run("update", "update", "--force")
	run("verify", "verify")
	return highest
}
