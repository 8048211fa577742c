package main

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

var (
	fencedBlock  = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	codeSpan     = regexp.MustCompile("`[^`\n]*`")
	pageLink     = regexp.MustCompile(`\]\(([^):\s]+)\)`)
	pageHeading  = regexp.MustCompile(`(?m)^#+ (.*)`)
	notForAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
)

func TestLinksInTheDocsLeadSomewhere(t *testing.T) {
	for _, link := range brokenLinks(t, os.DirFS("../..")) {
		t.Error(link)
	}
}

func TestBrokenLinksAreFound(t *testing.T) {
	broken := brokenLinks(t, fstest.MapFS{
		"README.md":        {Data: []byte("# Top\n[a](docs/guides/a.md#configjson) [b](docs/b.md) [c](#end) [d](https://example.com) `[e](e.md)`")},
		"docs/guides/a.md": {Data: []byte("## `config.json`\n```\n# comment\n```\n[top](../../README.md#top) [no](#comment)")},
	})
	want := []string{"README.md: docs/b.md leads nowhere", "README.md: #end leads nowhere", "docs/guides/a.md: #comment leads nowhere"}
	if !slices.Equal(broken, want) {
		t.Errorf("found %q, want %q", broken, want)
	}
}

// brokenLinks checks each relative link of the README and the docs, with its anchor.
func brokenLinks(t *testing.T, repository fs.FS) []string {
	pages := []string{"README.md"}
	for _, pattern := range []string{"docs/*.md", "docs/*/*.md"} {
		found, err := fs.Glob(repository, pattern)
		if err != nil {
			t.Fatal(err)
		}
		pages = append(pages, found...)
	}
	prose := map[string]string{}
	for _, page := range pages {
		text, err := fs.ReadFile(repository, page)
		if err != nil {
			t.Fatal(err)
		}
		prose[page] = fencedBlock.ReplaceAllString(string(text), "")
	}
	var broken []string
	for _, page := range pages {
		for _, link := range pageLink.FindAllStringSubmatch(codeSpan.ReplaceAllString(prose[page], ""), -1) {
			file, anchor, _ := strings.Cut(link[1], "#")
			target := page
			if file != "" {
				target = path.Join(path.Dir(page), file)
			}
			_, err := fs.Stat(repository, target)
			if err != nil || anchor != "" && !slices.Contains(anchorsOf(prose[target]), anchor) {
				broken = append(broken, fmt.Sprintf("%s: %s leads nowhere", page, link[1]))
			}
		}
	}
	return broken
}

// anchorsOf names a page's headings as GitHub does.
func anchorsOf(prose string) []string {
	var anchors []string
	for _, heading := range pageHeading.FindAllStringSubmatch(prose, -1) {
		words := notForAnchor.ReplaceAllString(strings.ToLower(heading[1]), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}
