package cli

import (
	"fmt"
	"strings"

	"github.com/skillctl/skillctl/internal/check/abilities"
	"github.com/skillctl/skillctl/internal/ui/term"
)

// abridgedList names the first few items, unless all are asked for.
func abridgedList(items []string, all bool) string {
	const most = 12
	if len(items) > most && !all {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}

// abilityLines has a line that is safe to print for each kind of ability.
func (in *invocation) abilityLines(set *abilities.Set) (lines []string) {
	for _, kind := range set.Kinds() {
		lines = append(lines, kind.Label+": "+term.Line(abridgedList(kind.Items, in.out.Verbose)))
	}
	return lines
}

func (in *invocation) printNewAbilities(prefix string, added *abilities.Set) {
	for _, line := range in.newAbilityLines(prefix, added) {
		in.out.Print(line)
	}
}

func (in *invocation) newAbilityLines(prefix string, added *abilities.Set) (lines []string) {
	for _, line := range in.abilityLines(added) {
		lines = append(lines, prefix+in.out.Style.Caution("[new] "+line))
	}
	return lines
}
