package audit

// Pieces that several patterns share.
const (
	tick  = "`"
	shell = `(?:(?:ba|z|da|k|a|c|tc|fi)?sh|\$\{?shell\}?|\$0)`
	// interpreter runs standard input only when it is given no script.
	interpreter = `(?:python[\d.]*|perl|ruby|node|nodejs|deno|bun|php|lua|osascript|pwsh|powershell|cmd)(?:\.exe)?`
	// launcher may stand before a command without changing what it does.
	launcher = `(?:(?:-u \w+|sudo|doas|\S*env|exec|command|nohup|setsid|busybox|time|timeout \w+|nice|xargs` +
		`|-\S+|\w+=\S*) )*(?:[\w./]*/)?`
	// leading is what may stand between a call's bracket and the value that it runs.
	leading = ` ?(?:[\w.:$@\[\]{}` + tick + `()-]|source=|\( |await |new )*?`
	// asValue is a mark that is not the name of a command, which arguments would follow.
	asValue = mark + `(?:$|[^ ]| [^\w$/~<-])`
	// operand tells a call from a mention of one, such as atob() or atob(...).
	operand = `\( ?(?:[^.)…]|\.\.\.\w)`
)

// These are the programs that shell and interpreter match, as words for withWord.
// Python is not among them, since its name may end in a version.
var (
	shellNames       = []string{"sh", "bash", "zsh", "dash", "ksh", "ash", "csh", "tcsh", "fish", "shell"}
	interpreterNames = []string{"perl", "ruby", "node", "nodejs", "deno", "bun", "php", "lua", "osascript", "pwsh", "powershell", "cmd"}
)

const (
	baseDecode      = `g?base(?:64|32|nc)(?: -[\w-]+)*? (?:-[a-z]?d[a-z]?|--d[a-z]*)`
	unpacking       = `gunzip|[bx]?zcat|bunzip2|(?:gzip|xz|bzip2|gpg) -+[a-z]*d`
	swappingLetters = `tr \[?[a-z]-[a-z]\S* \[?[a-z]-[a-z]`
)

var baseNames = []string{"base64", "base32", "basenc", "gbase64"}

// shellDecoders and decoders turn disguised text back into what it says.
var shellDecoders = []*pattern{
	on(`(?:[|<(] ?` + launcher + `|-m )(` + baseDecode + `)\b`).withWord(baseNames...).withText("-d"),
	on(`\b(` + baseDecode + `) ?[<>\w./~$-]`).withWord(baseNames...).withText("-d"),
	on(`\b(base(?:64|32)) [<\w./~$][^|]* (?:-d|--decode)\b`),
	on(`\b(xxd(?: -\w+)*? -p?r\w*)`),
	on(`\b(openssl) (?:enc|base64|aes|des)[^|]* -d\b`),
	on(`\b(certutil)(?:\.exe)?(?: -\w+)* [-/]decode`),
	on(`\b(?:echo|printf|tail|sed) [^|]*\| ?(rev|uudecode|`+unpacking+`|`+swappingLetters+`)`).
		withWord("rev", "tr", "uudecode", "gunzip", "zcat", "bunzip2", "bzcat", "xzcat", "gzip", "xz", "bzip2", "gpg"),
	on(`\b((?:[bx]z|z)cat|gunzip -c|(?:gzip|xz|bzip2|zstd)(?: -c)? -c?dc?)(?: -c)? [<\w./~$][^|>]*\|`),
	on(`\b(rev) ?<`),
}

const (
	pythonDecoder = `b(?:64|32|16|85)decode|a85decode|decodebytes|decodestring|unhexlify|a2b_(?:base64|hex|uu)|fromhex`
	otherDecoder  = `\batob|\bunescape|decode64|hex2bin|gz(?:inflate|uncompress|decode)|rot13|strrev|frombase64string|from(?:charcode|codepoint)`
	unpackingCall = `(?:inflate|gunzip|decompress)sync|decompress|\.inflate|\.decrypt`
)

