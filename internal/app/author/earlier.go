package author

import (
	"archive/zip"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/pkg/skill"
)

// packedFolder reports whether Zip could have written an archive, and for which folder.
func packedFolder(data io.ReaderAt, size int64) (folder string, packed bool) {
	var start [4]byte
	if _, err := data.ReadAt(start[:], 0); err != nil || string(start[:]) != "PK\x03\x04" {
		return "", false
	}
	archive, err := zip.NewReader(data, size)
	if err != nil || archive.Comment != "" {
		return "", false
	}
	var mains []string
	for _, file := range archive.File {
		if !file.Modified.Equal(packedAt) || file.Method != zip.Deflate {
			return "", false
		}
		if strings.EqualFold(path.Base(file.Name), skill.FileName) && strings.Count(file.Name, "/") <= 1 {
			mains = append(mains, path.Dir(file.Name))
		}
	}
	switch {
	case len(mains) == 0:
		return "", false
	case slices.Contains(mains, "."):
		return "", true
	}
	return mains[0], true
}

// checkReplaceable refuses an output file that holds anything but an earlier archive.
// An empty one, as mktemp makes, has nothing to lose.
func checkReplaceable(output string) error {
	info, err := os.Stat(output)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return fault.Disk("write", output, err)
	}
	if info.Mode().IsRegular() {
		file, err := os.Open(output)
		if err != nil {
			return fault.Disk("read", output, err)
		}
		defer file.Close()
		if _, packed := packedFolder(file, info.Size()); packed || info.Size() == 0 {
			return nil
		}
	}
	return fault.New(fault.Conflict, "%s exists, and is not an archive that pack wrote", output).WithHint("Move it away, or write somewhere else.")
}

// withoutEarlierOutput leaves out what packing this skill into its own folder has put
// there: its archives under any name, and sites. An archive of another skill stays,
// since a skill may ship one on purpose.
func withoutEarlierOutput(name string, files skill.Files) (kept skill.Files, leftOut []string) {
	sites, hasPage := map[string]bool{}, map[string]bool{}
	for _, file := range files {
		if dir, name := path.Split(file.Path); name == pageName {
			hasPage[dir] = isOurPage(file.Open())
		}
		folder, packed := packedFolder(file.Open(), file.Size())
		dir := path.Dir(file.Path)
		switch {
		case packed && strings.HasSuffix("/"+dir, "/"+siteFolder):
			sites[dir] = true
			leftOut = append(leftOut, file.Path)
		case packed && folder == name:
			leftOut = append(leftOut, file.Path)
		default:
			kept = append(kept, file)
		}
	}
	kept = slices.DeleteFunc(kept, func(file skill.File) bool {
		dir, name := path.Split(file.Path)
		return sites[path.Clean(dir)] && name == indexName || hasPage[dir] && (name == pageName || name == withoutJekyll)
	})
	return kept, leftOut
}
