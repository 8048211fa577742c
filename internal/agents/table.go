package agents

// row describes one agent. In a path, ~ is the user's home, CFG their
// configuration folder, . the project, $NAME a variable, and HOME the row's home.
type row struct {
	id string
	// home is the agent's own folder: the first of these that exists, else the first.
	home []string
	// variable, when set, replaces home.
	variable string
	// userHome is a variable that, when set, replaces ~ for this agent.
	userHome string
	// project and user are the skills folders; an empty user means there is none.
	project, user string
	// signs show that the agent is on this machine, besides its home.
	signs []string
	// dependency must also be named in the project's package.json.
	dependency string
	// copies says where the agent does not follow links.
	copies scopes
}

type scopes struct{ project, user bool }

const (
	sharedProject = ".agents/skills"
	sharedUser    = "~/.agents/skills"
)

// shared is an agent that reads the cross-agent folder.
func shared(id string, home ...string) row {
	return row{id: id, home: home, project: sharedProject, user: sharedUser}
}

// own is an agent with the same folder in a project and in the user's home.
func own(id, folder string) row { return split(id, folder, "~/"+folder) }

// split is an agent whose two folders differ.
func split(id, project, home string) row {
	return row{id: id, home: []string{home}, project: project + "/skills", user: "HOME/skills"}
}

func (r row) env(variable string) row   { r.variable = variable; return r }
func (r row) under(variable string) row { r.userHome = variable; return r }
func (r row) also(signs ...string) row  { r.signs = signs; return r }
func (r row) at(user string) row        { r.user = user; return r }
func (r row) copying(in scopes) row     { r.copies = in; return r }

func table() []row {
	return []row{
		own("adal", ".adal"),
		own("aider-desk", ".aider-desk"),
		shared("amp", "CFG/amp"),
		shared("antigravity", "~/.gemini/antigravity").at("~/.gemini/config/skills"),
		shared("antigravity-cli", "~/.gemini/antigravity-cli").at("~/.gemini/config/skills"),
		split("astrbot", "data", "~/.astrbot").at("HOME/data/skills").also("./data/skills"),
		own("augment", ".augment"),
		own("autohand-code", ".autohand").env("AUTOHAND_HOME"),
		own("bob", ".bob"),
		own("claude-code", ".claude").env("CLAUDE_CONFIG_DIR"),
		shared("cline", "~/.cline"),
		own("codearts-agent", ".codeartsdoer"),
		own("codebuddy", ".codebuddy").also("./.codebuddy"),
		own("codemaker", ".codemaker"),
		own("codestudio", ".codestudio"),
		shared("codex", "~/.codex").env("CODEX_HOME").also("/etc/codex"),
		own("command-code", ".commandcode"),
		own("continue", ".continue").also("./.continue"),
		split("cortex", ".cortex", "~/.snowflake/cortex"),
		split("crush", ".crush", "~/.config/crush"),
		shared("cursor", "~/.cursor").copying(scopes{project: true, user: true}),
		shared("deepagents", "~/.deepagents"),
		split("devin", ".devin", "CFG/devin"),
		shared("dexto", "~/.dexto"),
		shared("droid", "~/.factory"),
		{id: "eve", project: "agent/skills", signs: []string{"./agent"}, dependency: "eve"},
		shared("firebender", "~/.firebender"),
		own("forgecode", ".forge"),
		shared("fx", "~/.fx"),
		shared("gemini-cli", "~/.gemini").under("GEMINI_CLI_HOME"),
		shared("github-copilot", "~/.copilot").env("COPILOT_HOME"),
		split("goose", ".goose", "CFG/goose"),
		own("grok", ".grok").env("GROK_HOME"),
		own("hermes-agent", ".hermes").env("HERMES_HOME"),
		own("iflow-cli", ".iflow"),
		own("inference-sh", ".inferencesh"),
		own("jazz", ".jazz").also("./.jazz"),
		own("junie", ".junie"),
		shared("kilo", "~/.kilo", "~/.kilocode"),
		split("kimchi", ".kimchi", "~/.config/kimchi").at("HOME/harness/skills"),
		shared("kimi-code-cli", "~/.kimi-code", "~/.kimi"),
		own("kiro-cli", ".kiro"),
		own("kode", ".kode"),
		own("lingma", ".lingma"),
		shared("loaf", "~/.loaf"),
		own("mcpjam", ".mcpjam"),
		own("minimax-code", ".minimax").also("/Applications/MiniMax Code.app"),
		own("mistral-vibe", ".vibe").env("VIBE_HOME"),
		own("moxby", ".moxby"),
		own("mux", ".mux"),
		own("neovate", ".neovate"),
		own("ona", ".ona"),
		{
			id: "openclaw", home: []string{"~/.openclaw", "~/.clawdbot", "~/.moltbot"}, variable: "OPENCLAW_STATE_DIR",
			project: "skills", user: "HOME/skills", copies: scopes{project: true},
		},
		shared("opencode", "CFG/opencode"),
		own("openhands", ".openhands"),
		shared("pi", "~/.pi/agent"),
		own("pochi", ".pochi"),
		own("posit-assistant", ".posit/assistant").also("~/.positai"),
		shared("promptscript").at("").also("./.promptscript", "./promptscript.yaml"),
		own("qoder", ".qoder"),
		split("qoder-cn", ".qoder", "~/.qoder-cn"),
		own("qwen-code", ".qwen"),
		{id: QwenPaw}, // its folder depends on its release
		own("reasonix", ".reasonix"),
		shared("replit").also("./.replit"),
		own("roo", ".roo"),
		own("rovodev", ".rovodev"),
		shared("sarvam-code", "~/.sarvam").env("SARVAM_HOME"),
		split("tabnine-cli", ".tabnine/agent", "~/.tabnine").at("HOME/agent/skills"),
		own("terramind", ".terramind"),
		own("tinycloud", ".tinycloud"),
		own("trae", ".trae"),
		split("trae-cn", ".trae", "~/.trae-cn"),
		shared(Universal),
		shared("warp", "~/.warp"),
		split("windsurf", ".windsurf", "~/.codeium/windsurf"),
		own("zcode", ".zcode").also("/Applications/ZCode.app"),
		shared("zed", "CFG/zed", "$APPDATA/Zed", "$FLATPAK_XDG_CONFIG_HOME/zed"),
		own("zencoder", ".zencoder"),
		own("zenflow", ".zencoder"),
	}
}
