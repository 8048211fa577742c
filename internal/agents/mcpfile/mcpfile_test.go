package mcpfile

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/pkg/mcpclient"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func server(entry string) mcpclient.Config { return mcpclient.ParseConfig([]byte(entry)) }

func fileOf(agent Agent) string {
	return agent.UserFile(Machine{Home: must(filepath.Abs("home")), Getenv: func(string) string { return "" }})
}

func put(agent Agent, text, key string, c mcpclient.Config) string {
	document := must(agent.Parse(fileOf(agent), []byte(text)))
	must(document.Put(key, must(agent.Export(c))))
	return string(document.Bytes())
}

func TestEachAgentGetsItsOwnFormat(t *testing.T) {
	local := server(`{"command":"tide","args":["-m"],"env":{"KEY":"${KEY}"}}`)
	remote := server(`{"url":"https://t.example/mcp","headers":{"Authorization":"Bearer ${T}"}}`)
	const claude = `{"command":"tide","args":["-m"],"env":{"KEY":"${KEY}"}} {"type":"http","url":"https://t.example/mcp","headers":{"Authorization":"Bearer ${T}"}}`
	for id, want := range map[string]string{
		"claude-code": claude, "github-copilot": claude, "gemini-cli": claude,
		"cursor":   `{"command":"tide","args":["-m"],"env":{"KEY":"${env:KEY}"}} {"url":"https://t.example/mcp","headers":{"Authorization":"Bearer ${env:T}"}}`,
		"windsurf": `{"command":"tide","args":["-m"],"env":{"KEY":"${env:KEY}"}} {"serverUrl":"https://t.example/mcp","headers":{"Authorization":"Bearer ${env:T}"}}`,
		"vscode":   `{"type":"stdio","command":"tide","args":["-m"],"env":{"KEY":"${env:KEY}"}} {"type":"http","url":"https://t.example/mcp","headers":{"Authorization":"Bearer ${env:T}"}}`,
		"opencode": `{"type":"local","command":["tide","-m"],"environment":{"KEY":"{env:KEY}"}} {"type":"remote","url":"https://t.example/mcp","headers":{"Authorization":"Bearer {env:T}"}}`,
		"codex":    `{"args":["-m"],"command":"tide","env_vars":["KEY"]} {"bearer_token_env_var":"T","url":"https://t.example/mcp"}`,
	} {
		agent := must(Find(id))
		document := must(agent.Parse(fileOf(agent), []byte(put(agent, put(agent, "", "l", local), "r", remote))))
		if got := fmt.Sprintf("%s %s", must(json.Marshal(document.entries["l"])), must(json.Marshal(document.entries["r"]))); got != want {
			t.Errorf("%s:\n got %s\nwant %s", id, got, want)
		}
		for key, original := range map[string]mcpclient.Config{"l": local, "r": remote} {
			if back, _ := document.Server(key, ""); !back.SameServer(original) {
				t.Errorf("%s reads %s back as %+v", id, key, back)
			}
		}
	}
}

func TestWhatAnAgentCannotExpressIsRefused(t *testing.T) {
	for _, test := range [][3]string{
		{"claude-desktop", `{"command":"x","env":{"A":"${A}"}}`, "variable A"},
		{"claude-desktop", `{"url":"https://t.example"}`, "no remote servers"},
		{"codex", `{"command":"x","env":{"A":"${B}"}}`, "variable B"},
		{"codex", `{"command":"x","args":["${C}"]}`, "variable C"},
		{"codex", `{"url":"https://t.example","transport":"sse"}`, "SSE"},
	} {
		if _, err := must(Find(test[0])).Export(server(test[1])); err == nil || !strings.Contains(err.Error(), test[2]) {
			t.Errorf("%v: %v", test, err)
		}
	}
}

