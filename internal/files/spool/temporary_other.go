//go:build !windows

package spool

// deleteOnClose is not needed where an open file can be removed.
const deleteOnClose = 0
