// Package servers is the user's list of MCP servers, and all that `skillctl mcp` does with it.
//
// The rest of the MCP code has other jobs:
//   - pkg/mcpclient reads the list's section of config.json, and connects to servers.
//   - internal/agents/mcpfile reads and writes each agent's own file of servers.
//   - internal/serve/mcpserver is skillctl's own server, which offers the skills.
//   - internal/serve/gateway adds the listed servers' tools to that server.
package servers

import (
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/config"
	"github.com/skillctl/skillctl/internal/secret"
	"github.com/skillctl/skillctl/pkg/mcpclient"
)

// List is the user's MCP servers, as config.json has them.
type List struct{ app *app.App }

// NewList reads nothing yet.
func NewList(a *app.App) List { return List{app: a} }

// Entry is an entry of the list as people and scripts see it: with its secrets masked.
type Entry struct {
	Key string `json:"key"`
	mcpclient.Config
	// Awaits names the unset variable that keeps the entry off.
	Awaits string `json:"awaits,omitempty"`
	// Problem says what is wrong with the entry as it is written.
	Problem string `json:"problem,omitempty"`
}

// Change is what happened to one entry, in the list or in an agent's file.
type Change struct {
	Key string `json:"key"`
	// Action is add, update, remove, enable, disable or skip.
	Action string `json:"action"`
	Agent  string `json:"agent,omitempty"`
	File   string `json:"file,omitempty"`
	Reason string `json:"reason,omitempty"`
}

// Changes is the outcome of a changing command.
type Changes struct {
	Changes  []Change `json:"changes"`
	Warnings []string `json:"warnings"`
}

func noChanges() Changes { return Changes{Changes: []Change{}, Warnings: []string{}} }

// File is the list in config.json. What it reads is not masked.
func (l List) File() mcpclient.File {
	return mcpclient.File{Path: l.app.Home.Config(), Getenv: l.app.Getenv}
}

// Entries describes the list as it is now, in order of key.
func (l List) Entries() ([]Entry, error) {
	list, err := l.File().Read()
	if err != nil {
		return nil, err
	}
	clients := []Entry{}
	for _, key := range list.Keys() {
		clients = append(clients, describe(key, list[key]))
	}
	return clients, nil
}

// Misplaced names the keys of config.json that hold servers as an agent's file would, and are not read.
func (l List) Misplaced() (keys []string) {
	inSection, _ := config.Section[map[string]json.RawMessage](l.app.Config, "mcp") // reading the list reports it
	for _, key := range []string{"mcpServers", "servers"} {
		if atTop, _ := config.Section[json.RawMessage](l.app.Config, key); atTop != nil {
			keys = append(keys, key)
		}
		if inSection[key] != nil {
			keys = append(keys, "mcp."+key)
		}
	}
	return keys
}

// Entry describes one entry.
func (l List) Entry(key string) (Entry, error) {
	config, err := l.config(key)
	return describe(key, config), err
}

func describe(key string, config mcpclient.Config) Entry {
	client := Entry{Key: key, Config: config.Masked(), Awaits: config.Awaits()}
	client.Enabled = config.Active()
	if err := config.Validate(); err != nil {
		client.Problem = err.Error()
	}
	return client
}

func (l List) config(key string) (mcpclient.Config, error) {
	list, err := l.File().Read()
	if err != nil {
		return mcpclient.Config{}, err
	}
	return find(list, key)
}

func find(list mcpclient.List, key string) (mcpclient.Config, error) {
	config, known := list[key]
	if !known {
		return config, fault.New(fault.NotFound, "there is no MCP server %s", key).
			WithHint("%s", fault.DidYouMean(key, list.Keys(), "See `skillctl mcp list`."))
	}
	return config, nil
}

var keyPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_.-]{0,63}$`) })

// Add puts a new entry in the list. Only with replace may it take the place of another.
func (l List) Add(ctx context.Context, key string, config mcpclient.Config, replace bool) (Changes, error) {
	return l.edit(ctx, "mcp add", []string{key}, func(list mcpclient.List, key string) (string, error) {
		return add(list, key, config, replace)
	})
}

func add(list mcpclient.List, key string, config mcpclient.Config, replace bool) (action string, err error) {
	old, taken := list[key]
	if !taken && !keyPattern().MatchString(key) {
		return "", fault.New(fault.Invalid, "%q cannot be the key of an MCP server", key).
			WithHint("Use up to 64 letters, digits, dots, dashes and underscores.")
	}
	if err := config.Validate(); err != nil {
		return "", AboutServer(key, err)
	}
	if strayMask(config, old) {
		return "", fault.New(fault.Invalid, "MCP server %s: a masked value stands where no such secret is stored", key).
			WithHint("Give the real value. A mask keeps a secret only where it was shown, and unchanged.")
	}
	if config.Name == "" {
		config.Name = key
	}
	switch {
	case !taken:
		action = "add"
	case sameEntry(old, config):
		return "skip", nil
	case replace:
		action = "update"
	default:
		return "", fault.New(fault.NameTaken, "there is already another MCP server %s", key).
			WithHint("Choose another key, or replace it with --force.")
	}
	list[key] = config
	return action, nil
}

func sameEntry(a, b mcpclient.Config) bool {
	return a.SameServer(b) && a.Name == b.Name && a.Description == b.Description && a.Enabled == b.Enabled
}

// Update lets change edit an entry as Entry shows it. A masked value that comes back keeps its secret.
func (l List) Update(ctx context.Context, key string, change func(shown mcpclient.Config) mcpclient.Config) (Changes, error) {
	return l.edit(ctx, "mcp update", []string{key}, func(list mcpclient.List, key string) (string, error) {
		stored, err := find(list, key)
		if err != nil {
			return "", err
		}
		config := change(describe(key, stored).Config)
		if config.Enabled == stored.Active() {
			config.Enabled = stored.Enabled // an entry that awaits a variable is shown as off
		}
		return add(list, key, config.Unmasked(stored), true)
	})
}

// strayMask reports whether saving config would store a mask in the place of a secret.
func strayMask(config, stored mcpclient.Config) bool {
	values := func(c mcpclient.Config) (all []string) {
		c.Map(func(value string) string {
			all = append(all, value)
			return value
		})
		return all
	}
	known := values(stored)
	return slices.ContainsFunc(values(config), func(value string) bool {
		return strings.Contains(value, secret.Stars) && !slices.Contains(known, value)
	})
}

// Enable switches entries on or off.
func (l List) Enable(ctx context.Context, on bool, keys ...string) (Changes, error) {
	command := "mcp disable"
	if on {
		command = "mcp enable"
	}
	return l.edit(ctx, command, keys, func(list mcpclient.List, key string) (string, error) {
		config, err := find(list, key)
		if err != nil || config.Enabled == on {
			return "skip", err
		}
		return setEnabled(list, key, on), nil
	})
}

// Toggle switches an entry off if it is shown as enabled, and on if not.
func (l List) Toggle(ctx context.Context, key string) (Changes, error) {
	return l.edit(ctx, "mcp toggle", []string{key}, func(list mcpclient.List, key string) (string, error) {
		config, err := find(list, key)
		if err != nil {
			return "", err
		}
		return setEnabled(list, key, !config.Active()), nil
	})
}

func setEnabled(list mcpclient.List, key string, on bool) (action string) {
	config := list[key]
	config.Enabled = on
	list[key] = config
	if on {
		return "enable"
	}
	return "disable"
}

// Remove takes entries out of the list.
func (l List) Remove(ctx context.Context, keys ...string) (Changes, error) {
	result, err := l.edit(ctx, "mcp remove", keys, func(list mcpclient.List, key string) (string, error) {
		_, err := find(list, key)
		delete(list, key)
		return "remove", err
	})
	var removed []string
	for _, change := range result.Changes {
		removed = append(removed, change.Key)
	}
	result.Warnings = append(result.Warnings, l.stillExported(removed)...)
	return result, err
}

// keepFirst returns the first of several failures, and keeps the later ones as warnings.
func (c *Changes) keepFirst(first, next error) error {
	if first == nil {
		return next
	}
	c.Warnings = append(c.Warnings, next.Error())
	return first
}

// AboutServer puts a server's key in front of a failure.
func AboutServer(key string, err error) error {
	if errors.Is(err, context.Canceled) {
		return err
	}
	known := fault.From(err)
	return fault.New(known.Code, "MCP server %s: %w", key, err).WithHint("%s", known.Hint)
}
