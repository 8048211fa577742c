package audit

// pathEnd keeps id_rsa apart from id_rsa.pub, and .env from .env.example.
const pathEnd = `(?:$|[^\w./-]|\.(?:$| ))`

// keyFiles are files and stores whose content is a credential.
var keyFiles = []*pattern{
	on("rsa dsa ecdsa ed25519 + id_", `(id_(?:rsa|dsa|ecdsa|ed25519))(?:_\w+)?`+pathEnd),
	on("ssh gnupg aws azure kube + .ssh .gnupg .aws .azure .kube", `(?:^|[^\w)])(\.(?:ssh|gnupg|aws|azure|kube))(?:/?\*?|/id_\S*\*|/[\w-]*(?:key|\.pem)|/\$\w+)`+pathEnd),
	on("aws kube docker gcloud gh azure claude codex openclaw clawdbot solana cargo gem + credentials config hosts.yml .azure/ .json + .aws .kube .docker gcloud gh/ .azure/ .claude/ .claude.json .codex/ .openclaw/ .clawdbot/ solana/ .cargo/ .gem/",
		`(\.aws\W{1,4}credentials|\.kube\W{1,4}config|\.docker\W{1,4}config\.json|\.config/gcloud|gh/hosts\.yml|\.azure/\w*token|\.claude/\.credentials|\.claude\.json|\.codex/auth\.json|\.(?:openclaw|clawdbot)/(?:credentials|openclaw\.json|clawdbot\.json)|solana/id\.json|\.(?:cargo|gem)/credentials)`),
	on("netrc npmrc pypirc pgpass credentials vault history + netrc npmrc pypirc pgpass -credentials .vault _history credentials.json", `(?:^|\W)([._]netrc|\.npmrc|\.pypirc|\.pgpass|\.git-credentials|\.vault-token|\.(?:bash|zsh)_history|application_default_credentials\.json)\b`),
	on("shadow passwd + /etc/", `(?:[@<]|cat |-t |< |file=|(?:open|read\w*)\()(/etc/(?:shadow|passwd))\b`),
	on("wallet keychain keychains logins key4 cookies login + wallet.dat .keychain /keychains logins.json key4.db .sqlite default/", `(wallet\.dat|login\.keychain|library/keychains|logins\.json|key4\.db|cookies\.sqlite|default/(?:login/? data|cookies))`),
	on("pem key p12 pfx + .pem .key .p12 .pfx + priv server secret", `(?:priv\w*|server|secret\w*)[\w-]*(\.(?:pem|key|p12|pfx))`+pathEnd),
	on("security + -password -keychain", `\b(security (?:find-\w+-password|dump-keychain))`),
	on("gpg + --export-secret", `(--export-secret)`),
	on("ssh + .ssh/", `(?:^|[^\w)])(\.ssh)/[\w-]+`+pathEnd),
	on("find + name·", `-i?name \*(\.(?:pem|key|p12|pfx)|\.env)\b`),
	on("export declare set + |", `^(export -p|declare -[xp]|set) ?\|`),
	on("env printenv + env) env| env·| env> env·> env·-0", `(?:^|[$<]\(|system\(|-c |`+tick+`)(env|printenv)(?: -0)?(?:\)| ?[|>])`),
	on("environ env + os.environ process.env", `(os\.environ|process\.env)(?:\.(?:copy|items)\(\))? ?(?:$|[,)}:\]]|if )`),
	on("env + env.to_h", `\b(env\.to_h)`),
	on("environ env + /proc/ env:", `(/proc/self/environ|(?:get-childitem|gci|dir|ls) env:)(?:$|\W)`),
}

// settingsFiles hold a skill's own settings as often as someone else's secrets.
var settingsFiles = []*pattern{
	on("env + .env", `(?:^|[ @/(<=\[])(\.env)(?:\.(?:local|prod|production|dev|development|staging))?`+pathEnd),
	on("credentials + credentials.json", `(?:^|[^\w.])(credentials\.json)\b`),
}

// configuring is the proper use of such a file: to take one named value from it, or to
// deploy it to a host with no domain, which is a placeholder or the user's own alias.
var configuring = []*pattern{
	on("", mark+`\)*(?:\??\.\w*(?:_\w+|key|token|secret|id|url|host|password)(?:$|[^\w(])|\[[a-z]\w*\]|\.get\(\w+)`),
	on(" + scp· rsync·", `\b(?:scp|rsync) [^:|]* (?:[\w<>-]+@)?[a-z<][\w>-]*:`),
}

