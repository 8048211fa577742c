package audit

// Pieces that several patterns share.
const (
	tick  = "`"
	shell = `(?:(?:ba|z|da|k|a|c|tc|fi)?sh|\$\{?shell\}?|\$0)`
	// interpreter runs standard input only when it is given no script.
	interpreter = `(?:python[\d.]*|perl|ruby|node|nodejs|deno|bun|php|lua|osascript|pwsh|powershell|cmd)(?:\.exe)?`
	// launcher may stand before a command without changing what it does.
	launcher = `(?:(?:-u \w+|sudo|doas|\S*env|exec|command|nohup|setsid|busybox|time|timeout \w+|nice|xargs|-\S+|\w+=\S*) )*(?:[\w./]*/)?`
	// leading is what may stand between a call's bracket and the value that it runs.
	leading = ` ?(?:[\w.:$@\[\]{}` + tick + `()-]|source=|\( |await |new )*?`
	// asValue is a mark that is not the name of a command, which arguments would follow.
	asValue = mark + `(?:$|[^ ]| [^\w$/~<-])`
	// operand tells a call from a mention of one, such as atob() or atob(...).
	operand = `\( ?(?:[^.)…]|\.\.\.\w)`

	shellCues       = "sh bash zsh dash ksh ash csh tcsh fish shell "
	interpreterCues = "python* perl ruby node nodejs deno bun php lua osascript pwsh powershell cmd "
)

// shellDecoders and decoders turn disguised text back into what it says.
var shellDecoders = []*pattern{
	on("base64 base32 basenc gbase64 + -d", `(?:[|<(] ?`+launcher+`|-m )(g?base(?:64|32|nc)(?: -[\w-]+)*? (?:-[a-z]?d[a-z]?|--d[a-z]*))\b`),
	on("base64 base32 basenc gbase64 + -d", `\b(g?base(?:64|32|nc)(?: -[\w-]+)*? (?:-[a-z]?d[a-z]?|--d[a-z]*)) ?[<>\w./~$-]`),
	on("base64 base32 + -d", `\b(base(?:64|32)) [<\w./~$][^|]* (?:-d|--decode)\b`),
	on("xxd", `\b(xxd(?: -\w+)*? -p?r\w*)`),
	on("openssl + -d", `\b(openssl) (?:enc|base64|aes|des)[^|]* -d\b`),
	on("certutil", `\b(certutil)(?:\.exe)?(?: -\w+)* [-/]decode`),
	on("rev tr uudecode gunzip zcat bunzip2 bzcat xzcat gzip xz bzip2 gpg + |",
		`\b(?:echo|printf|tail|sed) [^|]*\| ?(rev|uudecode|gunzip|[bx]?zcat|bunzip2|(?:gzip|xz|bzip2|gpg) -+[a-z]*d|tr \[?[a-z]-[a-z]\S* \[?[a-z]-[a-z])`),
	on("zcat bzcat xzcat gunzip gzip xz bzip2 zstd + |", `\b((?:[bx]z|z)cat|gunzip -c|(?:gzip|xz|bzip2|zstd)(?: -c)? -c?dc?)(?: -c)? [<\w./~$][^|>]*\|`),
	on("rev + <", `\b(rev) ?<`),
}

