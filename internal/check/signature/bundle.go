package signature

import (
	"crypto/ecdsa"
	"crypto/sha256"
	"crypto/sha512"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/files/textfile"
	"github.com/skillctl/skillctl/pkg/skill"
)

const (
	bundleFamily = "application/vnd.dev.sigstore.bundle"
	bundleType   = bundleFamily + ".v0.3+json"
	payloadType  = "application/vnd.in-toto+json"

	// maxBundleBytes leaves room for a skill of 20,000 files.
	maxBundleBytes  = 16 << 20
	maxCertificates = 10
)

// bundle is the signature's file: a Sigstore bundle around a DSSE envelope.
type bundle struct {
	MediaType string   `json:"mediaType"`
	Material  material `json:"verificationMaterial"`
	Envelope  envelope `json:"dsseEnvelope"`
}

// material says who signed, by one of its first three fields. It is not itself signed.
type material struct {
	PublicKey   *keyHint          `json:"publicKey,omitempty"`
	Certificate *certificate      `json:"certificate,omitempty"`
	Chain       certificateChain  `json:"x509CertificateChain,omitzero"`
	LogEntries  []json.RawMessage `json:"tlogEntries"`
}

type keyHint struct {
	Hint string `json:"hint"`
}

type certificateChain struct {
	Certificates []certificate `json:"certificates"`
}

type certificate struct {
	DER []byte `json:"rawBytes"`
}

type envelope struct {
	Payload     []byte              `json:"payload"`
	PayloadType string              `json:"payloadType"`
	Signatures  []envelopeSignature `json:"signatures"`
}

type envelopeSignature struct {
	Bytes []byte `json:"sig"`
	KeyID string `json:"keyid"`
}

func readBundle(file skill.File) (bundle, error) {
	if file.Size() > maxBundleBytes {
		return bundle{}, fmt.Errorf("%s is over the limit of %d MiB", FileName, maxBundleBytes>>20)
	}
	data, err := file.Bytes()
	if err != nil {
		return bundle{}, err
	}
	text, err := textfile.Decode(FileName, data)
	if err != nil {
		return bundle{}, err
	}
	var read bundle
	err = json.Unmarshal([]byte(text), &read)
	if err != nil || !strings.HasPrefix(read.MediaType, bundleFamily) {
		return bundle{}, errors.New(FileName + " is not a Sigstore bundle")
	}
	if read.Envelope.PayloadType != payloadType || len(read.Envelope.Signatures) != 1 {
		return bundle{}, errors.New(FileName + " does not hold one signed in-toto statement")
	}
	return read, nil
}

// certificates gives at least one certificate, the signer's first.
func (m material) certificates() ([]*x509.Certificate, error) {
	encoded := m.Chain.Certificates
	if m.Certificate != nil {
		encoded = []certificate{*m.Certificate}
	}
	if len(encoded) == 0 || len(encoded) > maxCertificates {
		return nil, fmt.Errorf("it holds %d certificates, and must hold 1 to %d", len(encoded), maxCertificates)
	}
	var chain []*x509.Certificate
	for i, one := range encoded {
		parsed, err := x509.ParseCertificate(one.DER)
		if err != nil {
			return nil, fmt.Errorf("its certificate %d is damaged", i+1)
		}
		chain = append(chain, parsed)
	}
	return chain, nil
}

// hashFor is what a key signs: DSSE's encoding of the payload, under the hash that suits the key's curve.
func (e *envelope) hashFor(key *ecdsa.PublicKey) []byte {
	header := fmt.Appendf(nil, "DSSEv1 %d %s %d ", len(e.PayloadType), e.PayloadType, len(e.Payload))
	message := slices.Concat(header, e.Payload)
	switch key.Params().BitSize {
	case 384:
		sum := sha512.Sum384(message)
		return sum[:]
	case 521:
		sum := sha512.Sum512(message)
		return sum[:]
	default:
		sum := sha256.Sum256(message)
		return sum[:]
	}
}

func (e *envelope) signedBy(key *ecdsa.PublicKey) bool {
	return ecdsa.VerifyASN1(key, e.hashFor(key), e.Signatures[0].Bytes)
}