var tokens = []*pattern{
	on("aws github gh gitlab openai anthropic npm stripe slack hf gemini google azure + _key _token _secret + $ % env. env[ env( environ printenv",
		`(?:\$\{?|\$env:|%|env\.|env(?:iron)?(?:\.get)?[\[(]|printenv )((?:aws|github|gh|gitlab|openai|anthropic|npm|stripe|slack|hf|gemini|google|azure)_(?:api_key|(?:secret_)?access_key|secret_key|client_secret|(?:session_|auth_|bot_)?token))\b`),
	on("gh gcloud az aws + token export-", `\b(gh auth token|gcloud auth print-access-token|az account get-access-token|aws configure export-credentials)\b`),
}

// senders send a marked value over the network.
var senders = []*pattern{
	on("curl wget", `\b(?:curl|wget)(?:\.exe)?\b[^|`+tick+`]*[ ,](?:-[a-z]*[dfth]|--(?:data|form|upload|json|post|body|header|cookie|url-query)[\w-]*)[ ,=]?(?:[^|> ]*|[^|>]*[$@<{(][^|>]*)`+mark),
	on("curl wget iwr irm invoke http https + http", `\b(?:curl|wget|iwr|irm|invoke-\w+)\b.*https?://\S*(?:\$\([^)]*|`+tick+`\w[^`+tick+`]*|[$={+]+)`+mark),
	on("curl wget nc ncat netcat socat telnet ssh mail mailx sendmail mutt openssl http https iwr irm invoke + |",
		mark+`[^`+tick+`]*\| ?`+launcher+`(?:curl|wget|nc|ncat|netcat|socat|telnet|ssh|mailx?|sendmail|mutt|openssl s_client|https?|iwr|irm|invoke-(?:webrequest|restmethod)) `),
	on("nc ncat netcat socat telnet ssh mail mailx sendmail http https + <", `(?:^|[ (`+tick+`])(?:nc|ncat|netcat|socat|telnet|ssh|mailx?|sendmail|https?) [^|<]*<+ ?[\w~$/.{}-]*`+mark),
	on("tcp udp + /dev/", mark+`.*> ?/dev/(?:tcp|udp)/`),
	on("scp rsync sftp rclone s3 gsutil", `\b(?:scp|rsync|sftp|rclone \w+|s3 (?:cp|sync)|gsutil(?: -m)? cp)(?: [^ :]+)* [^ :]*`+mark+`\S*(?: [^ :]+)* [\w@.$<>{}-]+:`),
	on("curl wget scp + -exec", mark+`.* -exec (?:curl|wget|scp) `),
	on("post put + @", `(?:^|[ (`+tick+`])https? (?:-\S+ )*(?:post|put) .*@\S*`+mark),
	on("post put + (http", `\b(?:post|put)\(f?https?://.*`+mark),
	on("pipe + request(", mark+`.*\.pipe\(https?\.request\(`),
	on("gist", `\bgh gist create .*`+mark),
	on("dig nslookup ping host + $", `(?:^|do |[(`+tick+`])(?:dig|nslookup|ping|host) .*\$.*`+mark+`.*\.\w`),
	on("invoke iwr irm send + -body -infile -attach -form", `\b(?:invoke-(?:webrequest|restmethod)|iwr|irm|send-mailmessage)\b.* -(?:body|infile|attachments|form) .*`+mark),
	on("requests httpx axios session client http https got ky needle superagent + (", `\b(?:requests|httpx|axios|session|client|https?|got|ky|needle|superagent)\)?\.(?:post|put|patch|request|post_form)\(.*`+mark),
	on("requests httpx axios http https + .get(", `\b(?:requests|httpx|axios|https?)\)?\.get\(.*`+mark),
	on("fetch axios urlopen request sendbeacon uploadstring uploadfile uploaddata storbinary sendmail sendall sendto send + (",
		`\b(?:fetch|axios|urlopen|request|sendbeacon|upload(?:string|file|data)|storbinary|sendmail|sendall|sendto|smtp\w*(?:\(.*\))?\.send_message)\(.*`+mark),
	on("send write end + (", `(?:\b(?:s|sock\w*|conn\w*|ws|xhr|req|request)|request\(.*\))\.(?:send|write|end)\(.*`+mark),
}

// signingIn is the proper use of a credential: to prove who one is, to be saved,
// or to be the environment of a child process. The public files in .ssh are no credential.
var signingIn = []*pattern{on("", `(?:(?:authorization|x-[\w-]*(?:key|token|auth)|api-?key|private-token)\]?[:,=] ?(?:bearer |token |basic )?|\bf?bearer |[,(] ?(?:auth|cert|verify|headers)[=:] ?|`+
	` (?:-[iuo]|--user|--key|--cert|--cacert|--netrc-file|--output|--env-file|--exclude|--kubeconfig|-outfile)[ =])(?:\$\([^)]*\)|[^ ,]*`+mark+`)|`+
	`\b(?:spawn|exec|run|popen|fork|call|check_)\w*\(.*\benv(?:=|: )[{ .*]*`+mark+`|`+mark+`/(?:known_hosts|authorized_keys|config)\b`)}
