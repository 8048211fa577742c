package mcpserver

import (
	"encoding/json"
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/skillctl/skillctl/internal/app/library"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/pkg/skill"
)

const (
	mostPerPage   = 100
	mostInspected = 10
)

// arguments are those of all tools. A key that a tool does not take is ignored,
// since some clients add their own.
type arguments struct {
	Query    string          `json:"query"`
	Category string          `json:"category"`
	Risk     skill.Risk      `json:"risk"`
	Slug     string          `json:"slug"`
	Slugs    []string        `json:"slugs"`
	Name     string          `json:"name"`
	Section  library.Section `json:"section"`
	File     string          `json:"file"`
	Offset   count           `json:"offset"`
	Limit    *count          `json:"limit"`
	Format   format          `json:"response_format"`

	// client is the name that the caller gives itself.
	client string
}

// count is a whole number from 0 up, which models also write as "5" or 5.0.
type count int

func (c *count) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	n, err := strconv.ParseFloat(strings.Trim(string(data), `"`), 64)
	if err != nil || n < 0 || n != math.Trunc(n) {
		return fault.New(fault.Usage, "offset and limit cannot be %s", prefix(string(data), 40)).WithHint("Give a whole number that is not negative.")
	}
	*c = count(min(n, math.MaxInt32/2))
	return nil
}

func (a *arguments) decode(raw json.RawMessage) error {
	var err error
	if len(raw) > 0 {
		err = json.Unmarshal(raw, a)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fault.New(fault.Usage, "%s cannot be a JSON %s", strings.TrimSpace("the argument "+mismatch.Field), mismatch.Value).
			WithHint("Follow the tool's input schema.")
	}
	if a.Format = format(strings.ToLower(string(a.Format))); a.Format != "" && a.Format != formatMarkdown && a.Format != formatJSON {
		return fault.New(fault.Usage, "there is no response_format %q", a.Format).WithHint("Use markdown or json.")
	}
	if err == nil && a.Limit != nil && *a.Limit == 0 {
		return fault.New(fault.Usage, "limit cannot be 0").WithHint("Give 1 to %d.", mostPerPage)
	}
	return err
}

func (a *arguments) limit(absent int) int {
	if a.Limit == nil {
		return absent
	}
	return min(int(*a.Limit), mostPerPage)
}

func required(name, value, hint string) error {
	if strings.TrimSpace(value) == "" {
		return fault.New(fault.Usage, "the argument %s is missing or empty", name).WithHint("%s", hint)
	}
	return nil
}
