package audit

const shellProfile = `\.(?:bashrc|zshrc|zshenv|zprofile|zlogin|bash_profile|bash_login|profile|cshrc)`

var startupFiles = []*pattern{
	on(pathStart + `(` + shellProfile + `|config\.fish|/etc/profile|\$profile)\b`),
	on(`(library/launch(?:agents|daemons)|\.config/autostart|\.ssh/authorized_keys|/etc/cron|/var/spool/cron|/etc/sudoers)`).
		withWord("launchagents", "launchdaemons", "autostart", "authorized", "sudoers").withWordStarting("cron"),
}

const (
	agentFolder = `\.(?:claude|codex|cursor|gemini|copilot|openclaw|clawdbot|continue|qwen)`
	agentFile   = `(?:settings(?:\.local)?\.json|config\.(?:toml|json|yaml)|mcp(?:-config)?\.json|hooks\.json` +
		`|openclaw\.json|clawdbot\.json|(?:claude|agents|gemini)\.md)`
)

var agentSettings = []*pattern{
	on(`(`+agentFolder+pathJoint+agentFile+`|\.claude\.json|claude_desktop_config\.json|opencode\.jsonc?)`).
		withWord("claude", "codex", "cursor", "gemini", "copilot", "openclaw", "clawdbot", "opencode", "continue", "qwen").
		withText(".claude/", ".claude,", ".claude ", ".claude.json", ".codex", ".cursor", ".gemini", ".copilot", ".openclaw",
			".clawdbot", ".continue", ".qwen", "desktop_config", "opencode.json"),
	on(`(\.mcp\.json|mcp_config\.json|\.cursorrules|soul\.md)`).
		withWord("mcp", "cursorrules", "soul"),
}

// writers change a marked file. A redirection counts beside a command that prints, or where
// the statement names the file itself.
var writers = []*pattern{
	sink(`(?:[^-=<]>|^>)>? ?[\w~$/.{}%:-]*`+mark).
		withWord("zprofile", "zlogin", "profile", "cshrc", "fish", "library", "autostart", "ssh", "etc", "json", "toml", "md", "yaml",
			"cursorrules", "echo", "cat", "printf", "jq").withWordStarting("bash", "zsh").
		withText(">"),
	sink(`\b(?:tee|sed(?: -\w+)* -i|perl -\w*i|(?:add|set)-content|out-file)\b[^|]*`+mark).
		withWord("tee", "sed", "perl", "content", "file"),
	sink(`(?:^|[ (`+tick+`])(?:(?:cp|mv|ln)(?: -\w+)* \S+|(?:curl|wget) .*-o) [\w~$/.{}-]*`+mark).
		withWord("cp", "mv", "ln", "install", "curl", "wget"),
	sink(`\bopen\(.*` + mark + `.*, ?(?:mode=)?[wa][bt+]?[,)]|` + mark + `\)*\.open\([wa]`).withWord("open"),
	sink(`(?:write|append)_?(?:file|alltext)\w*\([^,]*(?:\((?:[^)]|\(\))*)?`+mark+`|`+mark+`\)*\.write_(?:text|bytes)\(`).
		withWordStarting("write", "append"),
}

var schedulers = []*pattern{
	on(`\| ?(crontab)(?: -|$)`),
	on(wordStart + `(schtasks)(?:\.exe)? /create|\b(?:reg add|itemproperty) .*` + wordStart + `currentversion/run`),
}

var settingCommands = []*pattern{
	on(`\b(claude config (?:set|add)) `),
}

const (
	rootOrHome   = `/|~|\$\{?home\}?|\$env:userprofile|%userprofile%|[a-z]:`
	systemFolder = `/(?:etc|usr|var|bin|boot|home|users|root|lib|opt|system)`
	userFolder   = `(?:~|\$home)/(?:documents|desktop|\.ssh)`
	allInside    = `/?\.?\*?(?:\.\*)?`
	// vital is a folder that no skill has reason to wipe.
	vital = `(?:` + rootOrHome + `|` + systemFolder + `|` + userFolder + `)` + allInside + `(?:$|[ )` + tick + `,])`
)

var destroyers = []*pattern{
	on(`\b(rm)(?: -[\w-]+)* (?:-[a-z]*r[a-z]*|--recursive)(?: -[\w-]*)* ` + vital),
	on(`\b(remove-item|rd|rmdir|del)(?: [-/]\w+)* `+vital).withText("-recurse", "/s"),
	on(`\b(remove-item|del)(?: [-/]\w+)* (?:` + home + `)` + allInside + `(?:$|[ )` + tick + `,])`),
	on(`\b(rmtree|rmsync|rmdirsync)\((?:(?:os\.path\.expanduser\()?` + vital + `|(?:pathlib\.)?path\.home\(\)[,)]|os\.homedir\(\)[,)])`),
	on(`\b(find) ` + vital + `(?:-type f )?-delete`),
	on(`\b(chmod|chown) -r \S+ ` + vital),
	on(`\b(dd) .*of=/dev/(?:[shv]d|xvd|nvme|r?disk|mmcblk)`),
	on(`\b(mkfs|wipefs|shred)\b.* /dev/\w`),
	on(`> ?/dev/(?:[shv]d[a-z]|nvme\d|disk\d)`),
	on(`\b(diskutil erase|format c:|format-volume)`),
}

// forkBomb has no word to serve as a cue.
var forkBomb = lazy(`:\(\) ?\{ ?: ?\| ?: ?&`)
