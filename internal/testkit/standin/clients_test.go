package standin

import (
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillctl/skillctl/internal/testkit/testenv"
)

// The stand-ins are worth as much as their likeness to the real hubs, so the
// hubs' official clients must work against them.

const tide = "---\nname: tide\ndescription: Look up tides\n---\n"

func startHubs(t *testing.T) (run func(client string, args ...string) (string, error), dir string) {
	tools, dir := testenv.NodeTools(t), t.TempDir()
	for path, text := range map[string]string{
		"hubs/clawhub/ana/tide/1.0.0/SKILL.md": tide, "hubs/clawhub/ana/tide/1.2.0/SKILL.md": tide, "hubs/clawhub/ana/tide/1.2.0/scripts/run.sh": "echo high",
		"hubs/clawhub/bo/tide/1.0.0/SKILL.md": tide, "hubs/clawhub/bo/odd/1.0.0/SKILL.md": tide, "hubs/clawhub/bo/odd/about.json": `{"moderation":"suspicious"}`,
		"hubs/listed.txt": "skills.sh cy/kit skills/riptide 120\nclawhub cy/kit skills/riptide 120\n",
	} {
		if os.MkdirAll(filepath.Dir(filepath.Join(dir, path)), 0o755) != nil || os.WriteFile(filepath.Join(dir, path), []byte(text), 0o644) != nil {
			t.Fatalf("cannot write %s", path)
		}
	}
	hubs := &Hubs{Root: dir}
	clawHub, skillsSh := httptest.NewServer(hubs.ClawHub()), httptest.NewServer(hubs.SkillsSh())
	t.Cleanup(clawHub.Close)
	t.Cleanup(skillsSh.Close)
	return func(client string, args ...string) (string, error) {
		command := exec.CommandContext(t.Context(), filepath.Join(tools, "node_modules", ".bin", client), args...)
		command.Dir, command.Env = dir, []string{
			"PATH=" + filepath.Join(tools, "bin") + string(os.PathListSeparator) + os.Getenv("PATH"), "HOME=" + dir, "NO_COLOR=1",
			"CLAWHUB_REGISTRY=" + clawHub.URL, "CLAWHUB_SITE=" + clawHub.URL, "CLAWHUB_WORKDIR=" + dir, "CLAWHUB_DISABLE_TELEMETRY=1",
			"SKILLS_API_URL=" + skillsSh.URL, "SKILLS_DOWNLOAD_URL=" + skillsSh.URL, "DISABLE_TELEMETRY=1", "DO_NOT_TRACK=1",
		}
		out, err := command.CombinedOutput()
		return string(out), err
	}, dir
}

func TestOfficialClientsWorkAgainstTheStandIns(t *testing.T) {
	run, dir := startHubs(t)
	for _, step := range []struct {
		command string
		fails   bool
		says    []string
	}{
		{"clawhub search tide", false, []string{"ana", "bo", "riptide"}},
		{"clawhub install tide", true, []string{"@ana/tide", "@bo/tide"}},
		{"clawhub install @ana/tide", false, []string{"1.2.0"}},
		{"clawhub install @bo/tide --version 1.0.0", false, []string{"1.0.0"}},
		{"clawhub install @bo/odd", true, []string{"--force"}},
		{"skills find tide", false, []string{"cy/kit@riptide", "120"}},
	} {
		words := strings.Fields(step.command)
		out, err := run(words[0], words[1:]...)
		for _, text := range step.says {
			if (err != nil) != step.fails || !strings.Contains(out, text) {
				t.Errorf("%s: %v, and should say %q:\n%s", step.command, err, text, out)
			}
		}
	}
	if script, err := os.ReadFile(filepath.Join(dir, "skills", "@ana", "tide", "scripts", "run.sh")); string(script) != "echo high" {
		t.Errorf("clawhub installed %q, %v", script, err)
	}
}
