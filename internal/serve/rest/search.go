package rest

import (
	"strconv"
	"strings"

	"github.com/skillctl/skillctl/internal/app/library"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/serve/access"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/registry"
)

// count reads a query parameter that is a whole number, or absent.
func (c *call) count(name string, absent int) (int, error) {
	value := c.URL.Query().Get(name)
	if value == "" {
		return absent, nil
	}
	n, err := strconv.Atoi(value)
	if err != nil {
		return 0, fault.New(fault.Usage, "%s cannot be %q", name, value).WithHint("Use a whole number.")
	}
	return n, nil
}

func (c *call) search() (_ any, err error) {
	given := c.URL.Query()
	request := library.SearchRequest{Dir: c.dir, Permitted: true, Hubs: given["hub"], Query: registry.Query{
		Text: strings.TrimSpace(given.Get("q")), Category: given.Get("category"), Risk: skill.Risk(given.Get("risk")),
	}}
	if request.Text == "" && request.Category == "" && request.Risk == "" {
		return nil, fault.New(fault.Usage, "search needs a query").WithHint("Give the words as q.")
	}
	if request.Local, err = c.flag("local"); err != nil {
		return nil, err
	}
	if c.level != access.Full { // the hubs would be asked with the owner's keys
		if len(request.Hubs) > 0 {
			return nil, fault.New(fault.Usage, "a caller who may only read cannot search the hubs").WithHint("Leave hub out.")
		}
		request.Local = true
	}
	if request.Limit, err = c.count("limit", 10); err != nil {
		return nil, err
	}
	if request.Offset, err = c.count("offset", 0); err != nil {
		return nil, err
	}
	found, err := library.Search(c.Context(), c.app, request)
	if err != nil {
		return nil, err
	}
	return found, nil
}
