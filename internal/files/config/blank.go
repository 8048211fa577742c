package config

import "strings"

// Blank reports whether the file was missing or held nothing, as it does for a
// moment while an editor saves it.
func (f *File) Blank() bool { return strings.TrimSpace(f.text) == "" }
