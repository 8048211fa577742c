//go:build !unix

package workspace

import "os"

func ownedByAnother(os.FileInfo) bool { return false }

func folderNumber(os.FileInfo) uint64 { return 0 }
