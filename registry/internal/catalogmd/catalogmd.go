// Package catalogmd reads and writes CATALOG.md: a heading for each category,
// above a table or a list of its skills.
package catalogmd

import (
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/skillctl/skillctl/internal/format/names"
)

// FileName is matched in any letter case.
const FileName = "CATALOG.md"

// Listing is what a catalog says about one skill.
type Listing struct {
	Category string
	Tags     []string
}

// Catalog is a parsed file.
type Catalog struct {
	byPath, byName map[string]Listing
}

var (
	countSuffix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\s*[(（]\d+( skills?)?[)）]$`) })
	linkedName  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\[(.*?)\]\(<?([^)>]*)>?\)`) })
	listMarker  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([-*+]|\d+[.)])\s+`) })
	// notContent matches code blocks and comments, which hold examples and retired rows.
	notContent = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("(?ms)^ *```.*?^ *```|^ *~~~.*?^ *~~~|^ *<!--.*?-->")
	})
)

// Parse never fails: a line that lists no skill is prose.
func Parse(text string) *Catalog {
	text = strings.ReplaceAll(text, "\u00a0", " ") // as pasted from a web page
	if strings.Contains(text, "```") || strings.Contains(text, "~~~") || strings.Contains(text, "<!--") {
		text = notContent().ReplaceAllString(text, "")
	}
	c := &Catalog{map[string]Listing{}, map[string]Listing{}}
	category, inTable, nameColumn, tagsColumn := "", false, 0, -1
	lines := strings.Split(text+"\n", "\n")
	for i, line := range lines[:len(lines)-1] {
		line, next := strings.TrimSpace(line), strings.TrimSpace(lines[i+1])
		isItem := listMarker().MatchString(line)
		isRow := strings.HasPrefix(line, "|") || !isItem && strings.Contains(line, "|") && (inTable || isRule(next))
		switch {
		case strings.HasPrefix(line, "##"), line != "" && !isItem && !isRow && len(next) > 1 && strings.Trim(next, "-") == "":
			category, inTable, nameColumn, tagsColumn = categoryOf(line), false, 0, -1
		case category == "" || isRule(line):
		case isRow && isRule(next):
			header := splitCells(line)
			inTable, nameColumn, tagsColumn = true, max(0, column(header, "skill", "name", "skill name")), column(header, "tags")
		case isRow:
			cells, listing := splitCells(line), Listing{Category: category}
			if tagsColumn >= 0 && tagsColumn < len(cells) {
				listing.Tags = splitTags(cells[tagsColumn])
			}
			if nameColumn < len(cells) {
				c.add(cells[nameColumn], listing)
			}
		case isItem:
			if name := itemName(listMarker().ReplaceAllString(line, "")); name != "" {
				c.add(name, Listing{Category: category})
			}
		case line != "":
			inTable = false
		}
	}
	return c
}

func categoryOf(heading string) string {
	name := strings.TrimLeft(heading, "#")
	if open := strings.TrimRight(name, "#"); strings.HasSuffix(open, " ") { // C# keeps its sign
		name = open
	}
	name = countSuffix().ReplaceAllString(strings.TrimSpace(name), "")
	if inner, bold := strings.CutPrefix(name, "**"); bold && strings.HasSuffix(inner, "**") {
		return countSuffix().ReplaceAllString(strings.TrimSuffix(inner, "**"), "")
	}
	return name
}

// itemName is the link or name that starts a list item, or "" if the item is a sentence.
func itemName(item string) string {
	if bare := strings.TrimLeft(item, "*"); strings.HasPrefix(bare, "[") {
		return bare
	}
	name, rest, _ := strings.Cut(strings.Replace(item, "：", ": ", 1), " ")
	first, _ := utf8.DecodeRuneInString(strings.TrimSpace(rest))
	if rest == "" || strings.ContainsAny(name, "`*:") || strings.ContainsRune("-–—(:", first) {
		return name
	}
	return ""
}

func isRule(line string) bool {
	return strings.Contains(line, "|") && strings.Contains(line, "-") && strings.Trim(line, "|-: \t") == ""
}

func column(header []string, titles ...string) int {
	return slices.IndexFunc(header, func(cell string) bool { return slices.Contains(titles, strings.ToLower(strings.Trim(cell, "*"))) })
}

func splitCells(row string) []string {
	cells := strings.Split(strings.ReplaceAll(strings.TrimPrefix(row, "|"), `\|`, "\x00"), "|")
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(strings.ReplaceAll(cell, "\x00", "|"))
	}
	return cells
}

func splitTags(cell string) (tags []string) {
	for tag := range strings.SplitSeq(cell, ",") {
		if tag = strings.Trim(tag, "` "); tag != "" {
			tags = append(tags, tag)
		}
	}
	return tags
}

// add keeps the first listing of a skill.
func (c *Catalog) add(cell string, listing Listing) {
	keep := func(in map[string]Listing, key string) {
		if _, listed := in[key]; !listed {
			in[key] = listing
		}
	}
	if link := linkedName().FindStringSubmatch(strings.Trim(cell, "*")); link != nil {
		cell = link[1]
		if target, err := url.PathUnescape(link[2]); err == nil {
			if strings.EqualFold(path.Base(target), "SKILL.md") {
				target = path.Dir(target)
			}
			keep(c.byPath, path.Clean(target))
		}
	}
	keep(c.byName, strings.ToLower(strings.Trim(cell, "`*: ")))
	keep(c.byName, names.Folder(cell))
}

// Find looks a skill up by its folder, relative to the catalog's, then by
// its name as names.Folder spells it.
func (c *Catalog) Find(folder, name string) (Listing, bool) {
	if listing, ok := c.byPath[folder]; ok {
		return listing, true
	}
	// A nested skill may be listed as parent/child.
	for tail, more := strings.ToLower(folder), true; more; _, tail, more = strings.Cut(tail, "/") {
		if listing, ok := c.byName[tail]; ok {
			return listing, true
		}
	}
	listing, ok := c.byName[name]
	return listing, ok
}

// Row is one skill to write.
type Row struct {
	Listing
	Name, Folder, Description string
}

// Format writes rows that are sorted by category. Each name links to its
// folder, which tells skills of one name apart.
func Format(rows []Row) string {
	var out strings.Builder
	fmt.Fprintf(&out, "# Skill Catalog\n\nTotal skills: %d\n", len(rows))
	for len(rows) > 0 {
		count := slices.IndexFunc(rows, func(row Row) bool { return row.Category != rows[0].Category })
		if count < 0 {
			count = len(rows)
		}
		fmt.Fprintf(&out, "\n## %s (%d)\n\n| Skill | Description | Tags |\n| --- | --- | --- |\n", rows[0].Category, count)
		for _, row := range rows[:count] {
			fmt.Fprintf(&out, "| [`%s`](%s) | %s | %s |\n", cell(strings.Map(dropMarkup, row.Name)),
				strings.ReplaceAll(url.PathEscape(row.Folder), "%2F", "/"),
				strings.NewReplacer("<", "&lt;", "[", `\[`).Replace(cell(row.Description)), cell(strings.Join(row.Tags, ", ")))
		}
		rows = rows[count:]
	}
	return out.String()
}

func cell(text string) string {
	return strings.ReplaceAll(strings.Join(strings.Fields(text), " "), "|", `\|`)
}

func dropMarkup(r rune) rune {
	if strings.ContainsRune("`[]", r) {
		return -1
	}
	return r
}
