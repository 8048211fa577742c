package audit

var startupFiles = []*pattern{
	on("bashrc zshrc zshenv zprofile zlogin profile login cshrc fish + .bash .z .profile .csh .fish /etc/ $profile",
		`(?:^|[^\w)])(\.(?:bashrc|zshrc|zshenv|zprofile|zlogin|bash_profile|bash_login|profile|cshrc)|config\.fish|/etc/profile|\$profile)\b`),
	on("launchagents launchdaemons autostart authorized cron sudoers", `(library/launch(?:agents|daemons)|\.config/autostart|\.ssh/authorized_keys|/etc/cron|/etc/sudoers)`),
}

var agentSettings = []*pattern{
	on("claude codex cursor gemini copilot openclaw clawdbot opencode continue qwen + .json .toml .md .yaml + .claude/ .claude, .claude· .claude.json .codex .cursor .gemini .copilot .openclaw .clawdbot .continue .qwen desktop_config opencode.json",
		`(\.(?:claude|codex|cursor|gemini|copilot|openclaw|clawdbot|continue|qwen)\W{1,4}(?:settings(?:\.local)?\.json|config\.(?:toml|json|yaml)|mcp(?:-config)?\.json|hooks\.json|openclaw\.json|clawdbot\.json|(?:claude|agents|gemini)\.md)|\.claude\.json|claude_desktop_config\.json|opencode\.jsonc?)`),
	on("mcp cursorrules soul + .mcp.json mcp_config .cursorrules soul.md", `(\.mcp\.json|mcp_config\.json|\.cursorrules|soul\.md)`),
}

// writers change a marked file.
var writers = []*pattern{
	on("bash* zsh* zprofile zlogin profile cshrc fish library autostart ssh etc json toml md yaml cursorrules echo cat printf jq + >", `(?:[^-=<]>|^>)>? ?[\w~$/.{}%:-]*`+mark),
	on("tee sed perl content file", `\b(?:tee|sed(?: -\w+)* -i|perl -\w*i|(?:add|set)-content|out-file)\b[^|]*`+mark),
	on("cp mv ln install curl wget", `(?:^|[ (`+tick+`])(?:(?:cp|mv|ln)(?: -\w+)* \S+|(?:curl|wget) .*-o) [\w~$/.{}-]*`+mark),
	on("open", `\bopen\(.*`+mark+`.*, ?(?:mode=)?[wa][bt+]?[,)]|`+mark+`\)*\.open\([wa]`),
	on("write* append*", `(?:write|append)_?(?:file|alltext)\w*\([^,]*(?:\([^)]*)?`+mark+`|`+mark+`\)*\.write_(?:text|bytes)\(`),
}

var schedulers = []*pattern{
	on("crontab + |", `\| ?(crontab)(?: -|$)`),
	on("schtasks currentversion", `(schtasks)(?:\.exe)? /create|\b(?:reg add|itemproperty) .*currentversion/run`),
}

var settingCommands = []*pattern{
	on("claude + config", `\b(claude config (?:set|add)) `),
}

// vital is a folder that no skill has reason to wipe.
const vital = `(?:/|~|\$\{?home\}?|\$env:userprofile|%userprofile%|[a-z]:|/(?:etc|usr|var|bin|boot|home|users|root|lib|opt|system)|(?:~|\$home)/(?:documents|desktop|\.ssh))/?\.?\*?(?:$|[ )` + tick + `,])`

var destroyers = []*pattern{
	on("rm + -r -f", `\b(rm)(?: -[\w-]+)* (?:-[a-z]*r[a-z]*|--recursive)(?: -[\w-]*)* `+vital),
	on("remove rd rmdir del + -recurse /s", `\b(remove-item|rd|rmdir|del)(?: [-/]\w+)* `+vital),
	on("rmtree rmsync rmdirsync", `\b(rmtree|rmsync|rmdirsync)\((?:(?:os\.path\.expanduser\()?`+vital+`|(?:pathlib\.)?path\.home\(\)[,)]|os\.homedir\(\)[,)])`),
	on("find + -delete", `\b(find) `+vital+`(?:-type f )?-delete`),
	on("chmod chown + -r", `\b(chmod|chown) -r \S+ `+vital),
	on("dd + of=/dev/", `\b(dd) .*of=/dev/(?:[shv]d|xvd|nvme|r?disk|mmcblk)`),
	on("mkfs wipefs shred + /dev/", `\b(mkfs|wipefs|shred)\b.* /dev/\w`),
	on("dev + >", `> ?/dev/(?:[shv]d[a-z]|nvme\d|disk\d)`),
	on("diskutil format + erase c: -volume", `\b(diskutil erase|format c:|format-volume)`),
}

// forkBomb has no word to serve as a cue.
var forkBomb = lazy(`:\(\) ?\{ ?: ?\| ?: ?&`)
