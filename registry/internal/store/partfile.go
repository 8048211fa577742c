package store

import (
	"hash/crc32"
	"io"
	"os"
	"path/filepath"

	"github.com/skillctl/skillctl/internal/files/stamp"
)

// partFile lets a part be checked before it is opened, since bleve panics on a damaged one.
type partFile struct {
	Name  string
	Stamp stamp.Stamp
	CRC   uint32
}

// seal records the file as it has just been written.
func (f *partFile) seal(dir string) (err error) {
	// bleve writes for its owner alone, but a packaged index is read by another user.
	if err := os.Chmod(filepath.Join(dir, f.Name), 0o644); err != nil {
		return err
	}
	if f.Stamp, err = f.stampIn(dir); err != nil {
		return err
	}
	f.CRC, err = f.checksumIn(dir)
	return err
}

// intact reads the file only if it was touched or copied since it was written.
func (f partFile) intact(dir string) bool {
	if now, err := f.stampIn(dir); err == nil && now == f.Stamp {
		return true
	}
	sum, err := f.checksumIn(dir)
	return err == nil && sum == f.CRC
}

func (f partFile) stampIn(dir string) (stamp.Stamp, error) {
	folder := stamp.Open(dir)
	defer folder.Close()
	now, _, err := folder.Stat(f.Name)
	return now, err
}

func (f partFile) checksumIn(dir string) (uint32, error) {
	file, err := os.Open(filepath.Join(dir, f.Name))
	if err != nil {
		return 0, err
	}
	defer file.Close()
	sum := crc32.NewIEEE()
	_, err = io.Copy(sum, file)
	return sum.Sum32(), err
}