func TestOnlyTheEntryChanges(t *testing.T) {
	tide := server(`{"command":"new","args":["a","b"],"env":{"A":"1"}}`)
	for name, test := range map[string]struct{ agent, before, after string }{
		"tabs, a trailing comma and comments": {"cursor",
			"// mine\n{\n\t\"mcpServers\": {\n\t\t\"old\": {\"command\": \"x\"}, // keep\n\t},\n\t\"n\": 1.50\n}",
			"// mine\n{\n\t\"mcpServers\": {\n\t\t\"old\": {\"command\": \"x\"}, // keep\n\t\t\"tide\": {\n\t\t\t\"command\": \"new\",\n\t\t\t\"args\": [\"a\", \"b\"],\n\t\t\t\"env\": {\n\t\t\t\t\"A\": \"1\"\n\t\t\t}\n\t\t},\n\t},\n\t\"n\": 1.50\n}"},
		"an update, with a BOM and CRLF": {"cursor",
			"\ufeff{\"mcpServers\": {\"tide\": {\r\n  \"command\": \"old\", // why\r\n  \"cwd\": \"/\",\r\n  \"args\": [], \"env\": {/* a */ \"A\": \"0\", \"B\": \"0\"}, \"timeout\": 5\r\n}}}\r\n",
			"\ufeff{\"mcpServers\": {\"tide\": {\r\n  \"command\": \"new\", // why\r\n  \"args\": [\"a\", \"b\"], \"env\": {/* a */ \"A\": \"1\"}, \"timeout\": 5\r\n}}}\r\n"},
		"a new table": {"codex",
			"model = 'o' # mine\nnote = '''\n[mcp_servers.tide]\n'''",
			"model = 'o' # mine\nnote = '''\n[mcp_servers.tide]\n'''\n\n[mcp_servers.tide]\ncommand = \"new\"\nargs = [\"a\", \"b\"]\nenv = { A = \"1\" }\n"},
		"an update of a table": {"codex",
			"[mcp_servers.\"tide\"] # t\ncommand = 'old' # why\ncwd = '/'\ntool_timeout_sec = 5\n\n[mcp_servers.tide.env]\nB = '0' # b\n\n# next\n[other]\nx = 1\n",
			"[mcp_servers.\"tide\"] # t\ncommand = \"new\" # why\ntool_timeout_sec = 5\nargs = [\"a\", \"b\"]\n\n[mcp_servers.tide.env]\n# b\nA = \"1\"\n\n# next\n[other]\nx = 1\n"},
		"comments inside a JSON value": {"cursor",
			"{\"mcpServers\": {\"tide\": {\n  \"command\": \"new\",\n  \"args\": [\n    \"a\", // first\n    // \"--debug\"\n  ],\n  \"headers\": {\"X\": \"y\" /* gone */},\n  \"env\": {\"A\": \"1\"}\n}}}",
			"{\"mcpServers\": {\"tide\": {\n  \"command\": \"new\",\n  // first\n    // \"--debug\"\n  \"args\": [\"a\", \"b\"],\n  /* gone */\n  \"env\": {\"A\": \"1\"}\n}}}"},
		"comments inside a TOML value": {"codex",
			"[mcp_servers.tide]\ncommand = 'new'\nargs = [ # flags\n  '#a', # first\n  # '--debug',\n]\nenv_vars = [\n  'X', # gone\n]\nenv.A = '0' # why\n",
			"[mcp_servers.tide]\ncommand = 'new'\n# flags\n# first\n# '--debug',\nargs = [\"a\", \"b\"]\n# gone\nenv.A = \"1\" # why\n"},
		"dotted keys": {"codex",
			"[mcp_servers]\ntide.command = 'old'\nother.command = 'x'\n",
			"[mcp_servers]\ntide.command = \"new\"\ntide.args = [\"a\", \"b\"]\ntide.env = { A = \"1\" }\nother.command = 'x'\n"},
	} {
		if diff := cmp.Diff(test.after, put(must(Find(test.agent)), test.before, "tide", tide)); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestUnparsableFilesAreRefused(t *testing.T) {
	for _, test := range [][3]string{
		{"cursor", "{\n\"a\": sk-secret}", "mcp.json:2: not valid JSON"},
		{"cursor", "[]", "JSON object"},
		{"cursor", `{"mcpServers": []}`, "not an object"},
		{"cursor", "{\"caf\xe9\": 1}", "not UTF-8"},
		{"codex", "a = 1\nb =\n", "config.toml:2: not valid TOML"},
		{"codex", "mcp_servers = 3", "not a table"},
	} {
		agent := must(Find(test[0]))
		if _, err := agent.Parse(fileOf(agent), []byte(test[1])); err == nil || !strings.Contains(err.Error(), test[2]) || strings.Contains(err.Error(), "sk-") {
			t.Errorf("%q: %v", test[1], err)
		}
	}
	codex, inline := must(Find("codex")), "[mcp_servers]\ntide = { command = 'old' }\n"
	document := must(codex.Parse("config.toml", []byte(inline)))
	if _, err := document.Put("tide", must(codex.Export(server(`{"command":"new"}`)))); !fault.Is(err, fault.Invalid) || string(document.Bytes()) != inline {
		t.Errorf("an inline table: %v\n%s", err, document.Bytes())
	}
}

func TestRandomEditsKeepEveryCommentAndServer(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	word := func() string {
		return []string{"a", "b.c", `q"uo'te`, `C:\dir`, "报表", "x\ny", "# //", "\x7f\x01", "]", "<&>"}[random.IntN(10)]
	}
	for _, agent := range All() {
		text := fmt.Sprintf("{ /*c0*/ %q: { //c1\n \"a\": { //c2\n\"command\": \"x\" /*c3*/, //c4\n\"args\": [ //c6\n] //c5\n} } }", agent.section)
		if agent.ID == "codex" {
			text = "#c0\n[mcp_servers.a] #c1\ncommand = 'x' #c2\nargs = [ #c6\n]\n#c3\n[mcp_servers.a.env] #c4\nA = 'b' #c5"
		}
		want := map[string]mcpclient.Config{}
		for range 150 {
			c := mcpclient.Config{Transport: mcpclient.Stdio, Command: word(), Args: []string{word(), word()}[:random.IntN(3)], Env: map[string]string{word(): word()}}
			if random.IntN(3) == 0 && agent.ID != "claude-desktop" {
				c = mcpclient.Config{Transport: mcpclient.StreamableHTTP, URL: "https://t.example/" + word()}
			}
			key := word()
			want[key], text = c, put(agent, text, key, c)
			document := must(agent.Parse(fileOf(agent), []byte(text)))
			for key, c := range want {
				if got, _ := document.Server(key, ""); !got.SameServer(c) || must(document.Put(key, must(agent.Export(c)))) != "skip" {
					t.Fatalf("%s: %q is %+v, want %+v in\n%s", agent.ID, key, got, c, text)
				}
			}
			for n := range 7 {
				if !strings.Contains(text, fmt.Sprint("c", n)) {
					t.Fatalf("%s lost comment %d:\n%s", agent.ID, n, text)
				}
			}
		}
	}
}
