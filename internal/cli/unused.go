package cli

import (
	"errors"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"
)

const unusedUsage = "only enabled skills that no agent has used for `DAYS`"

// dayCount is a flag's number of days, which may be typed as 30 or 30d. It is 0 until it is given.
type dayCount int

func (d *dayCount) Set(value string) error {
	days, err := strconv.ParseUint(strings.TrimSuffix(value, "d"), 10, 16)
	if err != nil || days == 0 {
		return errors.New("give a number of days, from 1 up")
	}
	*d = dayCount(days)
	return nil
}

func (d *dayCount) String() string { return strconv.Itoa(int(*d)) }
func (d *dayCount) Type() string   { return "days" }

func (d *dayCount) inWords() string { return english.Plural(int(*d), "day", "") }
