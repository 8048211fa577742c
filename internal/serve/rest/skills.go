package rest

import (
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/author"
	"github.com/skillctl/skillctl/internal/app/change"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/pkg/workspace"
)

// flag reads a query parameter that is true, false or absent.
func (c *call) flag(name string) (bool, error) {
	value := c.URL.Query().Get(name)
	on, err := strconv.ParseBool(value)
	if err != nil && value != "" {
		return false, fault.New(fault.Usage, "%s cannot be %q", name, value).WithHint("Use true or false.")
	}
	return on, nil
}

func (c *call) listSkills() (any, error) {
	active, err := c.flag("active")
	if err != nil {
		return nil, err
	}
	skills, warnings, err := c.app.Skills(c.Context())
	if err != nil {
		return nil, err
	}
	skills = slices.DeleteFunc(skills, func(s app.Skill) bool { return active && !s.Enabled })
	return struct {
		Skills   []app.Skill `json:"skills"`
		Warnings []string    `json:"warnings"`
	}{append([]app.Skill{}, skills...), append([]string{}, warnings...)}, nil
}

// apply runs a change on the workspace that the server was started in.
func (c *call) apply(request change.Request) (any, error) {
	outcome := change.Run(c.Context(), c.app, request)
	switch {
	case outcome.OnlyFailed():
		return nil, outcome.Error
	case outcome.Error != nil:
		return outcome, outcome.Error
	}
	return outcome, nil
}

// placement is the part of a body that install's flags would give.
type placement struct {
	Agents     []string `json:"agents"`
	Copy       bool     `json:"copy"`
	NoEnable   bool     `json:"no_enable"`
	Force      bool     `json:"force"`
	AllowRisky bool     `json:"allow_risky"`
}

func (p placement) installation() workspace.Installation {
	return workspace.Installation{Agents: p.Agents, Copy: p.Copy, NoEnable: p.NoEnable, Force: p.Force, AllowRisky: p.AllowRisky}
}

func (c *call) createSkill() (any, error) {
	var body struct {
		placement
		Name    string            `json:"name"`
		Content string            `json:"content"`
		Files   map[string]string `json:"files"`
	}
	if err := decode(c, &body); err != nil {
		return nil, err
	} else if body.Content == "" {
		return nil, fault.New(fault.Usage, "the body has no content").WithHint("Send the text of SKILL.md as content.")
	}
	files := map[string]string{}
	maps.Copy(files, body.Files)
	files[skill.FileName] = body.Content
	return c.apply(change.Call(nil, func(ctx context.Context, ws *workspace.Workspace) (workspace.Report, error) {
		return author.Submit(ctx, c.app, ws, body.Name, files, body.installation())
	}))
}

func (c *call) installSkills() (any, error) {
	var body struct {
		placement
		Address string   `json:"address"`
		Skills  []string `json:"skills"`
		All     bool     `json:"all"`
		Follow  bool     `json:"follow"`
		Plugin  string   `json:"plugin"`
		Deps    bool     `json:"deps"`
		Version string   `json:"version"`
		As      string   `json:"as"`
	}
	if err := decode(c, &body); err != nil {
		return nil, err
	}
	// A bare name is refused too, since a catalog can resolve it to a folder.
	if c.app.IsLocalAddress(body.Address) || body.Address == "" || address.IsBareName(body.Address) {
		return nil, fault.New(fault.Invalid, "the API installs from remote addresses only").
			WithHint("Give an address such as github.com/owner/repo/skill, or send the files to POST /api/skills.")
	}
	request := change.InstallOptions{
		Addresses: []string{body.Address}, How: body.installation(), Follow: body.Follow,
		Pick: hub.Request{Skills: body.Skills, All: body.All, Version: body.Version, Plugin: body.Plugin, Needs: body.Deps},
	}
	request.How.As = body.As
	return c.apply(change.Install(c.app, request))
}

func (c *call) enableSkill() (any, error)  { return c.selecting(change.Enable) }
func (c *call) disableSkill() (any, error) { return c.selecting(change.Disable) }
func (c *call) deleteSkill() (any, error)  { return c.selecting(change.Remove) }

func (c *call) selecting(request func(workspace.Selection) change.Request) (any, error) {
	force, err := c.flag("force")
	if err != nil {
		return nil, err
	}
	which := workspace.Selection{Names: []string{c.PathValue("name")}, Agents: c.URL.Query()["agent"], Force: force}
	return c.apply(request(which))
}
