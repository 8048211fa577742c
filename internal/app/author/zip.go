package author

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/skillctl/skillctl/internal/files/spool"
	"github.com/skillctl/skillctl/pkg/skill"
)

// packedAt is the time of every entry, which also marks an archive as one of pack's.
var packedAt = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

// Zip archives files below folder, which may be "". The same files give the same bytes.
func Zip(folder string, files skill.Files) ([]byte, error) {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, file := range slices.SortedFunc(slices.Values(files), func(a, b skill.File) int { return strings.Compare(a.Path, b.Path) }) {
		header := &zip.FileHeader{Name: path.Join(folder, file.Path), Method: zip.Deflate, Modified: packedAt}
		header.SetMode(file.Mode)
		entry, err := archive.CreateHeader(header)
		if err != nil {
			return nil, err
		}
		if _, err := spool.Copy(entry, file.Open()); err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return out.Bytes(), err
}

// Checksum is the digest of an archive, as a site's index gives it.
func Checksum(archive []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(archive)) }
