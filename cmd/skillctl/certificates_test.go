package main

import (
	"os"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/skillctl/skillctl/internal/testkit/testca"
)

// `certificates NAME` makes a root, NAME-root.pem, and two signers below it. NAME.key,
// NAME.pub and NAME.pem are the first one's keys and chain; NAME-renewed.* are its successor's.
func init() {
	scriptCommands["certificates"] = func(ts *testscript.TestScript, _ bool, args []string) {
		name := args[0]
		write := func(suffix string, data []byte) {
			ts.Check(os.WriteFile(ts.MkAbs(name+suffix), data, 0o600))
		}
		root := testca.Root(name + " root")
		write("-root.pem", root.Certificate)
		for _, suffix := range []string{"", "-renewed"} {
			signer := root.Authority(name+" issuing").Signer(name, "release"+suffix)
			write(suffix+".key", signer.Key)
			write(suffix+".pub", signer.PublicKey)
			write(suffix+".pem", signer.Chain)
		}
	}
}
