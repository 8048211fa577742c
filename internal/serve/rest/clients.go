package rest

import (
	"cmp"
	"encoding/json"

	"github.com/skillctl/skillctl/internal/app/servers"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/pkg/mcpclient"
)

// client is what `mcp show` prints, and how the connection stands.
type client struct {
	servers.Entry
	Connection connection `json:"connection"`
}

type connection struct {
	// State is one of the manager's, or else disabled, or stopped where no gateway runs.
	State mcpclient.State `json:"state"`
	Tools int             `json:"tools"`
	Error *fault.Error    `json:"error,omitempty"`
}

func (c *call) withConnections(entries ...servers.Entry) []client {
	running := map[string]mcpclient.Status{}
	if c.gateway != nil {
		c.gateway.Reload() // so that the state is that of the entries just read or written
		for _, status := range c.gateway.Status() {
			running[status.Key] = status
		}
	}
	clients := []client{}
	for _, entry := range entries {
		status := running[entry.Key]
		link := connection{State: cmp.Or(status.State, "stopped"), Tools: len(status.Tools)}
		if !entry.Enabled {
			link.State = "disabled"
		} else if status.Err != nil {
			link.Error = fault.From(status.Err)
		}
		clients = append(clients, client{entry, link})
	}
	return clients
}

func (c *call) listClients() (any, error) {
	entries, err := servers.NewList(c.app).Entries()
	if err != nil {
		return nil, err
	}
	return map[string][]client{"clients": c.withConnections(entries...)}, nil
}

func (c *call) getClient() (any, error) {
	entry, err := servers.NewList(c.app).Entry(c.PathValue("key"))
	if err != nil {
		return nil, err
	}
	return c.withConnections(entry)[0], nil
}

// clientFields is a body that creates or updates. A field that is left out stays as it is.
type clientFields struct {
	Key         string               `json:"key"`
	Name        *string              `json:"name"`
	Description *string              `json:"description"`
	Enabled     *bool                `json:"enabled"`
	Transport   *mcpclient.Transport `json:"transport"`
	Command     *string              `json:"command"`
	Args        *[]string            `json:"args"`
	Env         *map[string]string   `json:"env"`
	Cwd         *string              `json:"cwd"`
	URL         *string              `json:"url"`
	Headers     *map[string]string   `json:"headers"`

	// These are ignored, so that what GET gave can be sent back whole.
	Awaits, Problem, Connection json.RawMessage
}

func (f clientFields) over(c mcpclient.Config) mcpclient.Config {
	// An address in the place of a command, or the other way round, changes the transport.
	url := or(f.URL, "") != ""
	command := or(f.Command, "") != ""
	if f.Transport == nil && url != command && url == (c.Transport == mcpclient.Stdio) {
		c = mcpclient.Config{Name: c.Name, Description: c.Description, Enabled: c.Enabled}
	}
	return mcpclient.Config{
		Name: or(f.Name, c.Name), Description: or(f.Description, c.Description), Enabled: or(f.Enabled, c.Enabled),
		Transport: or(f.Transport, c.Transport), Command: or(f.Command, c.Command), Args: or(f.Args, c.Args),
		Env: or(f.Env, c.Env), Cwd: or(f.Cwd, c.Cwd), URL: or(f.URL, c.URL), Headers: or(f.Headers, c.Headers),
	}
}

func or[T any](sent *T, current T) T {
	if sent != nil {
		return *sent
	}
	return current
}

func (c *call) createClient() (any, error) {
	var fields clientFields
	if err := decode(c, &fields); err != nil {
		return nil, err
	}
	changes, err := servers.NewList(c.app).Add(c.Context(), fields.Key, fields.over(mcpclient.Config{Enabled: true}), false)
	if fault.Is(err, fault.NameTaken) {
		err = fault.From(err).WithHint("Choose another key, or change that one with PUT.")
	}
	return c.changedClient(fields.Key, changes, err)
}

func (c *call) updateClient() (any, error) {
	key := c.PathValue("key")
	var fields clientFields
	if err := decode(c, &fields); err != nil {
		return nil, err
	} else if fields.Key != "" && fields.Key != key {
		return nil, fault.New(fault.Invalid, "the key of %s cannot be changed", key).WithHint("Create the new one, and delete this one.")
	}
	changes, err := servers.NewList(c.app).Update(c.Context(), key, fields.over)
	return c.changedClient(key, changes, err)
}

func (c *call) toggleClient() (any, error) {
	changes, err := servers.NewList(c.app).Toggle(c.Context(), c.PathValue("key"))
	return c.changedClient(c.PathValue("key"), changes, err)
}

func (c *call) deleteClient() (any, error) {
	changes, err := servers.NewList(c.app).Remove(c.Context(), c.PathValue("key"))
	if c.gateway != nil {
		c.gateway.Reload()
	}
	return changes, err
}

func (c *call) changedClient(key string, changes servers.Changes, err error) (any, error) {
	if err != nil {
		return changes, err
	}
	entry, err := servers.NewList(c.app).Entry(key)
	if err != nil {
		return changes, err
	}
	return struct {
		servers.Changes
		Client client `json:"client"`
	}{changes, c.withConnections(entry)[0]}, nil
}
