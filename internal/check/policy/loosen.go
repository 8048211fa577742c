package policy

import (
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/format/address"
)

// Loosenings says, a sentence each, what the policies after let pass that those before did not.
// Policies are compared file by file, so a rule that only moved to another file is named too.
func Loosenings(before, after Set) (lines []string) {
	for _, old := range before {
		i := slices.IndexFunc(after, func(p *Policy) bool { return address.Stored(p.File).Origin() == address.Stored(old.File).Origin() })
		if i < 0 {
			lines = append(lines, "The policy of "+old.File+" is dropped.")
			continue
		}
		for _, change := range old.loosenedIn(after[i]) {
			lines = append(lines, "The policy of "+old.File+" "+change+".")
		}
	}
	return lines
}

func (p *Policy) loosenedIn(next *Policy) (changes []string) {
	switch added := missingFrom(p.Allow, next.Allow); {
	case p.Allow != nil && next.Allow == nil:
		changes = append(changes, "now allows any source")
	case p.Allow != nil && added != "":
		changes = append(changes, "now allows "+added)
	}
	if dropped := missingFrom(next.Deny, p.Deny); dropped != "" {
		changes = append(changes, "no longer denies "+dropped)
	}
	if p.forbidsRisk() && !next.forbidsRisk() {
		changes = append(changes, "now lets audit errors be accepted")
	}
	if next.MinAge.Duration < p.MinAge.Duration {
		changes = append(changes, "now takes versions younger than "+p.MinAge.text)
	}
	for _, signer := range p.Signers {
		switch i := slices.IndexFunc(next.Signers, func(s Signer) bool { return s.Source.text == signer.Source.text }); {
		case i < 0:
			changes = append(changes, "no longer asks for a signature on "+signer.Source.text)
		case next.Signers[i].Path != signer.Path || next.Certificates[signer.Path] != p.Certificates[signer.Path]:
			changes = append(changes, "trusts other certificates for "+signer.Source.text)
		}
	}
	if p.Untracked != "" && next.Untracked == "" {
		changes = append(changes, "now allows skills that the manifest lacks")
	}
	return changes
}

// missingFrom joins those of the patterns that no pattern of the list takes in.
func missingFrom(list, patterns []Pattern) string {
	var missing []string
	for _, pattern := range patterns {
		takesIn := func(wider Pattern) bool {
			return wider.text == pattern.text || wider.namesSource() && wider.place.Holds(pattern.place)
		}
		if !slices.ContainsFunc(list, takesIn) {
			missing = append(missing, pattern.text)
		}
	}
	return strings.Join(missing, ", ")
}