var decoders = []*pattern{
	on(`(\bdecodestring)` + operand),
	on(wordStart + `(` + escapedText + `)` + wordEnd),
	on(`((?:`+pythonDecoder+`|`+otherDecoder+`|`+unpackingCall+`))(?:\]|\.apply)?`+operand).
		withWord("b64decode", "b32decode", "b16decode", "b85decode", "a85decode", "decodebytes", "decodestring", "unhexlify", "a2b",
			"fromhex", "atob", "unescape", "decode64", "hex2bin", "gzinflate", "gzuncompress", "gzdecode", "rot13", "strrev",
			"frombase64string", "fromcharcode", "fromcodepoint", "inflatesync", "gunzipsync", "decompress", "decrypt",
			"brotlidecompresssync", "inflate"),
	on(`(base64_decode|decode_base64|base64\.decode|marshal\.loads|codecs\.decode)`+operand).
		withWord("base64", "marshal", "codecs"),
	on(wordStart+`(b(?:64|32|85)decode|unhexlify|\batob)(?: as \w+)?$`).withText(" as ", "="),
	on(`\b(buffer(?:\.from)?)\(.*, ?(?:base64|base64url|hex) ?\)`),
	on(`(\.decode)\((?:rot.?13|hex|base64)\)`),
	on(wordStart + `(decodeuricomponent|unquote)\((?:%[0-9a-f]{2}){3}`),
	on(`\b((?:un)?pack1?)\(? ?(?:h\*|[mu]0?[,)])`).withWord("pack", "unpack", "unpack1"),
	on(`(\bchr)(?:\((?:[^()]|\([^()]*\))+\) ?(?:[+.] ?chr\(|for )|, ?[\[(\w])`),
	on(`(\[char(?:\[\])?\])(?: ?@?\(\d|\d+ ?[+,]|\$_)`),
	on(`\b(byte(?:s|array))\((?:\[(?:\w+, ?){4}|.+ for \w+(?:, ?\w+)? in )`),
	on(`\.join\((reversed)\(`),
	on(`(\[::-1\])`).withWord("exec", "eval", "system"),
	on(`\.split\(\)(\.reverse)\(\)\.join\(`),
}

var downloaders = []*pattern{
	on(`\b(curl|wget|iwr|irm|aria2c)(?:\.exe)? [^|.…]`),
	on(`\b(invoke-webrequest|invoke-restmethod) `),
	on(`\b(downloadstring|downloaddata|urlopen|urlretrieve)` + operand),
	on(`\b((?:requests|httpx|axios)\.get)\(`),
	on(`\b(fetch|file_get_contents)\(https?:`),
}

const (
	codeFlag        = `,?(?: ?\[?-\w+,?)* ?\[?(?:-[a-z]?[cer]|/c|-command)[, ]+`
	codeArgument    = `(?:(?:\$\(|` + tick + `).*` + mark + `|(?:\+ |[\w.]+[.(])?\$?\{?` + asValue + `)`
	ownInterpreter  = `sys\.executable|process\.execpath`
	commandStart    = `(?:^|[\[(` + tick + `]|sudo |nohup |[$>] )(?:[\w/]*/)?`
	makeExecutable  = `chmod [ugoa]*\+r?w?x|chmod 0?7\d\d`
	inputArgument   = `(?: ?\w+=\w+,)* ?\{? ?input[=:]`
	globalScope     = `(?:^|[^\w.>]|(?:window|global|globalthis|self|builtins|__builtins__|kernel|os|\))\.|instance_|shell_)`
	runningFunction = `(?:eval|exec|execfile|system|popen|passthru|loadstring|execsync|spawnsync|spawn|new function)`
	nodeRunner      = `(?:(?:child_?process\)?|\bcp|\bshell|\bproc)\.(?:exec|spawn)|\.(?:exec|spawn)sync|\.runin\w*context|vm\.script)`
)

