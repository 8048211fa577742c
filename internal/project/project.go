// Package project reads what a software project depends on, and finds the packages that
// are installed for it. It runs nothing, and all that it reads is untrusted.
package project

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/textfile"
)

// Ecosystem says how a dependency is named.
type Ecosystem string

// Maven also stands for Gradle, whose names are the same.
const (
	NPM      Ecosystem = "npm"
	Python   Ecosystem = "python"
	Go       Ecosystem = "go"
	Cargo    Ecosystem = "cargo"
	Maven    Ecosystem = "maven"
	Ruby     Ecosystem = "ruby"
	Composer Ecosystem = "composer"
	// Image is a container image, and Action a step of a GitHub workflow.
	Image  Ecosystem = "image"
	Action Ecosystem = "action"
	// Language and Tool are what a manifest implies by being there.
	Language Ecosystem = "language"
	Tool     Ecosystem = "tool"
)

// Dependency is something that a manifest names directly. The project's own packages are none.
type Dependency struct {
	Ecosystem Ecosystem
	Name      string
	// Dev is set for what only builds or tests the project.
	Dev bool
	// File is the manifest, with slashes, from the project's root.
	File string
}

// Project is what the manifests below a folder say.
type Project struct {
	Dependencies []Dependency
	// Warnings name each manifest that could not be read, and why.
	Warnings []string
}

const (
	// Manifests are looked for so many folders down, and below that only where a workspace lists them.
	searchDepth = 2
	mostFolders = 5000
	mostBytes   = 4 << 20
)

// aside are folders whose manifests are not the project's own.
var aside = []string{
	"node_modules", "vendor", "third_party", "site-packages", "venv", "target", "build", "dist", "out",
	"testdata", "fixtures", "test", "tests", "example", "examples", "sample", "samples", "template", "templates", "doc", "docs",
}

// Read reads the manifests in and below root. No link leads it out of root.
func Read(root string) (*Project, error) {
	confined, err := os.OpenRoot(root)
	if err != nil {
		return nil, fault.Disk("read", root, err)
	}
	defer confined.Close()
	r := &reader{files: confined.FS(), visited: map[string]bool{}, own: map[Dependency]bool{}}
	r.queue = []folder{{".", 0}, {".github/workflows", searchDepth}}
	for i := 0; i < len(r.queue); i++ {
		if i == mostFolders {
			r.Warnings = append(r.Warnings, fmt.Sprintf("only the first %d folders of %s were looked at", mostFolders, root))
			break
		}
		r.readFolder(r.queue[i])
	}
	r.Dependencies = slices.DeleteFunc(r.Dependencies, func(d Dependency) bool {
		return r.own[Dependency{Ecosystem: d.Ecosystem, Name: d.Name}]
	})
	return &r.Project, nil
}

type folder struct {
	path  string
	depth int
}

type reader struct {
	Project
	files fs.FS
	queue []folder
	// visited holds folders and files, and own the packages that the project itself defines.
	visited map[string]bool
	own     map[Dependency]bool
}

func (r *reader) readFolder(dir folder) {
	if r.visited[dir.path] {
		return
	}
	r.visited[dir.path] = true
	if info, err := fs.Stat(r.files, dir.path); err != nil || !info.IsDir() {
		return
	}
	entries, _ := fs.ReadDir(r.files, dir.path) // a folder that cannot be listed has no manifest for us
	for _, entry := range entries {
		name := entry.Name()
		file := path.Join(dir.path, name)
		if !entry.IsDir() {
			r.readFile(file, parserFor(file))
		} else if dir.depth < searchDepth && name[0] != '.' && !slices.Contains(aside, strings.ToLower(name)) {
			r.queue = append(r.queue, folder{file, dir.depth + 1})
		}
	}
}

// parser reads one kind of manifest.
type parser func(m manifest) error

