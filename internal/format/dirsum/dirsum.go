// Package dirsum computes a skill's digest: Go's "h1:" directory hash.
package dirsum

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"iter"
)

// Of takes each file's path and SHA-256, in the order of the paths.
func Of(files iter.Seq2[string, [sha256.Size]byte]) string {
	summary := sha256.New()
	for path, sum := range files {
		fmt.Fprintf(summary, "%x  %s\n", sum[:], path)
	}
	return "h1:" + base64.StdEncoding.EncodeToString(summary.Sum(nil))
}
