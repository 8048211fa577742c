package signature

import (
	"crypto/ecdsa"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"encoding/hex"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"strings"

	"github.com/skillctl/skillctl/pkg/skill"
)

// Identity is a private key, with its certificates if it has any.
type Identity struct {
	key   *ecdsa.PrivateKey
	chain []*x509.Certificate
}

// ParseKey reads an ECDSA private key from a PEM file. The error does not name the file.
func ParseKey(data []byte) (Identity, error) {
	blocks, err := pemBlocks(data)
	if err != nil {
		return Identity{}, err
	}
	for _, block := range blocks {
		if strings.HasSuffix(block.Type, "PRIVATE KEY") {
			key, err := parsePrivateKey(block)
			return Identity{key: key}, err
		}
	}
	return Identity{}, errors.New("it holds no private key")
}

func parsePrivateKey(block *pem.Block) (*ecdsa.PrivateKey, error) {
	if strings.HasPrefix(block.Type, "ENCRYPTED") || block.Headers["DEK-Info"] != "" {
		return nil, errors.New("its key is encrypted")
	}
	var key *ecdsa.PrivateKey
	switch block.Type {
	case "EC PRIVATE KEY":
		key, _ = x509.ParseECPrivateKey(block.Bytes)
	case "PRIVATE KEY":
		parsed, _ := x509.ParsePKCS8PrivateKey(block.Bytes)
		key, _ = parsed.(*ecdsa.PrivateKey)
	case "OPENSSH PRIVATE KEY":
		return nil, errors.New("its key is in OpenSSH's own format")
	}
	if key == nil || key.Params().BitSize < 256 {
		return nil, errNotECDSA
	}
	return key, nil
}

// WithCertificates adds a PEM file with the key's certificate and those above it, in any order.
// The error does not name the file.
func (id Identity) WithCertificates(data []byte) (Identity, error) {
	blocks, err := pemBlocks(data)
	if err != nil {
		return id, err
	}
	var own, others []*x509.Certificate
	for _, block := range blocks {
		if block.Type != "CERTIFICATE" {
			continue
		}
		parsed, err := x509.ParseCertificate(block.Bytes)
		if err != nil {
			return id, fmt.Errorf("it holds a damaged certificate: %w", err)
		}
		if id.key.PublicKey.Equal(parsed.PublicKey) {
			own = append(own, parsed)
		} else {
			others = append(others, parsed)
		}
	}
	if len(own) == 0 {
		return id, errors.New("it holds no certificate for that key")
	}
	id.chain, err = ownChain(append(own[:1], others...))
	return id, err
}

// Sign gives the content of FileName for a skill's files; name is that of its folder.
func (id Identity) Sign(name string, files skill.Files) ([]byte, error) {
	payload, err := json.Marshal(describe(name, files))
	if err != nil {
		return nil, err
	}
	return id.seal(payload)
}

func (id Identity) seal(payload []byte) ([]byte, error) {
	material, err := id.material()
	if err != nil {
		return nil, err
	}
	sealed := envelope{Payload: payload, PayloadType: payloadType}
	signed, err := ecdsa.SignASN1(rand.Reader, id.key, sealed.hashFor(&id.key.PublicKey))
	if err != nil {
		return nil, err
	}
	sealed.Signatures = []envelopeSignature{{Bytes: signed}}
	encoded, err := json.Marshal(bundle{MediaType: bundleType, Material: material, Envelope: sealed})
	return append(encoded, '\n'), err
}

func (id Identity) material() (material, error) {
	m := material{LogEntries: []json.RawMessage{}}
	for _, one := range id.chain {
		m.Chain.Certificates = append(m.Chain.Certificates, certificate{one.Raw})
	}
	if len(id.chain) > 0 {
		return m, nil
	}
	public, err := x509.MarshalPKIXPublicKey(&id.key.PublicKey)
	if err != nil {
		return m, err
	}
	// The reference tool compares this with the hash of the public key's PEM text.
	hint := sha256.Sum256(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: public}))
	m.PublicKey = &keyHint{hex.EncodeToString(hint[:])}
	return m, nil
}
