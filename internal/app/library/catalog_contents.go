package library

import (
	"crypto/sha256"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/files/packed"
	"github.com/skillctl/skillctl/internal/files/stamp"
	"github.com/skillctl/skillctl/pkg/skill"
)

// contents describes the tree of one commit, so that neither an update nor the index has to read it.
// The zero value stands for no tree, and makes an update read everything.
type contents struct {
	// commitDir is the name of the commit's folder in the cache.
	commitDir string
	files     []treeFile
	// folders is the Folders of the hub's listing.
	folders map[string]string
}

// treeFile has its SHA-256 as a string, which then needs no copy when it is read.
type treeFile struct{ path, sum string }

// A tree that an earlier release stored has neither of these files.
func (cs Catalogs) filesFile(c Catalog) string   { return filepath.Join(cs.commitDir(c), "files") }
func (cs Catalogs) foldersFile(c Catalog) string { return filepath.Join(cs.commitDir(c), "folders") }

func (cs Catalogs) saveContents(c Catalog, files []treeFile, folders map[string]string) error {
	const usualBytes = 96
	out := packed.NewWriter(usualBytes * len(files))
	out.Number(uint64(len(files)))
	for _, file := range files {
		out.Text(file.path)
		out.Text(file.sum)
	}
	if err := out.Save(cs.filesFile(c)); err != nil {
		return err
	}
	out = packed.NewWriter(usualBytes * len(folders))
	out.Number(uint64(cs.app.Limits.SkillFileBytes))
	out.Number(uint64(len(folders)))
	for folder, id := range folders {
		out.Text(folder)
		out.Text(id)
	}
	return out.Save(cs.foldersFile(c))
}

func (cs Catalogs) readFiles(c Catalog) []treeFile {
	in, err := packed.Open(cs.filesFile(c))
	if err != nil {
		return nil
	}
	files := make([]treeFile, in.Number())
	for i := range files {
		files[i] = treeFile{in.Text(), in.Text()}
	}
	return files
}

// sumsOf lists a commit's tree for the index.
func (cs Catalogs) sumsOf(c Catalog) iter.Seq2[string, [sha256.Size]byte] {
	return func(yield func(string, [sha256.Size]byte) bool) {
		for _, file := range cs.readFiles(c) {
			if !yield(file.path, [sha256.Size]byte([]byte(file.sum))) {
				return
			}
		}
	}
}

// contentsOf gives what an update of c can start from. Under another size limit, other files would be left out.
func (cs Catalogs) contentsOf(c Catalog) contents {
	if cs.app.DryRun || !c.isGit() || !app.IsFolder(cs.treeDir(c)) {
		return contents{}
	}
	files := cs.readFiles(c)
	in, err := packed.Open(cs.foldersFile(c))
	if files == nil || err != nil || in.Number() != uint64(cs.app.Limits.SkillFileBytes) {
		return contents{}
	}
	count := in.Number()
	folders := make(map[string]string, count)
	for range count {
		folder := in.Text()
		folders[folder] = in.Text()
	}
	return contents{filepath.Base(cs.commitDir(c)), files, folders}
}

func lacksAny(tree string, files []treeFile) bool {
	folder := stamp.Open(tree)
	defer folder.Close()
	return slices.ContainsFunc(files, func(file treeFile) bool { return folder.Stamp(file.path) == stamp.Missing })
}

// compare takes a listing that was made since old. It gives all the files of the listing's
// commit, those of them that are new or changed, and the paths that are gone.
func (old contents) compare(listing hub.Listing) (all []treeFile, changed skill.Files, removed []string) {
	all = make([]treeFile, 0, len(old.files)+len(listing.Files))
	inChangedFolders := map[string]string{}
	for _, file := range old.files {
		folder := file.path[:max(0, strings.LastIndexByte(file.path, '/'))]
		if id, known := old.folders[folder]; known && id == listing.Folders[folder] {
			all = append(all, file)
		} else {
			inChangedFolders[file.path] = file.sum
		}
	}
	changed = make(skill.Files, 0, len(listing.Files))
	for _, file := range listing.Files {
		sum := file.Sum()
		all = append(all, treeFile{file.Path, string(sum[:])})
		if inChangedFolders[file.Path] != string(sum[:]) {
			changed = append(changed, file)
		}
		delete(inChangedFolders, file.Path)
	}
	for file := range inChangedFolders {
		removed = append(removed, file)
	}
	return all, changed, removed
}
