package postings

import "golang.org/x/sys/unix"

// releasePages takes a mapped file out of the process's memory until it is read again.
func releasePages(mapped []byte) {
	_ = unix.Madvise(mapped, unix.MADV_DONTNEED) // it is only advice
}
