package address

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillctl/skillctl/internal/fault"
)

// describe is the stored form, then whatever is left for the hub to settle.
func describe(a Address) string {
	text := [...]string{Local: "local", Git: "git", ClawHub: "clawhub", SkillsMP: "skillsmp", Site: "site"}[a.Kind] + " " + filepath.ToSlash(a.String())
	if a.Kind == Git {
		text += after(" name=", a.Name) + after(" page=", a.RefAndPath) + after(" at=", a.RefOrName) + after(" flat=", a.FlatPath)
	}
	if a.PathOrName {
		text += " or-name"
	}
	if a.Secret != nil {
		text += " secret"
	}
	return text
}

const kit, sha = "git github.com/ana/kit", "0123456789abcdef0123456789abcdef01234567"

var forms = map[string][]string{
	"local /desk":                {".", "./", "/desk"},
	"local /desk/tide":           {"./tide", " ./tide/ ", "../desk/tide", "/desk/tide"},
	"local /desk/.claude/skills": {".claude/skills"},
	"local /home/me/tide":        {"~/tide"},
	"local /desk/tide.zip":       {"tide.zip"},
	"local /desk/Tide.SKILL":     {"Tide.SKILL"},
	"local /desk/dist/a.tar.gz":  {"dist/a.tar.gz"},

	kit: {
		"ana/kit", "github:ana/kit", "git+https://github.com/ana/kit.git", "github.com/ana/kit", "https://github.com/ana/kit", "http://www.github.com/ana/kit/", "HTTPS://GitHub.com/ana/kit.git",
		"https://github.com/ana/kit?tab=readme-ov-file#install", "https://api.github.com/repos/ana/kit",
		"skills.sh/ana/kit", "https://skillsmp.com/creators/ana/kit", "https://github.com/ana/kit?utm_source=x",
	},
	"git github.com/ana/tide.skill": {"ana/tide.skill"},
	kit + "//skills/tide or-name":   {"ana/kit/skills/tide", "github.com/ana/kit/skills/tide/"},
	kit + "//skills/tide":           {"github.com/ana/kit//skills/tide", "https://github.com/ana/kit.git//skills/tide"},
	kit + "//tree/x":                {"ana/kit//tree/x"},
	kit + "//skills/@bo/a%20b":      {"ana/kit//skills/@bo/a b"},
	kit + "#feature/x":              {"ana/kit#feature/x", "https://github.com/ana/kit#feature/x"},
	kit + "#v1@tide":                {"ana/kit#v1@tide"},
	kit + " at=tide":                {"ana/kit@tide"},
	kit + "//tide at=v1 or-name":    {"ana/kit/tide@v1"},
	kit + " page=main":              {"https://github.com/ana/kit/tree/main", "https://codeload.github.com/ana/kit/tar.gz/main", "https://api.github.com/repos/ana/kit/zipball/main"},
	kit + " page=a/b/skills/tide":   {"https://github.com/ana/kit/tree/a/b/skills/tide/", "github.com/ana/kit/tree/a%2Fb/skills/tide?x=1"},
	kit + " page=main/tide/SKILL.md": {
		"https://github.com/ana/kit/blob/main/tide/SKILL.md?plain=1#L4", "https://github.com/ana/kit/raw/main/tide/SKILL.md",
		"https://raw.githubusercontent.com/ana/kit/main/tide/SKILL.md?token=hunter2",
	},
	kit + " page=refs/heads/main/SKILL.md": {"https://raw.githubusercontent.com/ana/kit/refs/heads/main/SKILL.md"},
	kit + " page=refs/tags/v1":             {"https://github.com/ana/kit/archive/refs/tags/v1.zip"},
	kit + " page=" + sha:                   {"https://github.com/ana/kit/commit/" + sha, "https://github.com/ana/kit/archive/" + sha + ".tar.gz"},
	kit + " page=kit@1.0":                  {"https://github.com/ana/kit/releases/tag/kit@1.0", "https://github.com/ana/kit/releases/tag/kit%401.0"},
	kit + " secret":                        {"https://me:hunter2@github.com/ana/kit", "https://hunter2@github.com/ana/kit.git"},

	"git git@github.com:ana/kit.git":                              {"git@github.com:ana/kit.git"},
	"git git@work:ana/kit//tide#v1":                               {"git@work:ana/kit//tide#v1"},
	"git Work:a/kit.git//tide#v1":                                 {"Work:a/kit.git//tide#v1"},
	"git work:kit.git at=tide":                                    {"work:kit.git@tide"},
	"git git://host/kit":                                          {"git://host/kit"},
	"git https://dev.azure.com/o/A%20B/_git/kit//skills/tide#a/b": {"https://dev.azure.com/o/A%20B/_git/kit?path=%2Fskills/tide&version=GBa%2Fb&_a=contents"},
	"git https://dev.azure.com/o/p/_git/kit//. secret":            {"https://o@dev.azure.com/o/p/_git/kit"},
	"site https://localhost:8080/x":                               {"localhost:8080/x"},
	"git git@host:/srv/kit.git":                                   {"git@host:/srv/kit.git"},
	"git ssh://git@host:2222/kit.git//tide":                       {"ssh://git@host:2222/kit.git//tide", "git+ssh://git:hunter2@host:2222/kit.git//tide"},
	"git https://example.com/a/kit.git":                           {"https://example.com/a/kit.git", "example.com/a/kit.git/"},
	"git https://example.com/kit.git at=tide":                     {"https://example.com/kit.git@tide"},
	"git https://example.com/a/kit//tide#v1":                      {"example.com/a/kit//tide#v1", "https://example.com/a/kit//tide?ref=v1&depth=1"},
	"git https://example.com/kit.git secret":                      {"https://me:hunter2@example.com/kit.git"},
	"git https://gitlab.com/a/b/kit//.":                           {"gitlab:a/b/kit", "https://gitlab.com/a/b/kit", "git+https://gitlab.com/a/b/kit"},
	"git https://example.com/a/kit//. page=v/x":                   {"https://example.com/a/kit/-/tree/v/x?ref_type=tags"},
	"git https://codeberg.org/a/k//. page=v/x":                    {"https://codeberg.org/a/k/src/branch/v/x"},
	"git https://bitbucket.org/a/k//. page=v/x":                   {"https://bitbucket.org/a/k/src/v/x/"},
	"git file:///srv/kit//tide#v1":                                {"file:///srv/kit//tide#v1", "file://localhost/srv/kit/" + "/tide#v1"},

	kit + " name=tide": {
		"skills.sh/ana/kit/tide", "https://www.skills.sh/ana/kit/tide", "https://skills.sh/ana/kit/tide/security/snyk",
		"skills-sh:ana/kit/tide", "https://clawhub.ai/skills-sh/ana/kit/tide",
	},
	kit + " name=react:components":  {"https://skills.sh/ana/kit/react%3Acomponents", "skills.sh/ana/kit/react:components"},
	"site https://example.com#tide": {"https://skills.sh/site/example.com/tide", "example.com/#tide"},
	"site https://skills.sh/p/x1":   {"https://www.skills.sh/p/x1"},

	kit + " flat=agents-skills-tide": {"https://skillsmp.com/creators/ana/kit/agents-skills-tide", "skillsmp.com/zh/creators/ana/kit/agents-skills-tide"},
	"skillsmp https://skillsmp.com/skills/ana-kit-tide-skill-md": {
		"https://skillsmp.com/skills/ana-kit-tide-skill-md", "https://www.skillsmp.com/pt-BR/skills/ana-kit-tide-skill-md/",
	},

	"clawhub clawhub:tide": {"tide", "clawhub:tide", "https://clawhub.ai/tide", "https://clawhub.ai/skills/tide", "clawhub:tide@latest"},
	"clawhub clawhub:ana/tide": {
		"@ana/tide", "clawhub:ana/tide", "clawhub:@Ana/tide", "https://clawhub.ai/ana/skills/tide", "clawhub.ai/ana/tide", "https://clawdhub.com/ana/tide/settings",
		"https://clawhub.ai/ana/skills/tide/security/virustotal", "https://clawhub.ai/@ana/tide/security-audit",
	},
	"clawhub clawhub:ana/tide@1.2.3": {
		"@ana/tide@1.2.3", "https://clawhub.ai/ana/skills/tide/security-audit?version=1.2.3", "https://clawhub.ai/ana/skills/tide@1.2.3",
		"https://clawhub.ai/api/v1/download?slug=tide&ownerHandle=ana&version=1.2.3",
	},
	"clawhub clawhub:ana/tide@>=1.2 <2": {"clawhub:ana/tide@>=1.2 <2"},
	"clawhub clawhub:tide@beta":         {"tide@beta"},
	"clawhub clawhub:users:k1/tide":     {"clawhub:users:k1/tide", "https://clawhub.ai/users:k1/skills/tide"},

	"site https://example.com/docs":                                 {"https://example.com/docs/", "example.com/docs"},
	"site https://example.com/x?author=a&design=b":                  {"example.com/x?author=a&design=b"},
	"site https://example.com/a.zip":                                {"example.com/a.zip"},
	"site http://localhost:8080/SKILL.md":                           {"http://localhost:8080/SKILL.md"},
	"site https://example.com/a.json?v=2 secret":                    {"https://example.com/a.json?access_token=hunter2&v=2", "https://me:hunter2@example.com/a.json?v=2"},
	"site https://lobehub.com/skills/ana-tide":                      {"lobehub.com/skills/ana-tide"},
	"site https://modelscope.cn/skills/@ana/tide":                   {"https://modelscope.cn/skills/@ana/tide"},
	"site https://github.com/ana/kit/releases/download/v1/tide.zip": {"https://github.com/ana/kit/releases/download/v1/tide.zip"},
}

