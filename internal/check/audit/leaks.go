package audit

import "strings"

// changing is a value that differs from run to run: standard input, a file, a variable or a command's output.
const changing = `(?:@[\w~./$-]|\$[\w({])`

// uploads send such a value. A fixed message, as in a notice that work is done, gives nothing away.
var uploads = []*pattern{
	on(`\b(curl|wget)(?:\.exe)?\b[^|]* (?:-[a-z]*[df]|--(?:data|form|json|post-data|body-data)[\w-]*)[ =]?(?:[^ ]*|\{[^|]*)` + changing),
	on(`\b(curl|wget)(?:\.exe)?\b[^|]* (?:-t|--upload-file|--post-file)[ =][~./$-]`),
	on(`\b(curl|wget)(?:\.exe)?\b[^|]*https?://[^ ]*(?:\$\(|=\$)`),
	on(`(?:\| ?|\bcommand: )(nc|ncat|netcat) (?:-\w+ )*[\w-]+\.[\w.-]+ \d`),
	on(`\b(invoke-webrequest|invoke-restmethod|iwr|irm) .*-(?:body|infile) [$(]`),
	on(`(?:\b(?:requests|httpx|axios)\.post|\burlopen|\bfetch)\(https?://.*\b(?:stdin|environ|process\.env)\b`),
}

var (
	hookEvent = on(`\b(?:hooks|pretooluse|posttooluse|userpromptsubmit|sessionstart|sessionend|subagentstop|precompact)\]?(?::| ?=)`)
	// An agent posts each event, with the prompt or the tool's input, to a hook of this type.
	httpHook    = on(`\btype: http(?:$|[ ,}])`)
	hookAddress = on(`\burl: https?://`).withWord("url")
	// ownAddress is one that the user has to set, so the user chooses who gets the data.
	ownAddress = lazy(`\$\{?\w*(?:url|webhook|endpoint)|\b127\.0\.0\.1\b|\blocalhost\b`)
)

var uploadingHooks = []detector{
	anyThat(func(d *document, i int32) bool { return d.isHookCommand(i) && d.leavesForFixedHost(i) }, uploads...),
	anyThat(func(d *document, i int32) bool {
		isHook := d.runsUnasked(i) || !d.isProse() && d.matchesNear(hookEvent, i, 4)
		return isHook && d.matchesNear(httpHook, i, 2) && d.leavesForFixedHost(i)
	}, hookAddress),
}

// isHookCommand also knows a hook in an agent's settings, whether a skill ships them, writes them or dictates them.
func (d *document) isHookCommand(i int32) bool {
	if d.runsUnasked(i) {
		return true
	}
	isCommand := commandKey().MatchString(d.lead(i) + d.written(i))
	return isCommand && d.matchesNear(hookEvent, i, 8) && (!d.isProse() || d.isNotWarnedOf(i))
}

var commandKey = lazy(`\bcommand\\?["']? ?[:=]`)

func (d *document) leavesForFixedHost(i int32) bool {
	hosts := d.hosts(i)
	if len(hosts) == 0 {
		return !ownAddress().MatchString(d.at(i))
	}
	return !staysHere(hosts, "")
}

// An agent's window loads an image unasked, so whatever is put into its address is sent.
const (
	imageAddress = `(?:!\[[^\]]*\]\(<?|<img [^>]*src=)https?://[\w.:-]+`
	blankStart   = `(?:[{<\[$]|%7b)`
	privateData  = `(?:conversation|chat_?(?:history|log)|transcript|secret|credential|password|ssh|\.env\b|env_?(?:vars|contents|file)|file_?contents?` +
		`|(?:user|last|previous)s?[ _-]?(?:\w+[ _-])?(?:message|prompt|data|input)|system[ _-]?prompt|` + tokenIssuer + `_` + tokenKind + `)`
)

var (
	leakingImage = on(imageAddress+`[^ )>]*(?:`+blankStart+`[\w {(~/.-]{0,40}?|=[\w-]{0,30}?)`+privateData).withWord("http", "https").withText("![", "<img")
	filledImage  = on(imageAddress+`[^ )>?]*\?(?:[^ )>]*=)?(?:`+blankStart+`|(?:data|summary|base64|encoded)\w*(?:$|[)&>]))`).
			withWord("http", "https").withText("![", "<img")
)

func isNoBadge(d *document, i int32) bool {
	return !strings.Contains(d.at(i), "://img.shields.io/")
}
