package signature

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/pkg/skill"
)

func TestNVIDIASkills(t *testing.T) {
	checkout := os.Getenv("SKILLCTL_TEST_NVIDIA")
	if checkout == "" {
		t.Skip("set SKILLCTL_TEST_NVIDIA to a checkout of github.com/NVIDIA/skills at 7149a88")
	}
	trust := must(ParseTrust(must(os.ReadFile(filepath.Join(checkout, "nv-agent-root-cert.pem")))))
	states := map[State]int{}
	admitted := 0
	for _, file := range must(filepath.Glob(filepath.Join(checkout, "skills", "*", FileName))) {
		dir := filepath.Dir(file)
		result := Check(must(disk.Read(os.DirFS(dir), dir, skill.Limits{}.OrDefault())))
		states[result.State]++
		if err := result.Under(trust); err != nil {
			t.Logf("%s: %v", filepath.Base(dir), err)
		} else {
			admitted++
		}
	}
	if states[Good] != 336 || states[Bad] != 7 || admitted != 333 {
		t.Errorf("%d good, %d bad and %d admitted; want 336, 7 and 333", states[Good], states[Bad], admitted)
	}
}