var parser = Parser{WorkDir: "/desk", HomeDir: "/home/me"}

func TestEveryForm(t *testing.T) {
	for want, spellings := range forms {
		for _, typed := range spellings {
			if a, err := parser.Parse(typed); err != nil || describe(a) != want {
				t.Errorf("%s\n got %s, %v\nwant %s", typed, describe(a), err, want)
			}
		}
	}
	if a, _ := parser.Parse(`C:\skills\tide`); a.Kind != Local {
		t.Errorf("a Windows path is read as %s", describe(a))
	}
}

func TestWhatIsNoAddress(t *testing.T) {
	for _, typed := range []string{
		"", "ana/", "https://github.com/ana", "ana/kit//../x", "ana/kit//%2e%2e/x", "ftp://me:hunter2@host/x", "https://me:hunter2@", "file://host/x",
		"https://me:hunter2@host:port/x", "https://me:hun/ter2@host/x.git", "me:hunter2@github.com/ana", "git@host:-oProxyCommand=x", "ana/kit\x1b[2J", "clawhub:a/b/c", "clawhub:", "https://clawhub.ai",
		"https://clawhub.ai/ana/plugins/x", "https://clawhub.ai/plugins/x", "https://clawhub.ai/user/x", "https://clawhub.ai/u/x", "https://clawhub.ai/p/x",
		"https://clawhub.ai/orgs/x", "https://skills.sh/ana", "https://skillsmp.com/search", "two words", "@ana", "host.example/:@.git",
		"ext::sh -c id", "ext::id", "fd::3", "-oProxyCommand:a/kit", "-oa@host:kit", "git@-oa:kit", "ssh://-oProxyCommand=id/kit", "ssh://-oa@host/kit", "me:hun/ter2@host/x.git",
	} {
		a, err := parser.Parse(typed)
		if !fault.Is(err, fault.Invalid) || strings.Contains(err.Error(), "ter2") {
			t.Errorf("%q: got %s, %v", typed, describe(a), err)
		}
	}
}

