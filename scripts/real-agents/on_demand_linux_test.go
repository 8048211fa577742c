package realagents

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/skillctl/skillctl/internal/check/tokens"
	"github.com/skillctl/skillctl/internal/testkit/mockmodel"
)

// serverLimit is the most tokens that keeping any number of skills on demand may add to a request.
const serverLimit = 1200

func TestFiveHundredSkillsCostWhatTenDo(t *testing.T) {
	forEach(t, func(w *world) {
		const description = "Plan and check a voyage along the coast, with charts, tides and weather. Use when the user asks about a passage, a harbour, a mooring or an anchorage. "
		enabled := []string{"skillctl", "install", "--global"}
		for i := range 10 {
			w.writeSkill(fmt.Sprintf("~/ten/zz-%03d", i), description+description)
			enabled = append(enabled, w.path(fmt.Sprintf("~/ten/zz-%03d", i)))
		}
		w.run(enabled...)
		// Claude Code sends only the names of MCP tools until the model asks for them, unless that is switched off.
		firstRequests := func() (requests []string) {
			env := w.env
			for _, search := range []string{"true", "false"} {
				w.env = append(slices.Clone(env), "ENABLE_TOOL_SEARCH="+search)
				requests = append(requests, w.prompt("hi")[0])
			}
			w.env = env
			return requests
		}
		alone := firstRequests()

		for i := range 489 {
			w.writeSkill(fmt.Sprintf("~/rest/skills/zz-more-%03d", i), description+description)
		}
		w.writeSkill("~/rest/skills/zz-more-knots", "Tie a bowline, a clove hitch or a sheet bend.")
		w.run("skillctl", "install", "--global", "--all", w.path("~/rest"))
		w.run("skillctl", "enable", "--global", "--on-demand", "zz-more-*")
		w.run("skillctl", "mcp", "export", "--self", "--global", "-a", w.id)
		for i, request := range firstRequests() {
			added := tokens.Estimate(request) - tokens.Estimate(alone[i])
			w.Logf("tool search %v: %d tokens with ten skills alone, and %d more (%d bytes) with 490 on demand; `context` says %d",
				i == 0, tokens.Estimate(alone[i]), added, len(request)-len(alone[i]), w.report("context").Agents[0].Server)
			if added > serverLimit || !strings.Contains(request, "mcp__skillctl__skills_search") {
				w.Errorf("the server is missing, or adds over %d tokens", serverLimit)
			}
			if len(w.listed(request)) != 10 || strings.Count(request, "zz-000") != 1 || strings.Contains(request, "zz-more") {
				w.Errorf("it does not list the ten once each: %q", w.listed(request))
			}
		}

		requests := w.prompt("Tie up the boat",
			mockmodel.Call{Tool: "ToolSearch", Arguments: `{"query":"select:mcp__skillctl__skills_search,mcp__skillctl__skills_read"}`},
			mockmodel.Call{Tool: "mcp__skillctl__skills_search", Arguments: `{"query":"bowline hitch"}`},
			mockmodel.Call{Tool: "mcp__skillctl__skills_read", Arguments: `{"slug":"zz-more-knots","section":"full"}`})
		if !strings.Contains(requests[2], "slug: zz-more-knots") || !strings.Contains(requests[3], "The body of zz-more-knots.") {
			w.Error("the model was not given the skill")
		}
		if used := w.claimed("usage"); !slices.Equal(used, []string{"zz-more-knots"}) {
			w.Errorf("`usage` has %q", used)
		}
	}, claude)
}
