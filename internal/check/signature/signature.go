// Package signature makes and checks a skill's signature, in the OpenSSF model
// signing format. It works offline, and trusts no root but those it is given.
package signature

import (
	"crypto/ecdsa"
	"crypto/x509"
	"errors"

	"github.com/skillctl/skillctl/pkg/skill"
)

// FileName is the signature's file, beside SKILL.md.
const FileName = "skill.oms.sig"

// State is what can be told of a signature without being given a root or a key.
type State int

const (
	// Unsigned is a skill with no signature file.
	Unsigned State = iota
	// Unchecked is a signature that shows no fault, but cannot be proved from what it
	// holds: it is keyless, names a key without holding it, or uses another algorithm.
	Unchecked
	// Bad is a signature that is damaged or forged, or that is for other files.
	Bad
	// Good is a signature that its Signer made over these files. Anyone can make one:
	// only Result.Under says whether to trust it.
	Good
)

// Result is the outcome of Check.
type Result struct {
	State State
	// Problem says why State is Bad or Unchecked. It is safe to print.
	Problem string
	// Signer is set if State is Good. It is one printable line, which stays the same
	// when a certificate is renewed, and which nobody outside its root can get.
	Signer string

	// chain is the signature's certificates, the signer's first, if State is Good.
	chain []*x509.Certificate
	// byBareKey is the envelope of a signature that lacks only its key to be checked.
	byBareKey *envelope
}

// uncheckable is a reason for Unchecked. Any other error is a reason for Bad.
type uncheckable string

func (u uncheckable) Error() string { return string(u) }

var errNotSignedByKey = errors.New("its certificate's key did not make it")

// Check compares a skill's files, as their source serves them, with the signature among them.
func Check(files skill.Files) Result {
	file, found := files.Find(FileName)
	if !found {
		return Result{}
	}
	result, err := check(file, files)
	if err == nil {
		return result
	}
	if _, ok := errors.AsType[uncheckable](err); ok {
		return Result{State: Unchecked, Problem: err.Error()}
	}
	return Result{State: Bad, Problem: err.Error()}
}

func check(file skill.File, files skill.Files) (Result, error) {
	bundle, err := readBundle(file)
	if err != nil {
		return Result{}, err
	}
	if err := compare(bundle.Envelope.Payload, files); err != nil {
		return Result{}, err
	}
	if bundle.Material.PublicKey != nil {
		return Result{State: Unchecked, Problem: "it was made with a key that it does not hold", byBareKey: &bundle.Envelope}, nil
	}
	chain, err := bundle.Material.certificates()
	if err != nil {
		return Result{}, err
	}
	key, ok := chain[0].PublicKey.(*ecdsa.PublicKey)
	if !ok {
		return Result{}, uncheckable("its key is not an ECDSA key")
	}
	if !bundle.Envelope.signedBy(key) {
		return Result{}, errNotSignedByKey
	}
	if len(bundle.Material.LogEntries) > 0 {
		return Result{}, uncheckable("it is keyless, and checking that takes Sigstore's roots and log")
	}
	chain, err = ownChain(chain)
	if err != nil {
		return Result{}, err
	}
	return Result{State: Good, Signer: signerOf(chain), chain: chain}, nil
}
