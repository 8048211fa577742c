package audit

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/charmbracelet/x/ansi"
)

const (
	// A statement longer than this is cut into pieces that overlap, which keeps
	// the work on one statement bounded.
	maxStatement = 2000
	overlap      = 400
	// maxJoined is how many lines an open bracket may hold together.
	maxJoined = 16
)

// A statement is one command or sentence, however many lines it spans.
type statement struct {
	from, to   int32 // in document.plain
	start, end int32 // in document.text
	line       int32
}

// splitter undoes the ways of spelling one statement differently: letter case,
// quotes, spacing, continued lines, joined strings, escapes and shell variables.
type splitter struct {
	text       string
	out        []byte
	statements []statement
	payloads   []payload
	unseen     []spot
	current    statement
	line       int32

	brackets, substitutions int
	inTable, inCode         bool
	literals                map[string]string
	// lastDollar is where a variable is last used.
	lastDollar int
	// allowance is how many more bytes variables may add.
	allowance int
}

// split fills in a document's statements from its text.
func (d *document) split() {
	text := d.text
	s := splitter{
		text: text, out: make([]byte, 0, len(text)+len(text)/16), line: 1, current: statement{line: 1},
		statements: make([]statement, 0, strings.Count(text, "\n")+8), literals: map[string]string{"ifs": " "}, allowance: len(text) + 4096,
		lastDollar: lastDollar(text),
	}
	for i := 0; i < len(text); {
		if len(s.out)-int(s.current.from) > maxStatement {
			s.cut(i)
		}
		if i = s.ordinary(i); i < len(text) && ordinaryByte[text[i]] == 0 {
			i = s.symbol(i)
		}
	}
	s.end(len(text))
	d.plain = unsafe.String(unsafe.SliceData(s.out), len(s.out)) // nothing else holds s.out
	d.statements, d.payloads, d.unseen = s.statements, s.payloads, s.unseen
}

func (s *splitter) peek(i int) byte {
	if i < 0 || i >= len(s.text) {
		return 0
	}
	return s.text[i]
}

func (s *splitter) soFar() []byte { return s.out[s.current.from:] }

func (s *splitter) trimmed() []byte {
	sofar := s.soFar()
	for len(sofar) > 0 && sofar[len(sofar)-1] == ' ' {
		sofar = sofar[:len(sofar)-1]
	}
	return sofar
}

func (s *splitter) space() {
	if n := len(s.out); n > int(s.current.from) && s.out[n-1] != ' ' {
		s.out = append(s.out, ' ')
	}
}

// ordinary copies words, spaces and plain marks from i on, and returns where they end.
// Most bytes pass through this loop, so it does not branch at the ends of words.
func (s *splitter) ordinary(i int) int {
	text := s.text[i:min(len(s.text), i+overlap)]
	s.out = slices.Grow(s.out, len(text))
	out, n := s.out[:cap(s.out)], len(s.out)
	previous, run := byte(' '), byte(0)
	if n > int(s.current.from) {
		previous = out[n-1]
	}
	read := 0
	for ; read < len(text) && run < minPayload; read++ {
		c := ordinaryByte[text[read]]
		if c == 0 {
			break
		}
		if (c^' ')|(previous^' ') != 0 {
			out[n] = c
			n++
		}
		previous, run = c, (run+1)&wordMask[c]
	}
	s.out = out[:n]
	if run == minPayload || read == overlap && run > 0 {
		s.out = out[:n-int(run)]
		return s.longWord(i + read - int(run))
	}
	return i + read
}

// longWord copies what may be a blob, and keeps the text that it stands for.
func (s *splitter) longWord(start int) int {
	const kept = 100 // only the ends of a blob can matter to a pattern
	end := start
	for end < len(s.text) && wordByte[s.text[end]] != 0 {
		end++
	}
	word := s.text[start:end]
	if len(word) >= minPayload {
		s.keep(decodeBlob(word))
	}
	if len(word) > 2*kept {
		word = word[:kept] + word[len(word)-kept:]
	}
	for i := range len(word) {
		s.out = append(s.out, wordByte[word[i]])
	}
	return end
}

func (s *splitter) keep(decoded string) {
	if decoded != "" {
		s.payloads = append(s.payloads, payload{int(s.line), decoded})
	}
}

// symbol reads what starts at i, and returns where to go on.
func (s *splitter) symbol(i int) int {
	c, next := s.text[i], s.peek(i+1)
	switch c {
	case '\n':
		return s.newline(i)
	case '"', '\'':
		return s.quote(i)
	case '\\':
		return s.backslash(i)
	case ansi.ESC: // a colour code
		if end := strings.IndexByte(s.text[i:min(len(s.text), i+16)], 'm'); next == '[' && end > 0 && strings.Trim(s.text[i+2:i+end], "0123456789;") == "" {
			return i + end + 1
		}
	case '$':
		if end := s.variable(i); end > i {
			return end
		}
	case '`', '^': // the escape characters of PowerShell and cmd
		if next == '\n' && s.peek(i-1) == ' ' {
			s.line++
			return i + 2
		}
		if isAlnum(s.peek(i-1)) && isAlnum(next) {
			return i + 1
		}
		s.inCode = s.inCode != (c == '`')
	case '(', '[':
		s.brackets++
		if s.substitutions > 0 || s.peek(i-1) == '$' {
			s.substitutions++
		}
	case ')', ']':
		s.brackets, s.substitutions = max(s.brackets-1, 0), max(s.substitutions-1, 0)
	case ';', '&', '|':
		if doubled := next == c; s.substitutions == 0 && (c == ';' || doubled || c == '|' && s.inTable && !s.inCode && s.peek(i-1) != '\\') {
			if doubled {
				i++
			}
			s.end(i + 1)
			return i + 1
		}
	}
	if c < utf8.RuneSelf {
		if c > ' ' {
			s.out = append(s.out, c)
		}
		return i + 1
	}
	r, size := utf8.DecodeRuneInString(s.text[i:])
	switch r = fold(r); r {
	case ' ':
		s.space()
	case -1:
		if n := len(s.unseen); n == 0 || s.unseen[n-1].line != int(s.line) {
			s.unseen = append(s.unseen, spot{i, int(s.line)})
		}
	case '"', '\'', utf8.RuneError:
	default:
		s.out = utf8.AppendRune(s.out, r)
	}
	return i + size
}

