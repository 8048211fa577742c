package signature

import (
	"crypto/ecdsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/files/textfile"
)

// Trust is the certificates and public keys under which signatures are accepted.
// The zero value accepts none.
type Trust struct {
	roots []*x509.Certificate
	keys  []*ecdsa.PublicKey
}

// ParseTrust reads a PEM file of certificates and public keys. Any one of them suffices,
// so that a file can hold an old root beside a new one. The error does not name the file.
func ParseTrust(data []byte) (Trust, error) {
	blocks, err := pemBlocks(data)
	if err != nil {
		return Trust{}, err
	}
	var trust Trust
	for _, block := range blocks {
		switch block.Type {
		case "CERTIFICATE":
			root, err := x509.ParseCertificate(block.Bytes)
			if err != nil {
				return Trust{}, fmt.Errorf("it holds a damaged certificate: %w", err)
			}
			trust.roots = append(trust.roots, root)
		case "PUBLIC KEY":
			parsed, err := x509.ParsePKIXPublicKey(block.Bytes)
			if err != nil {
				return Trust{}, fmt.Errorf("it holds a damaged public key: %w", err)
			}
			key, ok := parsed.(*ecdsa.PublicKey)
			if !ok {
				return Trust{}, errNotECDSA
			}
			trust.keys = append(trust.keys, key)
		default:
			return Trust{}, fmt.Errorf("it holds a %.40q, not a certificate or a public key", block.Type)
		}
	}
	return trust, nil
}

var errNotECDSA = errors.New("its key is not an ECDSA key on P-256, P-384 or P-521, which the format requires")

// pemBlocks gives at least one block.
func pemBlocks(data []byte) ([]*pem.Block, error) {
	text, err := textfile.Decode("it", data)
	if err != nil {
		return nil, errors.New("it is not PEM text")
	}
	var blocks []*pem.Block
	for block, rest := pem.Decode([]byte(text)); block != nil; block, rest = pem.Decode(rest) {
		blocks = append(blocks, block)
	}
	// The decoder passes over a block that it cannot read.
	begun := strings.Count(text, "-----BEGIN ")
	if begun == 0 {
		return nil, errors.New("it is not PEM text: no line starts with -----BEGIN")
	}
	if begun != len(blocks) {
		return nil, errors.New("a PEM block in it is indented, damaged or cut short")
	}
	return blocks, nil
}

// Under is nil only if these very files were signed under one of trust's certificates or keys.
// It also settles an Unchecked signature whose key trust holds. The error speaks of the skill as "it".
func (r Result) Under(trust Trust) error {
	switch {
	case r.State == Unsigned:
		return errors.New("it is not signed")
	case r.State == Bad:
		return errors.New("its signature is bad: " + r.Problem)
	case r.byBareKey != nil:
		if slices.ContainsFunc(trust.allKeys(), r.byBareKey.signedBy) {
			return nil
		}
		return errors.New("it is not signed with that key")
	case len(r.chain) == 0:
		return errors.New("its signature cannot be checked: " + r.Problem)
	case trust.vouchesFor(r.chain):
		return nil
	}
	return fmt.Errorf("it is signed by %s, who is not under that root or key", r.Signer)
}

func (t Trust) allKeys() []*ecdsa.PublicKey {
	keys := slices.Clone(t.keys)
	for _, root := range t.roots {
		if key, ok := root.PublicKey.(*ecdsa.PublicKey); ok {
			keys = append(keys, key)
		}
	}
	return keys
}

// vouchesFor takes a chain in which each certificate is known to have signed the one before.
// A bare key vouches only for what it signed itself: nothing says that it may issue certificates.
func (t Trust) vouchesFor(chain []*x509.Certificate) bool {
	isSigners := func(key *ecdsa.PublicKey) bool { return key.Equal(chain[0].PublicKey) }
	return slices.ContainsFunc(t.keys, isSigners) || len(chainsTo(t.roots, chain)) > 0
}
