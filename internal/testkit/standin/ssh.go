package standin

import (
	"io"
	"os/exec"
	"path"

	"github.com/gliderlabs/ssh"
)

// SSH serves the same repositories over SSH, to the holder of one key. It counts each command as a request.
func (g *Git) SSH(allowed ssh.PublicKey) *ssh.Server {
	return &ssh.Server{
		PublicKeyHandler: func(_ ssh.Context, key ssh.PublicKey) bool { return ssh.KeysEqual(key, allowed) },
		Handler: func(session ssh.Session) {
			g.Requests.Add(1)
			words := session.Command()
			if len(words) != 2 || words[0] != "git-upload-pack" {
				_ = session.Exit(127)
				return
			}
			upload := exec.Command("git", "upload-pack", g.Root+g.onDisk(path.Clean("/"+words[1])))
			upload.Env = uploadPackEnv(!g.NoFilter)
			if !g.Version0 {
				upload.Env = append(upload.Env, session.Environ()...)
			}
			upload.Stdout, upload.Stderr = countingWriter{session, &g.BytesSent}, session.Stderr()
			if runWithInput(upload, session) != nil {
				_ = session.Exit(128)
			}
		},
	}
}

// runWithInput returns when the program ends, as sshd does, even if the client has more to say.
func runWithInput(program *exec.Cmd, input io.Reader) error {
	pipe, err := program.StdinPipe()
	if err != nil {
		return err
	}
	go func() {
		_, _ = io.Copy(pipe, input)
		_ = pipe.Close()
	}()
	return program.Run()
}