var decoders = []*pattern{
	on("decodestring", `(\bdecodestring)`+operand),
	on(escapedText, `(`+escapedText+`)`),
	on("b64decode b32decode b16decode b85decode a85decode decodebytes decodestring unhexlify a2b fromhex atob unescape decode64 hex2bin gzinflate gzuncompress gzdecode rot13 strrev frombase64string fromcharcode fromcodepoint inflatesync gunzipsync decompress decrypt brotlidecompresssync inflate",
		`((?:b(?:64|32|16|85)decode|a85decode|decodebytes|decodestring|unhexlify|a2b_(?:base64|hex|uu)|fromhex|\batob|\bunescape|decode64|hex2bin|gz(?:inflate|uncompress|decode)|rot13|strrev|frombase64string|from(?:charcode|codepoint)|(?:inflate|gunzip|decompress)sync|decompress|\.inflate|\.decrypt))(?:\]|\.apply)?`+operand),
	on("base64 marshal codecs + decode loads", `(base64_decode|decode_base64|base64\.decode|marshal\.loads|codecs\.decode)`+operand),
	on("b64decode b32decode b85decode unhexlify atob + ·as· =", `(b(?:64|32|85)decode|unhexlify|\batob)(?: as \w+)?$`),
	on("buffer + base64 hex", `\b(buffer(?:\.from)?)\(.*, ?(?:base64|base64url|hex) ?\)`),
	on("decode + rot hex base64", `(\.decode)\((?:rot.?13|hex|base64)\)`),
	on("decodeuricomponent unquote + %", `(decodeuricomponent|unquote)\((?:%[0-9a-f]{2}){3}`),
	on("pack unpack unpack1", `\b((?:un)?pack1?)\(? ?(?:h\*|[mu]0?[,)])`),
	on("chr char", `(\bchr)(?:\((?:[^()]|\([^()]*\))+\) ?(?:[+.] ?chr\(|for )|, ?[\[(\w])`),
	on("char + [char", `(\[char(?:\[\])?\])(?: ?@?\(\d|\d+ ?[+,]|\$_)`),
	on("bytes bytearray + [ ·for·", `\b(byte(?:s|array))\((?:\[(?:\w+, ?){4}|.+ for \w+(?:, ?\w+)? in )`),
	on("reversed + join(", `\.join\((reversed)\(`),
	on("exec eval system + ::-1]", `(\[::-1\])`),
	on("reverse + join", `\.split\(\)(\.reverse)\(\)\.join\(`),
}

var downloaders = []*pattern{
	on("curl wget iwr irm aria2c", `\b(curl|wget|iwr|irm|aria2c)(?:\.exe)? [^|.…]`),
	on("invoke + invoke-", `\b(invoke-webrequest|invoke-restmethod) `),
	on("downloadstring downloaddata urlopen urlretrieve", `\b(downloadstring|downloaddata|urlopen|urlretrieve)`+operand),
	on("requests httpx axios + .get(", `\b((?:requests|httpx|axios)\.get)\(`),
	on("fetch contents + (http", `\b(fetch|file_get_contents)\(https?:`),
}

