package site

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/hub/internal/source"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/spool"
	"github.com/skillctl/skillctl/internal/files/textfile"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/internal/format/names"
	"github.com/skillctl/skillctl/internal/web"
	"github.com/skillctl/skillctl/pkg/skill"
)

// bundle is QwenPaw's convention for a skill in JSON: a flat map of files, trees
// for references/ and scripts/, or both.
type bundle struct {
	Name       string
	Content    string
	SkillMD    string `json:"skill_md"`
	SkillMDAlt string `json:"skillMd"`

	Files, References, Scripts node
	Skill                      *bundle
	// Skills is set if the document is a well-known index after all.
	Skills json.RawMessage
}

// node is a file's text or a folder. Any other value is neither.
type node struct {
	text   *string
	folder map[string]node
}

// UnmarshalJSON decodes in one pass, however deep the folders go.
func (n *node) UnmarshalJSON(data []byte) error {
	var value any
	err := json.Unmarshal(data, &value)
	*n = nodeOf(value)
	return err
}

func nodeOf(value any) (n node) {
	switch value := value.(type) {
	case string:
		n.text = &value
	case map[string]any:
		n.folder = make(map[string]node, len(value))
		for name, child := range value {
			n.folder[name] = nodeOf(child)
		}
	}
	return n
}

func (b *bundle) main() string {
	return cmp.Or(b.Content, b.SkillMD, b.SkillMDAlt, *cmp.Or(b.Files.folder[skill.FileName].text, new("")))
}

// These keep the decoding of a bundle within about 100 MB. Text is copied a few times
// on the way, and each small value takes a few hundred bytes.
const (
	maxJSONBytes  = 12 << 20
	maxJSONTokens = 200_000
)

func tooMuchJSON(label string) error {
	return fault.New(fault.Invalid, "%s is JSON of more than 12 MiB, or of more than 200,000 keys, values and brackets", label).
		WithHint("Ask its owner for a zip, which may be as large as any skill.")
}

func hasTooManyTokens(text string) bool {
	if len(text) <= maxJSONTokens {
		return false
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	for range maxJSONTokens + 1 {
		if _, err := decoder.Token(); err != nil {
			return false // the end, or a mistake that decoding will name
		}
	}
	return true
}

// readJSON is the one reader that holds a whole download in memory, so it takes one at a time.
func (h *Hub) readJSON(t target, reply web.Download) (*document, error) {
	if reply.Size() > h.Limits.Bytes+int64(h.Limits.Files)*2048 {
		return nil, source.TooLarge("the download from "+t.service.Name, h.Limits)
	}
	if reply.Size() > maxJSONBytes {
		return nil, tooMuchJSON(t.label)
	}
	done := spool.TakeTurn(reply.Size())
	defer done()
	data, err := skill.File{Path: t.label, Content: reply.Content}.Bytes()
	if err != nil {
		return nil, err
	}
	text, err := textfile.Decode(t.label, data)
	if err != nil {
		return nil, err
	}
	if hasTooManyTokens(text) {
		return nil, tooMuchJSON(t.label)
	}
	var b bundle
	if err := textfile.DecodeJSON(t.label, text, &b); err != nil {
		return nil, err
	}
	if b.main() == "" && b.Skill != nil {
		b = *b.Skill
	}
	if b.main() == "" && b.Skills != nil {
		found, err := h.readIndex(t, web.Reply{Data: data, URL: reply.URL})
		return &document{index: found}, err
	}
	if b.main() == "" {
		if t.isFile {
			return nil, fault.New(fault.Invalid, `%s is JSON, but has no SKILL.md in "content" or "files"`, t.label).WithHint(address.Forms)
		}
		return nil, nil
	}
	d := &document{name: names.Folder(b.Name)}
	texts := map[string]string{}
	d.addFolder(texts, "", b.Files)
	for _, tree := range []struct {
		prefix string
		node
	}{{"references/", b.References}, {"scripts/", b.Scripts}} {
		if len(tree.folder) > 0 {
			maps.DeleteFunc(texts, func(path, _ string) bool { return strings.HasPrefix(path, tree.prefix) })
			d.addFolder(texts, tree.prefix, tree.node)
		}
	}
	texts[skill.FileName] = b.main()
	if len(texts) > h.Limits.Files {
		return nil, source.TooMany(t.label, h.Limits)
	}
	var files skill.Files
	for _, path := range slices.Sorted(maps.Keys(texts)) {
		content, err := spool.Keep(strings.NewReader(texts[path]), int64(len(texts[path])))
		if err != nil {
			return nil, err
		}
		files = append(files, skill.File{Path: path, Mode: 0o644, Content: content})
	}
	d.tree, err = source.TreeOf(t.label, files, h.Limits)
	return d, err
}

func (d *document) addFolder(texts map[string]string, prefix string, folder node) {
	for _, name := range slices.Sorted(maps.Keys(folder.folder)) {
		switch child, path := folder.folder[name], prefix+name; {
		case !fs.ValidPath(path) || path == "." || len(path) > 4096:
			d.warnings = append(d.warnings, fmt.Sprintf("the path %q could escape the skill's folder, and was left out", web.Excerpt(path)))
		case child.text != nil:
			texts[path] = *child.text
		case child.folder != nil:
			d.addFolder(texts, path+"/", child)
		default:
			d.warnings = append(d.warnings, fmt.Sprintf("%q is not text, and was left out", path))
		}
	}
}
