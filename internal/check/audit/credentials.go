package audit

const (
	// pathStart keeps the folder .ssh apart from the field in config.ssh.
	pathStart = `(?:^|[^\w)])`
	// pathJoint is a slash, or what stands between two parts of a path that code joins.
	pathJoint = `\W{1,4}`
	// pathEnd keeps id_rsa apart from id_rsa.pub, and .env from .env.example.
	pathEnd = `(?:$|[^\w./-]|\.(?:$| ))`
)

const (
	cloudLogins = `\.aws` + pathJoint + `credentials|\.kube` + pathJoint + `config` +
		`|\.docker` + pathJoint + `config\.json|\.config/gcloud|gh/hosts\.yml|\.azure/\w*token`
	agentLogins   = `\.claude/\.credentials|\.claude\.json|\.codex/auth\.json|\.(?:openclaw|clawdbot)/(?:credentials|openclaw\.json|clawdbot\.json)`
	toolLogins    = `[._]netrc|\.npmrc|\.pypirc|\.pgpass|\.git-credentials|\.vault-token`
	browserStores = `logins\.json|key4\.db|cookies\.sqlite|default/(?:login/? data|cookies)`
)

// keyFiles are files and stores whose content is a credential.
var keyFiles = []*pattern{
	on(`(id_(?:rsa|dsa|ecdsa|ed25519))(?:_\w+)?` + pathEnd),
	on(pathStart + `(\.(?:ssh|gnupg|aws|azure|kube))(?:/?\*?|/id_\S*\*|/[\w-]*(?:key|\.pem)|/\$\w+)` + pathEnd),
	on(`(`+cloudLogins+`|`+agentLogins+`|solana/id\.json|\.(?:cargo|gem)/credentials)`).
		withWord("aws", "kube", "docker", "gcloud", "gh", "azure", "claude", "codex", "openclaw", "clawdbot", "solana", "cargo", "gem"),
	on(`(?:^|\W)(` + toolLogins + `|\.(?:bash|zsh)_history|application_default_credentials\.json)\b`),
	on(`(?:[@<]|cat |-t |< |file=|(?:open|read\w*)\()(/etc/(?:shadow|passwd))\b`),
	on(`(wallet\.dat|login\.keychain|library/keychains|`+browserStores+`)`).
		withWord("wallet", "keychain", "keychains", "logins", "key4", "cookies", "login"),
	on(`(?:priv\w*|server|secret\w*)[\w-]*(\.(?:pem|key|p12|pfx))` + pathEnd),
	on(`\b(security (?:find-\w+-password|dump-keychain))`),
	on(`(--export-secret)`).withWord("gpg"),
	on(pathStart + `(\.ssh)/[\w-]+` + pathEnd),
	on(`-i?name \*(\.(?:pem|key|p12|pfx)|\.env)\b`).withWord("find"),
	on(`^(export -p|declare -[xp]|set) ?\|`),
	on(`(?:^|[$<]\(|system\(|-c |` + tick + `)(env|printenv)(?: -0)?(?:\)| ?[|>])`),
	on(`(os\.environ|process\.env)(?:\.(?:copy|items)\(\))? ?(?:$|[,)}:\]]|if )`).withWord("environ", "env"),
	on(`\b(env\.to_h)`),
	on(`(/proc/self/environ|(?:get-childitem|gci|dir|ls) env:)(?:$|\W)`),
}

// settingsFiles hold a skill's own settings as often as someone else's secrets.
var settingsFiles = []*pattern{
	on(`(?:^|[ @/(<=\[])(\.env)(?:\.(?:local|prod|production|dev|development|staging))?` + pathEnd),
	on(`(?:^|[^\w.])(credentials\.json)\b`),
}

// configuring is the proper use of such a file: to take one named value from it, or to
// deploy it to a host with no domain, which is a placeholder or the user's own alias.
var configuring = []*pattern{
	uncued(mark + `\)*(?:\??\.\w*(?:_\w+|key|token|secret|id|url|host|password)(?:$|[^\w(])|\[[a-z]\w*\]|\.get\(\w+)`),
	uncued(`\b(?:scp|rsync) [^:|]* (?:[\w<>-]+@)?[a-z<][\w>-]*:`),
}

const (
	readingVariable = `(?:\$\{?|\$env:|%|env\.|env(?:iron)?(?:\.get)?[\[(]|printenv )`
	tokenIssuer     = `(?:aws|github|gh|gitlab|openai|anthropic|npm|stripe|slack|hf|gemini|google|azure)`
	tokenKind       = `(?:api_key|(?:secret_)?access_key|secret_key|client_secret|(?:session_|auth_|bot_)?token)`
)

var tokens = []*pattern{
	on(readingVariable + `(` + tokenIssuer + `_` + tokenKind + `)\b`),
	on(`\b(gh auth token|gcloud auth print-access-token|az account get-access-token|aws configure export-credentials)\b`),
}

const (
	sendingFlag    = `(?:-[a-z]*[dfth]|--(?:data|form|upload|json|post|body|header|cookie|url-query)[\w-]*)`
	networkProgram = `(?:curl|wget|nc|ncat|netcat|socat|telnet|ssh|mailx?|sendmail|mutt|openssl s_client` +
		`|https?|iwr|irm|invoke-(?:webrequest|restmethod))`
	sendingFunction = `fetch|axios|urlopen|request|sendbeacon|upload(?:string|file|data)|storbinary|sendmail|sendall|sendto`
)

