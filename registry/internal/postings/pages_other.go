//go:build !linux

package postings

func releasePages([]byte) {}
