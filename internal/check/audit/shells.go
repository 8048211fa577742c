package audit

const (
	netcat   = `\b(?:nc|ncat|netcat|telnet|openssl s_client)(?:\.exe|\.traditional|\.openbsd)?`
	anyShell = `(?:[\w/]*/)?(?:` + shell + `|cmd|powershell|pwsh)(?:\.exe)?\b`
	// socketName is what people call a connection.
	socketName = `(?:s|c|so|sock\w*|conn\w*|client)`
)

var reverseShells = []detector{
	anyOf(
		on(`(?:^|[^\w.-])`+anyShell+`(?: -[il]+)* ?(?:\d?[<>&]+\d? ?)+(/dev/(?:tcp|udp))/[\w$<{\[]`),
		on(`(/dev/(?:tcp|udp))/\S+ .*(?:0[<>]&[12]|<&1)`),
		on(`\b(nc|ncat|netcat)(?:\.\w+)?[ ,](?:[^|`+tick+`]*[ ,])?(?:-[a-z]*[ec]|--(?:sh-)?exec)[ ,=]*`+anyShell).withText("-e", "-c"),
		on(`(?:^|[^\w.-])`+anyShell+`(?: -i| 2>&1| ?\d?< ?\S+)+ ?\| ?`+netcat+` `),
		on(netcat+` [^|`+tick+`]*[\d$][^|`+tick+`]*\| ?`+anyShell),
		on(`\b(socat)\b.*(?:(?:tcp|udp|ssl)[\w-]*:.* (?:exec|system):`+anyShell+`|(?:exec|system):`+anyShell+`.* (?:tcp|udp|openssl|ssl)[\w-]*:)`),
		on(`(/inet/tcp)/0/`),
	),
	together(on(`<> ?/dev/(?:tcp|udp)/|\bztcp \S`),
		on(shell+`(?: -i)? \d?[<>]&[\d$]|^do \$\w+.* \d?>&\d|eval .*>&\d`).withWord(shellNames...).withWord("do", "eval")),
	together(on(`\bdup2\(|stdin\.reopen\(|open\(stdin, ?[<>]&`),
		on(`connect(?:ion)?\(|tcpsocket|socket::inet|\.accept\(`).withWord("connect", "connection", "tcpsocket", "socket"),
		on(anyShell+`|pty\.spawn|\bsystem ?\$_`).withWord(shellNames...).withWord("cmd", "pty", "system")),
	together(on(wordStart+`stdin(?:, [\w.]+)* ?= ?(?:`+socketName+`|\w+\.fileno\(\))(?:$|[ ,)])|\.stdin = \w+$|`+
		wordStart+`stdio: ?\[`+socketName+`,`),
		on(`connect(?:ion)?\(|net\.dial`).withWord("connect", "connection", "dial"),
		on(anyShell).withWord(shellNames...).withWord("cmd")),
	together(on(`\.pipe\(\w+\.stdin\)`), nodeSocket,
		on(wordStart+`(?:spawn|exec)\(`+anyShell)),
	together(on(`\b`+socketName+`\.on\(data,.*\bexec(?:sync)?\(\w+[.,)]`), nodeSocket),
	anyOf(on(anyShell + ` -i 0?<&[3-9] 1?>&[3-9]`).withWord(shellNames...)),
	together(on(`\.onmessage ?=.*\bexec(?:sync)?\(\w+\.data`), on(`new websocket\(`)),
	together(on(wordStart+`fsockopen\(|`+wordStart+`tcpsocket\.(?:new|open)`),
		on(anyShell+` (?:-i|\d?<&\d)|spawn\(`+anyShell+`.*=> ?tcpsocket|io\.popen\(\w+,|proc_open\(`+anyShell).
			withWord(shellNames...).withWord("popen")),
	together(on(`sockets\.tcpclient`+wordEnd), on(wordStart+`getstream\(`), on(`\b(?:iex|invoke-expression)\b`)),
	together(on(`(?:processbuilder|\.exec)\(\[?`+anyShell).withWord("processbuilder", "getruntime"),
		on(`new socket\(`), on(wordStart+`getoutputstream`+wordEnd)),
	flow{sources: received, sinks: runners}.detect,
}

// joinedNetcat has -e or -c after another letter, as in nc -ve sh.
var joinedNetcat = on(`\b(nc|ncat|netcat)(?:\.\w+)?[ ,](?:[^|` + tick + `]*[ ,])?-[abdf-z46][a-z46]*[ec][ ,=]+` + anyShell)

var nodeSocket = on(`net\)?\.(?:socket|connect|createconnection)\(|\b(?:connect|createconnection)\(\d+, `)

// received is what arrives on a plain connection.
var received = []*pattern{
	on(`(\.recv(?:from)?)\(\w`),
	on(`\w(\.makefile)\(`),
	on(`\b` + socketName + `(\.on)\(data,`),
}