func parserFor(file string) parser {
	dir, name := path.Split(strings.ToLower(file))
	isYAML := strings.HasSuffix(name, ".yml") || strings.HasSuffix(name, ".yaml")
	switch {
	case dir == ".github/workflows/" && isYAML:
		return readWorkflow
	case isYAML && (strings.HasPrefix(name, "compose.") || strings.HasPrefix(name, "docker-compose")):
		return readCompose
	case name == "dockerfile", name == "containerfile", path.Ext(name) == ".dockerfile",
		strings.HasPrefix(name, "dockerfile.") && path.Ext(name) != ".dockerignore":
		return readDockerfile
	case path.Ext(name) == ".txt" && (strings.Contains(name, "requirements") || path.Base(dir) == "requirements"):
		return readRequirements
	case strings.HasSuffix(name, ".versions.toml"):
		return readVersionCatalog
	}
	switch name {
	case "package.json":
		return readPackageJSON
	case "pnpm-workspace.yaml":
		return readPnpmWorkspace
	case "pyproject.toml":
		return readPyproject
	case "pipfile":
		return readPipfile
	case "go.mod":
		return readGoMod
	case "go.work":
		return readGoWork
	case "cargo.toml":
		return readCargo
	case "pom.xml":
		return readPOM
	case "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts":
		return readGradle
	case "gemfile", "gems.rb":
		return readGemfile
	case "composer.json":
		return readComposer
	case ".gitlab-ci.yml":
		return readGitLabCI
	}
	return nil
}

func (r *reader) readFile(file string, parse parser) {
	if parse == nil || r.visited[file] {
		return
	}
	r.visited[file] = true
	text, err := readText(r.files, file)
	if err == nil {
		err = parse(manifest{reader: r, file: file, text: text})
	}
	if err != nil {
		reason, _, _ := strings.Cut(strings.TrimLeft(strings.TrimPrefix(err.Error(), file), ": "), "\n")
		r.Warnings = append(r.Warnings, file+" is left out: "+reason)
	}
}

// readText refuses a pipe before opening it, since that would wait for a writer.
func readText(files fs.FS, file string) (string, error) {
	info, err := fs.Stat(files, file)
	switch {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", fault.New(fault.Invalid, "it is not a plain file")
	case info.Size() > mostBytes:
		return "", fault.New(fault.Invalid, "it is larger than %d MiB", mostBytes>>20)
	}
	data, err := fs.ReadFile(files, file)
	if err != nil {
		return "", err
	}
	return textfile.Decode(file, data)
}

// manifest is one file, and what its parser reports to.
type manifest struct {
	reader     *reader
	file, text string
}

func (m manifest) add(ecosystem Ecosystem, name string, dev bool) {
	if name != "" {
		m.reader.Dependencies = append(m.reader.Dependencies, Dependency{ecosystem, name, dev, m.file})
	}
}

// defines notes a package of the project's own, on which its other packages may depend.
func (m manifest) defines(ecosystem Ecosystem, name string) {
	m.reader.own[Dependency{Ecosystem: ecosystem, Name: name}] = true
}

// members queues a workspace's folders. A pattern may have * and **, and one with ! is ignored.
func (m manifest) members(patterns []string) {
	for _, pattern := range patterns {
		for _, stars := range []string{"*", "*/*", "*/*/*"} {
			found, _ := fs.Glob(withoutLinks{m.reader.files}, path.Join(path.Dir(m.file), strings.Replace(pattern, "**", stars, 1))) // a bad pattern names nothing
			for _, dir := range found {
				first, _, _ := strings.Cut(dir, "/")
				if !strings.Contains(dir, "node_modules") && !slices.Contains(aside, first) {
					m.reader.queue = append(m.reader.queue, folder{dir, searchDepth})
				}
			}
			if !strings.Contains(pattern, "**") {
				break
			}
		}
	}
}

// withoutLinks lists no link. Links to the folder that they are in would multiply a pattern's matches with each star.
type withoutLinks struct{ fs.FS }

// Stat implements fs.StatFS. Without it a file would be opened, and a pipe would wait for a writer.
func (w withoutLinks) Stat(name string) (fs.FileInfo, error) { return fs.Stat(w.FS, name) }

// ReadDir implements fs.ReadDirFS.
func (w withoutLinks) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(w.FS, name)
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return entry.Type()&fs.ModeSymlink != 0 }), err
}

func sortedKeys[V any](table map[string]V) []string { return slices.Sorted(maps.Keys(table)) }
