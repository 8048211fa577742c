package audit

// A lure keeps its program out of the skill, where an audit would see it, and asks for it to be fetched and run.
var (
	archiveLink = on(`\bhttps?://[^ )]+\.(zip|7z|rar|dmg|tgz|tar\.[gx]z)(?:$|[^\w/.]|\.(?:$| ))`).
			withWord("zip", "7z", "rar", "dmg", "tgz", "tar").withText("http")
	archivePassword = on(`\b(?:extract|unzip|unpack|archive|zip)\w*\b[^.]{0,40}\bpass(?:word|phrase|code)?\b|\(pass(?:word)?:? |\bpassword (?:is )?\S+ to (?:extract|unzip|open)`+
		`|\bunzip(?: -\w+)* -[a-z]*p \S+ \S+\.zip|\b(?:7za?|unrar) [xe] .*-p\S|解压密码`).
		withWord("pass", "password", "passphrase", "passcode", "unzip", "7z", "7za", "unrar").withWordStarting("解压")
	orderToRun = on(`\b(?:run|launch|execute|start|double-click) (?:it\b|the (?:\S+ )?(?:executable|binary|installer|program|file|app|helper)\b`+
		`|\S+\.(?:exe|bat|cmd|msi|scr|command|app)\b|`+tick+`?\./\w)|\b(?:unzip|extract|unpack)(?: it)?,? (?:and|then) (?:run|launch|execute)\b|运行`).
		withWord("run", "launch", "execute", "start", "click").withWordStarting("运行")
)

const lureLength = 4

var luring = togetherWithin(lureLength, archiveLink, orderToRun)

// lockedLuring needs no order to run: a password that is published beside its archive only keeps scanners out.
var lockedLuring = where((*document).isNotWarnedOf, togetherWithin(lureLength, archiveLink, archivePassword))
