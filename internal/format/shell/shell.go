// Package shell writes commands for people to paste.
package shell

import "strings"

const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:@+,"

// Command joins words so that sh, bash, zsh and fish each read exactly those words, and run nothing in them.
func Command(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if word == "" || strings.Trim(word, plain) != "" {
			// A backslash goes outside the quotes too, since fish reads it inside them.
			quoted[i] = "'" + strings.NewReplacer(`'`, `'\''`, `\`, `'\\'`).Replace(word) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
