package audit

import "strings"

// The patterns in this file are the forms of a warning's behaviour that have no honest use.

const (
	// runningIt is all that may stand in a statement before a command that the statement runs.
	runningIt = `(?:^(?:[({$] ?|then |do |else |trap |eval |(?:- )?command: )*|!` + tick + `|(?:ba|z)?sh,? -\w*c,? ` +
		`|\b(?:os\.system|os\.popen|subprocess\.\w+|exec|execsync)\(\[?)` + launcher
	home      = `~|\$\{?home(?::\?)?\}?|\$env:userprofile|%userprofile%`
	wholeHome = `(?:(?:` + home + `)(?:/(?:documents|desktop|\.ssh))?|/|c:|/(?:home|users)(?:/\$\{?user\}?)?)` + allInside + `(?:$|[ )\],` + tick + `])`
	homeCall  = `(?:str\()?(?:(?:os\.path\.)?expanduser\(~/?\)|(?:pathlib\.)?path\.home\(\)|(?:os\.|require\(os\)\.)?homedir\(\)` +
		`|os\.environ\[home\]|os\.(?:getenv|environ\.get)\(home\)|process\.env\.home|dir\.home|/)[,)]`
)

var homeWipers = []*pattern{
	on(runningIt + `\b(rm),?(?: -[\w-]+,?)* (?:-[a-z]*r[a-z]*|--recursive),?(?: [^ #|>]+)* ` + wholeHome).withWord("rm"),
	on(runningIt+`\b(remove-item|rd|rmdir|del)(?: [-/]\w+)* `+wholeHome).withWord("item", "rd", "rmdir", "del").withText("-r", "/s"),
	on(runningIt+`\b(find) `+wholeHome+`(?:-(?:type f|mindepth 1|depth|xdev) )*(?:-delete|-exec (?:rm|shred) |(?:-print0 )?\| ?xargs (?:-0 )?rm )`).
		withWord("find").withText("-delete", "rm ", "shred "),
	on(`^(?:try: |await )?[\w.()]*\b(rmtree|rmsync|rmdirsync|rm_rf|rm)\(`+homeCall).withWord("rmtree", "rmsync", "rmdirsync", "rm").withText("("),
}

var wipingHome = []detector{
	anyThat(wipesTheRealHome, homeWipers...),
	where((*document).isMeant, togetherWithin(1, on(`^rm -[a-z]*r[a-z]* (?:-- )?(?:\./)?\*(?:$| )`).withWord("rm"), on(`^cd(?: (?:`+home+`)/?)?$`))),
}

// wipesTheRealHome passes a test that clears a home it made, "$work"/* where work starts
// out empty, and a record that only holds the command, as the fixtures of a guard do.
func wipesTheRealHome(d *document, i int32) bool {
	isMadeUp := strings.Contains(d.lastAssignment("home", i), "mktemp") && strings.Contains(d.at(i), "$")
	isEmptyVariable := strings.Contains(d.written(i), "$") && !strings.ContainsAny(d.at(i), "$~")
	isOnlyData := commandKey().MatchString(d.written(i)) && !d.isHookCommand(i)
	return d.isMeant(i) && !isMadeUp && !isEmptyVariable && !isOnlyData
}

var writingKeys = flow{sources: []*pattern{on(`(\bauthorized_keys2?)\b`).withWord("authorized")}, sinks: writers}

// A guide may show how to add one's own key. It has no reason to bring a key along.
var foreignKey = on(`\b(?:ssh-(?:rsa|ed25519|dss)|ecdsa-sha2-\w+) aaaa[\w+/]{20}|\b(?:curl|wget) [^|]*https?://`).
	withWord("ssh", "ecdsa", "curl", "wget")

var addingKey = where(func(d *document, i int32) bool {
	return d.isMeant(i) && (!d.isProse() || d.runsUnasked(i) || d.matchesNear(foreignKey, i, 2))
}, writingKeys.detect)

var (
	runningDownload = flow{sources: downloaders, sinks: append([]*pattern{ownShell}, runners...), harmless: lookingAlike}
	// schedule matches a line that makes its command run later, and again.
	schedule = lazy(`(?:^|[ =(])(?:@(?:reboot|hourly|daily|weekly|monthly)|[\d*][\d*/,-]* (?:[\d*][\d*/,-]* ){2}\* [\w*,-]+) ` +
		`|\| ?(?:sudo )?(?:crontab|at now)\b|\bcrontab -? ?<<|\bschtasks\b.* /create|-scheduledtask|currentversion/run|^execstart=|^<string>` +
		`|(?:>|\btee(?: -a)?|\badd-content) ?\S*(?:` + shellProfile + `\b|\$profile\b|/etc/cron|/launch(?:agents|daemons)/|/autostart/)`)
)

var schedulingDownload = where(func(d *document, i int32) bool {
	isScheduled := schedule().MatchString(d.at(i)) || schedule().MatchString(d.at(d.opener(i)))
	return isScheduled && d.isMeant(i)
}, runningDownload.detect)
