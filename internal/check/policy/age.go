package policy

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Age is a length of time as a policy writes it: a number, and h, d or w.
type Age struct {
	time.Duration
	text string
}

func (a Age) String() string { return a.text }

// MarshalText keeps the spelling.
func (a Age) MarshalText() ([]byte, error) { return []byte(a.text), nil }

// UnmarshalText refuses a bare number, whose unit would be a guess.
func (a *Age) UnmarshalText(data []byte) error {
	const day = 24 * time.Hour
	units := map[string]time.Duration{"h": time.Hour, "hour": time.Hour, "d": day, "day": day, "w": 7 * day, "week": 7 * day}
	text := strings.ToLower(strings.TrimSpace(string(data)))
	unit := strings.TrimLeft(text, "0123456789")
	count, err := strconv.ParseUint(strings.TrimSuffix(text, unit), 10, 13) // 8,191 weeks still fit a Duration
	length := units[strings.TrimSuffix(strings.TrimSpace(unit), "s")]
	if text != "0" && (err != nil || length == 0) {
		return fmt.Errorf("%q is no age such as 12h, 3d or 2w", data)
	}
	*a = Age{time.Duration(count) * length, text}
	return nil
}