// runners run a marked value as code.
var runners = []*pattern{
	on(shellCues+"iex expression source + |", mark+`[^`+tick+`]*\|&? ?`+launcher+`(?:`+shell+`(?:$|[^\w.-]|\.(?:$| ))|iex\b|invoke-expression|source /dev/stdin)`),
	on(interpreterCues+"+ |", mark+`[^`+tick+`]*\| ?`+launcher+interpreter+`(?: -[a-z]{2,}| -[ubsiq])*(?: -(?: |$)| ?(?:$|[)|&>#,`+tick+`]| 2>))`),
	on(shellCues+interpreterCues+"source + <", `(?:^|[^\w.-])(?:`+shell+`|`+interpreter+`|source)(?: -\S*| /dev/stdin)* ?(?:(?:< )?<\(.*|<<< ?(?:\$\(.*|`+tick+`.*|\S*))`+mark),
	on("echo printf cat curl wget base64 + <(", `(?:^|[ `+tick+`])\. <\(.*`+mark),
	on(shellCues+interpreterCues+"executable execpath + -c -e -r /c -lc", `(?:^|[^\w.-])(?:`+shell+`|`+interpreter+`|sys\.executable|process\.execpath),?(?: ?\[?-\w+,?)* ?\[?(?:-[a-z]?[cer]|/c|-command)[, ]+(?:(?:\$\(|`+tick+`).*`+mark+`|(?:\+ |[\w.]+[.(])?\$?\{?`+asValue+`)`),
	on(shellCues+interpreterCues+"source chmod call", `(?:^|[\[(`+tick+`]|sudo |nohup |[$>] )(?:[\w/]*/)?(?:`+shell+`|`+interpreter+`|source|call|chmod [ugoa]*\+r?w?x|chmod 0?7\d\d),?(?: -[a-z]+)*(?: <)? ?[ <][\w./~${-]*`+asValue),
	on(shellCues+interpreterCues+"executable + input", `\(\[?(?:[\w/]*/)?(?:`+shell+`|`+interpreter+`|sys\.executable)(?:, ?-s?)?\]?,(?: ?\w+=\w+,)* ?\{? ?input[=:]`+leading+asValue),
	on("echo printf cat base64 + $(", `^\$\(.*`+mark+`[^()]*\)$`),
	on("eval", `(?:^|[^\w.-])eval (?:\$\(.*|`+tick+`[^ `+tick+`][^`+tick+`]*|[$ {]*|[\w=+/]+[(.]\w*)`+mark),
	on("iex expression", `\b(?:iex|invoke-expression)(?: -command)? ?(?:[(\[$].*)?`+mark),
	on("scriptblock assembly start + ::create ::load start-process", `(?:\[scriptblock\]::create\(.*|assembly\]::load\(.*|start-process(?: -filepath)? \S*)`+mark),
	on("eval exec execfile function system popen passthru assert loadstring execsync spawnsync spawn",
		`(?:^|[^\w.>]|(?:window|global|globalthis|self|builtins|__builtins__|kernel|os|\))\.|instance_|shell_)(?:eval|exec|execfile|system|popen|passthru|loadstring|execsync|spawnsync|spawn|new function)[\])]? ?\(`+leading+asValue),
	on("function + function(", `(?:^|[^\w.])function\(`+leading+mark+`.*\)\(`),
	on("exec execsync spawn spawnsync runinthiscontext runinnewcontext runincontext script",
		`(?:(?:child_?process\)?|\bcp|\bshell|\bproc)\.(?:exec|spawn)|\.(?:exec|spawn)sync|\.runin\w*context|vm\.script)\(`+leading+asValue),
	on("function + new·function(", `\bnew function\((?:\w+, ?)+`+leading+asValue),
	on("functiontype compile constructor shell + functiontype( ._compile( r.constructor( _shell(", `(?:\bfunctiontype|\._compile|constructor\.constructor|create_subprocess_shell)\(`+leading+asValue),
	on("require + require(", `\brequire\([\w./~-]*`+mark+`\)`),
	on("settimeout setinterval", `\bset(?:timeout|interval)\( ?`+mark+`\(`),
	on("subprocess popen check getoutput", `(?:subprocess\)?\.\w+|\bpopen|\bcheck_(?:call|output)|\bgetoutput)\( ?(?:args=)?`+leading+asValue),
}

// variableAsCommand has no word for a cue: findCues gives it each statement that starts with $ or a dot.
var variableAsCommand = on("", `^\$\{?`+mark+`\}?(?:$| [^=|])|^\. [\w./~$-]*`+mark)

// lookingAlike is a function that is only named like one that runs code, and an alphabet.
var lookingAlike = []*pattern{
	on(" + def· function· fn· func·", `\b(?:def|function|fn|func) \w+\(`),
	on(" + range(", mark+`\(\w+\) for \w+ in range\(`),
}

var encodedCommands = []*pattern{
	on("powershell pwsh + -e /e", `\b(powershell|pwsh)(?:\.exe)?\b.*[ ,][-/]e(?:c|n|nc[a-z]*)?[ ,]+(?:[a-z0-9+/]{16}|\$\w)`),
	on("eval + p,a,c,k", `\beval\(function\(p,a,c,k,e,[dr]\)`),
	on("eval + ([", `(?:^|[^\w.])eval\(\[(?:\d\w*, ?){2}`),
	on("import + base64,", `\bimport\(.?data:\w+/javascript`),
}
