package git

import (
	"errors"
	"io"
	"strconv"
	"sync/atomic"

	"golang.org/x/crypto/ssh"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/web"
)

// sshReply is the output of git-upload-pack. If there is none, the reason is on stderr.
type sshReply struct {
	label   string
	session *ssh.Session
	stdout  io.Reader
	stderr  firstBytes
	started bool
	closed  atomic.Bool
}

func (r *sshReply) Read(p []byte) (int, error) {
	n, err := r.stdout.Read(p)
	r.started = r.started || n > 0
	if !r.started && errors.Is(err, io.EOF) && r.session.Wait() != nil && len(r.stderr) > 0 {
		return 0, hiddenError{fault.New(fault.NotFound, "%s cannot be read: %s", r.label, web.Excerpt(string(r.stderr))).
			WithHint("Check the address, and that your SSH key may read that repository.")}
	}
	return n, err
}

func (r *sshReply) Close() error {
	r.closed.Store(true)
	_ = r.session.Close() // the server may have closed it first
	return nil
}

// firstBytes keeps the start of what is written to it.
type firstBytes []byte

func (f *firstBytes) Write(p []byte) (int, error) {
	*f = append(*f, p[:min(len(p), 1024-len(*f))]...)
	return len(p), nil
}

// skipSection reads packets up to a flush, and not a byte further.
func skipSection(in io.Reader) error {
	for room := int64(maxListBytes); room > 0; {
		var header [4]byte
		if _, err := io.ReadFull(in, header[:]); err != nil {
			return err
		}
		length, _ := strconv.ParseInt(string(header[:]), 16, 32)
		if length < 4 {
			break
		}
		if _, err := io.CopyN(io.Discard, in, length-4); err != nil {
			return err
		}
		room -= length
	}
	return nil
}
