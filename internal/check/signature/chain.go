package signature

import (
	"cmp"
	"crypto/sha256"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
)

// ownChain orders a signature's certificates from the signer's up to the highest one that
// really vouches for it. Without that proof, anyone could append another's root.
func ownChain(certificates []*x509.Certificate) ([]*x509.Certificate, error) {
	leaf := certificates[0]
	restricted := leaf.KeyUsage != 0 || len(leaf.ExtKeyUsage) > 0
	maySign := leaf.KeyUsage&x509.KeyUsageDigitalSignature != 0 || slices.Contains(leaf.ExtKeyUsage, x509.ExtKeyUsageCodeSigning)
	if restricted && !maySign {
		return nil, errors.New("its certificate is not one for signing")
	}
	issuers := slices.DeleteFunc(slices.Clone(certificates), leaf.Equal)
	if len(issuers) == 0 {
		return certificates[:1], nil
	}
	chains := chainsTo(issuers, certificates)
	if len(chains) == 0 {
		return nil, errors.New("its certificates do not form a chain")
	}
	return slices.MaxFunc(chains, func(a, b []*x509.Certificate) int { return cmp.Compare(len(a), len(b)) }), nil
}

// chainsTo finds the ways from the first certificate, through the others, to one of the roots.
// A signature has no date, so a chain counts if it held when the first certificate began, as
// in the format's reference tool, or if it holds now, as under a root that was since renewed.
func chainsTo(roots, certificates []*x509.Certificate) [][]*x509.Certificate {
	leaf := certificates[0]
	options := x509.VerifyOptions{
		Roots:         poolOf(roots),
		Intermediates: poolOf(certificates[1:]),
		KeyUsages:     []x509.ExtKeyUsage{x509.ExtKeyUsageAny},
	}
	for _, moment := range []time.Time{leaf.NotBefore, time.Now()} {
		options.CurrentTime = moment
		if chains, err := leaf.Verify(options); err == nil {
			return chains
		}
	}
	return nil
}

// poolOf is never nil, which would stand for the system's roots.
func poolOf(certificates []*x509.Certificate) *x509.CertPool {
	pool := x509.NewCertPool()
	for _, certificate := range certificates {
		pool.AddCert(certificate)
	}
	return pool
}

// signerOf names the holder of the first certificate, and the key of the last. The key keeps
// out a copied name, and the name keeps out the other customers of a public authority.
// The organization is preferred, since common names are often numbered anew at a renewal.
func signerOf(chain []*x509.Certificate) string {
	leaf, top := chain[0], chain[len(chain)-1]
	name := cmp.Or(strings.Join(leaf.Subject.Organization, ", "), leaf.Subject.CommonName, strings.Join(leaf.EmailAddresses, ", "), "unnamed")
	name = strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) && r != '(' && r != ')' {
			return r
		}
		return '?'
	}, name)
	fingerprint := sha256.Sum256(top.RawSubjectPublicKeyInfo)
	return fmt.Sprintf("%.64s (key %x)", name, fingerprint[:16])
}