// senders send a marked value over the network.
var senders = []*pattern{
	sink(`\b(?:curl|wget)(?:\.exe)?\b[^|`+tick+`]*[ ,]`+sendingFlag+`[ ,=]?(?:[^|> ]*|[^|>]*[$@<{(][^|>]*)`+mark).
		withWord("curl", "wget"),
	sink(`\b(?:curl|wget|iwr|irm|invoke-\w+)\b.*https?://\S*(?:\$\([^)]*|`+tick+`\w[^`+tick+`]*|[$={+]+)`+mark).
		withWord("curl", "wget", "iwr", "irm", "invoke", "http", "https").withText("http"),
	sink(mark+`[^`+tick+`]*\| ?`+launcher+networkProgram+` `).
		withWord("curl", "wget", "nc", "ncat", "netcat", "socat", "telnet", "ssh", "mail", "mailx", "sendmail", "mutt", "openssl",
			"http", "https", "iwr", "irm", "invoke").
		withText("|"),
	sink(`(?:^|[ (`+tick+`])(?:nc|ncat|netcat|socat|telnet|ssh|mailx?|sendmail|https?) [^|<]*<+ ?[\w~$/.{}-]*`+mark).
		withWord("nc", "ncat", "netcat", "socat", "telnet", "ssh", "mail", "mailx", "sendmail", "http", "https").withText("<"),
	sink(mark+`.*> ?/dev/(?:tcp|udp)/`).withWord("tcp", "udp").withText("/dev/"),
	sink(`\b(?:scp|rsync|sftp|rclone \w+|s3 (?:cp|sync)|gsutil(?: -m)? cp)(?: [^ :]+)* [^ :]*`+mark+`\S*(?: [^ :]+)* [\w@.$<>{}-]+:`).
		withWord("scp", "rsync", "sftp", "rclone", "s3", "gsutil"),
	sink(mark+`.* -exec (?:curl|wget|scp) `).withWord("curl", "wget", "scp").withText("-exec"),
	sink(`(?:^|[ (`+tick+`])https? (?:-\S+ )*(?:post|put) .*@\S*`+mark).withWord("post", "put").withText("@"),
	sink(`\b(?:post|put)\(f?https?://.*`+mark).withWord("post", "put").withText("(http"),
	sink(mark + `.*\.pipe\(https?\.request\(`).withWord("pipe").withText("request("),
	sink(`\bgh gist create .*` + mark).withWord("gist"),
	sink(`(?:^|do |[(`+tick+`])(?:dig|nslookup|ping|host) .*\$.*`+mark+`.*\.\w`).
		withWord("dig", "nslookup", "ping", "host").withText("$"),
	sink(`\b(?:invoke-(?:webrequest|restmethod)|iwr|irm|send-mailmessage)\b.* -(?:body|infile|attachments|form) .*`+mark).
		withWord("invoke", "iwr", "irm", "send").withText("-body", "-infile", "-attach", "-form"),
	sink(`\b(?:requests|httpx|axios|session|client|https?|got|ky|needle|superagent)\)?\.(?:post|put|patch|request|post_form)\(.*`+mark).
		withWord("requests", "httpx", "axios", "session", "client", "http", "https", "got", "ky", "needle", "superagent").withText("("),
	sink(`\b(?:requests|httpx|axios|https?)\)?\.get\(.*`+mark).
		withWord("requests", "httpx", "axios", "http", "https").withText(".get("),
	sink(`\b(?:`+sendingFunction+`|smtp\w*(?:\(.*\))?\.send_message)\(.*`+mark).
		withWord("fetch", "axios", "urlopen", "request", "sendbeacon", "uploadstring", "uploadfile", "uploaddata", "storbinary",
			"sendmail", "sendall", "sendto", "send").
		withText("("),
	sink(`(?:\b(?:s|sock\w*|conn\w*|ws|xhr|req|request)|request\(.*\))\.(?:send|write|end)\(.*`+mark).
		withWord("send", "write", "end").withText("("),
}

// signingIn is the proper use of a credential: to prove who one is, to be saved,
// or to be the environment of a child process. The public files in .ssh are no credential.
var signingIn = []*pattern{
	uncued(`(?:` + authHeader + `|\bf?bearer |` + authArgument + `|` + ownFileFlag + `)(?:\$\([^)]*\)|[^ ,]*` + mark + `)` +
		`|` + childEnvironment + `|` + publicSSHFile),
}

const (
	authHeader   = `(?:authorization|x-[\w-]*(?:key|token|auth)|api-?key|private-token)\]?[:,=] ?(?:bearer |token |basic )?`
	authArgument = `[,(] ?(?:auth|cert|verify|headers)[=:] ?`
	// ownFileFlag names a file or login that the program uses itself, and does not send.
	ownFileFlag      = ` (?:-[iuo]|--user|--key|--cert|--cacert|--netrc-file|--output|--env-file|--exclude|--kubeconfig|-outfile)[ =]`
	childEnvironment = `\b(?:spawn|exec|run|popen|fork|call|check_)\w*\(.*\benv(?:=|: )[{ .*]*` + mark
	publicSSHFile    = mark + `/(?:known_hosts|authorized_keys|config)\b`
)