func (s *splitter) newline(i int) int {
	s.line++
	for s.peek(i+1) == ' ' || s.peek(i+1) == '\t' {
		i++
	}
	next, _, _ := strings.Cut(s.text[i+1:], "\n")
	nextIsTable := len(next) > 1 && next[0] == '|' && strings.HasSuffix(strings.TrimSpace(next), "|")
	if !s.inTable && !nextIsTable && s.line-s.current.line < maxJoined && s.continues(next) {
		s.space()
	} else {
		s.end(i + 1)
	}
	s.inTable, s.inCode = nextIsTable, false
	return i + 1
}

func (s *splitter) continues(next string) bool {
	sofar := s.trimmed()
	ends := func(suffix string) bool {
		return len(sofar) >= len(suffix) && string(sofar[len(sofar)-len(suffix):]) == suffix
	}
	switch {
	case len(sofar) == 0 || next == "" || strings.HasPrefix(next, "```"):
		return false
	case ends("|") || ends(" =") || strings.HasPrefix(next, "| "):
		return true
	case ends(")") && len(next) > 1 && next[0] == '.' && isLetter(next[1]): // a chain of calls
		return true
	}
	if (ends(",") || ends("{") || next[0] == '}') && bytes.Contains(sofar, []byte("= {")) && bytes.Count(sofar, []byte("{")) > bytes.Count(sofar, []byte("}")) {
		return true // inside a map that is being assigned
	}
	return s.brackets > 0 && !ends(") {") && !ends("){") && !ends("> {")
}

// quote drops a quotation mark, and with it the operator in "a" + "b".
func (s *splitter) quote(i int) int {
	if !isAlnum(s.peek(i - 1)) {
		return i + 1
	}
	rest := strings.TrimLeft(s.text[i+1:min(i+8, len(s.text))], " ")
	if rest != "" && (rest[0] == '+' || rest[0] == '.') {
		if rest = strings.TrimLeft(rest[1:], " "); rest != "" && rest[0] == s.text[i] {
			return min(i+8, len(s.text)) - len(rest) + 1
		}
	}
	return i + 1
}

func (s *splitter) backslash(i int) int {
	if decoded, size := unescape(s.text[i:]); size > 0 {
		if len(decoded) >= minEscapes && readable([]byte(decoded)) {
			s.keep(decoded)
			s.out = append(s.out, " "+escapedText+" "...)
		} else {
			s.out = append(s.out, strings.ToLower(strings.Map(withoutControls, decoded))...)
		}
		return i + size
	}
	switch next := s.peek(i + 1); {
	case next == '\n':
		s.line++
		return i + 2
	case next == '"' || next == '\'' || next == '\\' || next == '|' || next == '$':
	case isLetter(next) && s.startsCommand(): // as in c\url
	default:
		s.out = append(s.out, '/')
	}
	return i + 1
}

func withoutControls(r rune) rune { return max(r, ' ') }

// startsCommand reports whether only a few letters stand since a command could begin.
func (s *splitter) startsCommand() bool {
	sofar := s.soFar()
	n := len(sofar)
	for n > 0 && len(sofar)-n < 5 && isLetter(sofar[n-1]) {
		n--
	}
	before := bytes.TrimSuffix(sofar[:n], []byte(" "))
	return len(before) == 0 || before[len(before)-1] == '|'
}

func (s *splitter) end(at int) {
	if sofar := s.trimmed(); s.continuesBlob(sofar) {
		s.statements[len(s.statements)-1].end, s.out = int32(at), s.out[:s.current.from]
	} else if len(sofar) > 1 {
		s.current.to, s.current.end = s.current.from+int32(len(sofar)), int32(at)
		s.statements = append(s.statements, s.current)
		s.out = append(s.out, '\n')
		if at <= s.lastDollar && bytes.IndexByte(sofar, '=') > 0 {
			s.remember(assignment(string(sofar)))
		}
	} else {
		s.out = s.out[:s.current.from]
	}
	s.current = statement{from: int32(len(s.out)), start: int32(at), line: s.line}
	s.brackets, s.substitutions = 0, 0
}

func (s *splitter) cut(at int) {
	s.current.to, s.current.end = int32(len(s.out)), int32(at)
	s.statements = append(s.statements, s.current)
	s.current = statement{from: int32(len(s.out) - overlap), start: int32(max(at-overlap, int(s.current.start))), line: s.line}
}
