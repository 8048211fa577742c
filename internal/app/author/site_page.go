package author

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"errors"
	"fmt"
	"html"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/skillctl/skillctl/internal/files/atomicfile"
)

const (
	pageName = "index.html"
	// pageStart marks a page as one that skillctl may write again.
	pageStart = "<!doctype html>\n<!-- Written by skillctl, which replaces it. Delete this line to make the page your own. -->\n"
	// withoutJekyll tells GitHub Pages to serve folders whose names start with a dot.
	withoutJekyll = ".nojekyll"
)

var (
	//go:embed page/page.css
	pageStyle string
	//go:embed page/page.js
	pageScript string
)

func isOurPage(page io.Reader) bool {
	start, _ := io.ReadAll(io.LimitReader(page, 256)) // a page that cannot be read is not ours
	return bytes.HasPrefix(bytes.ReplaceAll(start, []byte("\r"), nil), []byte(pageStart))
}

// pageState says whether the site has a page, and if it does, whether skillctl wrote it.
func (s *site) pageState() (exists, isOurs bool) {
	page, err := os.Open(filepath.Join(s.root, pageName))
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist), false
	}
	defer page.Close()
	return true, isOurPage(page)
}

func (s *site) writePage() error {
	exists, isOurs := s.pageState()
	if !isOurs && (exists || !s.wantsPage) {
		return nil
	}
	// In a folder with other content, the file could switch off a site that Jekyll builds.
	if others, _ := fs.Glob(os.DirFS(s.root), "[^.]*"); others == nil {
		if err := atomicfile.WriteFile(filepath.Join(s.root, withoutJekyll), nil, 0o644); err != nil {
			return err
		}
	}
	return atomicfile.WriteFile(filepath.Join(s.root, pageName), []byte(s.page()), 0o644)
}

// page needs no other file. Its policy lets only its own style and script run, behind the escaping.
func (s *site) page() string {
	allow := func(text string) string {
		sum := sha256.Sum256([]byte(text))
		return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	}
	var page strings.Builder
	fmt.Fprintf(&page, `%s<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src %s; script-src %s">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Skills</title>
<style>%s</style>
<main>
<h1>Skills</h1>
<noscript><p>In each command, put this page's address in place of SITE.</p></noscript>
<input id="search" type="search" placeholder="Search" aria-label="Search the skills" hidden>
<p id="count" role="status"></p>
`, pageStart, allow(pageStyle), allow(pageScript), pageStyle)
	for _, e := range s.entries {
		// Only a plain name is safe in a command that people paste.
		if checkPlainName("a page", e.Name) == nil {
			e.writeSection(&page)
		}
	}
	fmt.Fprintf(&page, "</main>\n<script>%s</script>\n</html>\n", pageScript)
	return page.String()
}

func (e *entry) writeSection(page io.Writer) {
	number := ""
	if current := e.current(); current != nil {
		number = current.Number
	}
	fmt.Fprintf(page, `<section id="skill-%[1]s">
<h2><a href="#skill-%[1]s">%[1]s</a> <small>%[2]s</small></h2>
<p dir="auto">%[3]s</p>
<pre><code>skillctl install '<span class="site">SITE</span>#%[1]s'</code></pre>
`, e.Name, html.EscapeString(number), html.EscapeString(e.Description))
	if numbers := e.Versions.Numbers(); len(numbers) > 0 {
		fmt.Fprint(page, "<details><summary>Versions</summary><dl>\n")
		for _, number := range numbers {
			changelog := cmp.Or(e.Versions[e.Versions.Index(number.Original())].Changelog, "—")
			fmt.Fprintf(page, "<dt>%s</dt><dd dir=\"auto\">%s</dd>\n", html.EscapeString(number.Original()), html.EscapeString(changelog))
		}
		fmt.Fprint(page, "</dl></details>\n")
	}
	fmt.Fprint(page, "</section>\n")
}
