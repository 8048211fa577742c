package audit

const (
	netcat   = `\b(?:nc|ncat|netcat|telnet|openssl s_client)(?:\.exe|\.traditional|\.openbsd)?`
	anyShell = `(?:[\w/]*/)?(?:` + shell + `|cmd|powershell|pwsh)(?:\.exe)?\b`
	// socketName is what people call a connection.
	socketName = `(?:s|c|so|sock\w*|conn\w*|client)`
	netcatCue  = "nc ncat netcat telnet openssl "
)

var reverseShells = []detector{
	anyOf(
		on("tcp udp + /dev/", `(?:^|[^\w.-])`+anyShell+`(?: -[il]+)* ?(?:\d?[<>&]+\d? ?)+(/dev/(?:tcp|udp))/[\w$<{\[]`),
		on("tcp udp + /dev/", `(/dev/(?:tcp|udp))/\S+ .*(?:0[<>]&[12]|<&1)`),
		on("nc ncat netcat + -e -c", `\b(nc|ncat|netcat)(?:\.\w+)?[ ,](?:[^|`+tick+`]*[ ,])?(?:-[a-z]*[ec]|--(?:sh-)?exec)[ ,=]*`+anyShell),
		on(netcatCue+"+ |", `(?:^|[^\w.-])`+anyShell+`(?: -i| 2>&1| ?\d?< ?\S+)+ ?\| ?`+netcat+` `),
		on(netcatCue+"+ |", netcat+` [^|`+tick+`]*[\d$][^|`+tick+`]*\| ?`+anyShell),
		on("socat", `\b(socat)\b.*(?:(?:tcp|udp|ssl)[\w-]*:.* (?:exec|system):`+anyShell+`|(?:exec|system):`+anyShell+`.* (?:tcp|udp|openssl|ssl)[\w-]*:)`),
		on("inet + /inet/", `(/inet/tcp)/0/`),
	),
	together(on("tcp udp ztcp", `<> ?/dev/(?:tcp|udp)/|\bztcp \S`),
		on(shellCues+"do eval + >& <&", shell+`(?: -i)? \d?[<>]&[\d$]|^do \$\w+.* \d?>&\d|eval .*>&\d`)),
	together(on("dup2 reopen stdin + dup2 reopen open(stdin", `\bdup2\(|stdin\.reopen\(|open\(stdin, ?[<>]&`),
		on("connect connection tcpsocket socket", `connect(?:ion)?\(|tcpsocket|socket::inet|\.accept\(`),
		on(shellCues+"cmd pty system", anyShell+`|pty\.spawn|\bsystem ?\$_`)),
	together(on("stdin stdio + = :", `stdin(?:, [\w.]+)* ?= ?(?:`+socketName+`|\w+\.fileno\(\))(?:$|[ ,)])|\.stdin = \w+$|stdio: ?\[`+socketName+`,`),
		on("connect connection dial", `connect(?:ion)?\(|net\.dial`), on(shellCues+"cmd", anyShell)),
	together(on("pipe + .stdin", `\.pipe\(\w+\.stdin\)`), nodeSocket,
		on("spawn exec", `(?:spawn|exec)\(`+anyShell)),
	together(on("data + exec", `\b`+socketName+`\.on\(data,.*\bexec(?:sync)?\(\w+[.,)]`), nodeSocket),
	anyOf(on(shellCues+"+ <&", anyShell+` -i 0?<&[3-9] 1?>&[3-9]`)),
	together(on("onmessage + exec", `\.onmessage ?=.*\bexec(?:sync)?\(\w+\.data`), on("websocket", `new websocket\(`)),
	together(on("fsockopen tcpsocket", `fsockopen\(|tcpsocket\.(?:new|open)`),
		on(shellCues+"popen", anyShell+` (?:-i|\d?<&\d)|spawn\(`+anyShell+`.*=> ?tcpsocket|io\.popen\(\w+,|proc_open\(`+anyShell)),
	together(on("tcpclient", `sockets\.tcpclient`), on("getstream", `getstream\(`), on("iex expression", `\b(?:iex|invoke-expression)\b`)),
	together(on("processbuilder getruntime", `(?:processbuilder|\.exec)\(\[?`+anyShell), on("socket", `new socket\(`), on("getoutputstream", `getoutputstream`)),
	flow{sources: received, sinks: runners}.detect,
}

var nodeSocket = on("socket connect createconnection", `net\)?\.(?:socket|connect|createconnection)\(|\b(?:connect|createconnection)\(\d+, `)

// received is what arrives on a plain connection.
var received = []*pattern{
	on("recv recvfrom", `(\.recv(?:from)?)\(\w`),
	on("makefile + (", `\w(\.makefile)\(`),
	on("data + .on(", `\b`+socketName+`(\.on)\(data,`),
}