func TestBareNames(t *testing.T) {
	for typed, want := range map[string]bool{"tide": true, "tide@^1": true, "next.js": true, ".": false, "~": false, "a/b": false, "a.zip": false, "clawhub:tide": false, "git@host:kit": false} {
		if IsBareName(typed) != want {
			t.Errorf("%s: want %v", typed, want)
		}
	}
}

func TestTagRanges(t *testing.T) {
	for typed, want := range map[string]bool{
		"ana/kit#^1.2": true, "ana/kit@~1": true, "ana/kit#>=1 <3@tide": true, "git@host:kit.git//a#1.*": true, "ana/kit#1 || 2": true,
		"ana/kit": false, "ana/kit#v1": false, "ana/kit#v1.2.0": false, "ana/kit#1.x": false, "ana/kit@x": false, "ana/kit#a=b": false, "clawhub:ana/tide@^1": false,
	} {
		if a, err := parser.Parse(typed); err != nil || a.IsTagRange() != want {
			t.Errorf("%s: want %v (%v)", typed, want, err)
		}
	}
}

func TestStoredFormParsesBackToItself(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	oneOf := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	text := func(most int, separator string, pieces ...string) string {
		parts := make([]string, random.IntN(most+1))
		for i := range parts {
			parts[i] = oneOf(pieces...) + oneOf(pieces...)
		}
		return strings.Join(parts, separator)
	}
	for range 5000 {
		odd := []string{"a", "tree", "releases/download/x", ".git", "@", "#", "%", "%40", "?", " ", ":", "技能", "\u200b", "-", ".zip", "+", `\`}
		var a Address
		switch random.IntN(3) {
		case 0:
			a = Address{Kind: Git, Path: text(3, "/", odd...), Version: text(2, "/", "v1", "@", "#", "%41", "%", "分支", ".", "readme")}
			a.Location = oneOf("github.com/ana/kit", "github.com/A.b/tide.skill", "git@host:a/kit.git", "work:a/kit", "ssh://me@host:22/kit", "https://host/a/kit.git", "http://host:1/kit", "file:///srv/a%20b")
		case 1:
			a = Address{Kind: ClawHub, Location: oneOf("tide", "a.b/tide", "users:k1/tide-2"), Version: oneOf("", "1.2.3-rc.1+b", "^1.2", ">=1 <2 || 3.x", "beta")}
		default:
			a = Address{Kind: Site, Location: oneOf("https://host", "http://host:1/a%20b/x.zip", "https://host/x?v=1"), Name: text(1, "", odd...)}
		}
		if back, err := parser.Parse(a.String()); err != nil || back != a {
			t.Fatalf("%s\n was %#v\n got %#v, %v", a, a, back, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, spellings := range forms {
		for _, typed := range spellings {
			f.Add(typed)
		}
	}
	f.Fuzz(func(t *testing.T, typed string) {
		a, err := parser.Parse(typed)
		if _, local := a.LocalPath(); err != nil || local {
			return
		}
		if strings.Contains("/"+a.Path+"/", "/../") {
			t.Fatalf("the path %q leaves the repository", a.Path)
		}
		back, err := parser.Parse(a.String())
		if got, want := fmt.Sprint(back.Kind, back.String(), back.Secret, err), fmt.Sprint(a.Kind, a.String(), nil, nil); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	})
}

func TestAnUnescapedPasswordIsNamedAsTheCause(t *testing.T) {
	for _, password := range []string{"s3c#ret", "s3c/ret", "s3c?ret", "s3c%ret"} {
		_, err := Parser{}.Parse("https://me:" + password + "@example.com/ana/kit.git")
		if err == nil || !strings.Contains(err.Error(), "must be escaped") || strings.Contains(err.Error(), "s3c") {
			t.Errorf("%s: %v", password, err)
		}
	}
}

func TestANameSetAgreesWithSameName(t *testing.T) {
	spellings := []string{"pdf", "PDF", "React: Best_Practices", "react-best-practices", "reactbestpractices", "日本語", "中文", "café", "caf", "a.b", "ab", "a-b"}
	for _, held := range spellings {
		set := NameSet{}
		set.Add(held)
		for _, asked := range spellings {
			if got, want := set.Has(asked), SameName(held, asked); got != want {
				t.Errorf("a set with %q has %q: %v, want %v", held, asked, got, want)
			}
		}
	}
}
