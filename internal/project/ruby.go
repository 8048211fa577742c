package project

import "slices"

// readGemfile finds the literal `gem` calls, and the groups that they stand in.
func readGemfile(m manifest) error {
	m.add(Language, "Ruby", false)
	// blocks holds, for each open block, whether it is for development alone.
	var blocks []bool
	for _, s := range statements(m.text, "#") {
		switch verb := s.words[0]; {
		case verb == "gem" && len(s.texts) > 0 && !slices.Contains(s.words, "path"):
			m.add(Ruby, s.texts[0], slices.Contains(blocks, true) || s.namesDevGroup())
		case verb == "end" && len(blocks) > 0:
			blocks = blocks[:len(blocks)-1]
		case slices.Contains(s.words, "do"), verb == "if", verb == "unless", verb == "case":
			blocks = append(blocks, verb == "group" && s.namesDevGroup())
		}
	}
	return nil
}

func (s statement) namesDevGroup() bool {
	names := slices.Concat(s.words, s.texts)
	isDev := slices.Contains(names, "development") || slices.Contains(names, "test")
	return isDev && !slices.Contains(names, "production")
}