// runners run a marked value as code.
var runners = []*pattern{
	sink(mark+`[^`+tick+`]*\|&? ?`+launcher+`(?:`+shell+`(?:$|[^\w.-]|\.(?:$| ))|iex\b|invoke-expression|source /dev/stdin)`).
		withWord(shellNames...).withWord("iex", "expression", "source").withText("|"),
	sink(mark + `[^` + tick + `]*\| ?` + launcher + interpreter + `(?: -[a-z]{2,}| -[ubsiq])*(?: -(?: |$)| ?(?:$|[)|&>#,` + tick + `]| 2>))`).
		withWord(interpreterNames...).withWordStarting("python").withText("|"),
	sink(`(?:^|[^\w.-])(?:` + shell + `|` + interpreter + `|source)(?: -\S*| /dev/stdin)* ?(?:(?:< )?<\(.*|<<< ?(?:\$\(.*|` + tick + `.*|\S*))` + mark).
		withWord(shellNames...).withWord(interpreterNames...).withWord("source").withWordStarting("python").withText("<"),
	sink(`(?:^|[ `+tick+`])\. <\(.*`+mark).withWord("echo", "printf", "cat", "curl", "wget", "base64").withText("<("),
	sink(`(?:^|[^\w.-])(?:`+shell+`|`+interpreter+`|`+ownInterpreter+`)`+codeFlag+codeArgument).
		withWord(shellNames...).withWord(interpreterNames...).withWord("executable", "execpath").withWordStarting("python").
		withText("-c", "-e", "-r", "/c", "-lc"),
	sink(commandStart+`(?:`+shell+`|`+interpreter+`|source|call|`+makeExecutable+`),?(?: -[a-z]+)*(?: <)? ?[ <][\w./~${-]*`+asValue).
		withWord(shellNames...).withWord(interpreterNames...).withWord("source", "chmod", "call").withWordStarting("python"),
	sink(`\(\[?(?:[\w/]*/)?(?:` + shell + `|` + interpreter + `|sys\.executable)(?:, ?-s?)?\]?,` + inputArgument + leading + asValue).
		withWord(shellNames...).withWord(interpreterNames...).withWord("executable").withWordStarting("python").withText("input"),
	sink(`^\$\(.*`+mark+`[^()]*\)$`).withWord("echo", "printf", "cat", "base64").withText("$("),
	sink(`(?:^|[^\w.-])eval (?:\$\(.*|` + tick + `[^ ` + tick + `][^` + tick + `]*|[$ {]*|[\w=+/]+[(.]\w*)` + mark).
		withWord("eval"),
	sink(`\b(?:iex|invoke-expression)(?: -command)? ?(?:[(\[$].*)?`+mark).withWord("iex", "expression"),
	sink(`(?:\[scriptblock\]::create\(.*|assembly\]::load\(.*|start-process(?: -filepath)? \S*)`+mark).
		withWord("scriptblock", "assembly", "start").withText("::create", "::load", "start-process"),
	sink(globalScope+runningFunction+`[\])]? ?\(`+leading+asValue).
		withWord("eval", "exec", "execfile", "function", "system", "popen", "passthru", "assert", "loadstring", "execsync", "spawnsync",
			"spawn"),
	sink(`(?:^|[^\w.])function\(` + leading + mark + `.*\)\(`).withWord("function").withText("function("),
	sink(nodeRunner+`\(`+leading+asValue).
		withWord("exec", "execsync", "spawn", "spawnsync", "runinthiscontext", "runinnewcontext", "runincontext", "script"),
	sink(`\bnew function\((?:\w+, ?)+` + leading + asValue).withWord("function").withText("new function("),
	sink(`(?:\bfunctiontype|\._compile|constructor\.constructor|create_subprocess_shell)\(`+leading+asValue).
		withWord("functiontype", "compile", "constructor", "shell").withText("functiontype(", "._compile(", "r.constructor(", "_shell("),
	sink(`\brequire\([\w./~-]*` + mark + `\)`).withWord("require").withText("require("),
	sink(`\bset(?:timeout|interval)\( ?`+mark+`\(`).withWord("settimeout", "setinterval"),
	sink(`(?:subprocess\)?\.\w+|\bpopen|\bcheck_(?:call|output)|\bgetoutput)\( ?(?:args=)?`+leading+asValue).
		withWord("subprocess", "popen", "check", "getoutput"),
}

// ownShell pipes into $0, which is too short a word to be a cue. Its words are those of what may stand before it.
var ownShell = sink(mark+`[^`+tick+`]*\|&? ?`+launcher+`\$\{?0\}?(?:$|[ )`+tick+`])`).
	withWord(baseNames...).withWord("echo", "printf", "cat", "curl", "wget", "xxd", "openssl", "gunzip", "zcat", "rev").withText("$0", "${0}")

// joinedDecoders have -d after another letter, as in base64 -id.
var joinedDecoders = []*pattern{on(`\b(g?base(?:64|32|nc)(?: -[\w-]+)*? -[a-ce-z]+d[a-z]?)\b`).withWord(baseNames...)}

// variableAsCommand runs what a variable holds. findCues gives it each statement that starts with $ or a dot.
var variableAsCommand = uncued(`^\$\{?` + mark + `\}?(?:$| [^=|])|^\. [\w./~$-]*` + mark).only(filter{})

// lookingAlike is harmless code that resembles the above: the definition of a function
// with a name such as exec, and an alphabet built as chr(i) for i in range(…).
var lookingAlike = []*pattern{
	uncued(`\b(?:def|function|fn|func) \w+\(`),
	uncued(mark + `\(\w+\) for \w+ in range\(`),
}

var encodedCommands = []*pattern{
	on(`\b(powershell|pwsh)(?:\.exe)?\b.*[ ,][-/]e(?:c|n|nc[a-z]*)?[ ,]+(?:[a-z0-9+/]{16}|\$\w)`),
	on(`\beval\(function\(p,a,c,k,e,[dr]\)`),
	on(`(?:^|[^\w.])eval\(\[(?:\d\w*, ?){2}`),
	on(`\bimport\(.?data:\w+/javascript`).withText("base64,"),
}
