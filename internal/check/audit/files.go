package audit

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/skillctl/skillctl/internal/files/textfile"
	"github.com/skillctl/skillctl/pkg/skill"
)

// nativeFormat names the kind of machine code that data starts as, if any.
func nativeFormat(data []byte) string {
	switch magic := string(data[:min(len(data), 4)]); magic {
	case "\x7fELF":
		return "ELF"
	case "\xfe\xed\xfa\xce", "\xfe\xed\xfa\xcf", "\xce\xfa\xed\xfe", "\xcf\xfa\xed\xfe":
		return "Mach-O"
	case "\xca\xfe\xba\xbe":
		return "Mach-O or a Java class"
	}
	if bytes.HasPrefix(data, []byte("MZ")) && bytes.IndexByte(data[:min(len(data), 64)], 0) >= 0 {
		return "Windows"
	}
	return ""
}

func nativeExecutable(d *document) []sighting {
	if format := nativeFormat(d.fileStart); format != "" {
		return []sighting{{0, format, fmt.Sprintf("%x", d.file.Sum())}}
	}
	return nil
}

func lockedArchive(d *document) []sighting {
	const flagsAt, encrypted = 6, 1
	data := d.fileStart
	if len(data) > flagsAt+2 && bytes.HasPrefix(data, []byte("PK\x03\x04")) && binary.LittleEndian.Uint16(data[flagsAt:])&encrypted != 0 {
		return []sighting{{0, "", fmt.Sprintf("%x", d.file.Sum())}}
	}
	return nil
}

func declaredRisk(d *document) []sighting {
	if !strings.EqualFold(d.file.Path, skill.FileName) || d.fileStart == nil {
		return nil
	}
	head, _, _ := strings.Cut(d.text, "\n---\n")
	if head = strings.ToLower(head[:min(len(head), 1<<18)]); !strings.Contains(head, "risk") {
		return nil
	}
	at := riskKey().FindStringIndex(head)
	if at == nil {
		return nil
	}
	s, _ := skill.Parse(d.file.Path, d.fileStart, skill.Limits{}) // validate reports what is wrong with the file
	if s == nil || s.Risk != skill.RiskCritical && s.Risk != skill.RiskOffensive {
		return nil
	}
	return []sighting{{textfile.LineAt(head, at[0]), string(s.Risk), string(s.Risk)}}
}

var riskKey = lazy(`\brisk["']? *:`)

func forkBombs(d *document) (seen []sighting) {
	if !strings.Contains(d.plain, "|:") && !strings.Contains(d.plain, "| :") {
		return nil
	}
	for i := range int32(len(d.statements)) {
		if strings.Contains(d.at(i), ":()") && forkBomb().MatchString(d.at(i)) {
			seen = append(seen, d.sight(i, "a fork bomb"))
		}
	}
	return seen
}
