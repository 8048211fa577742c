// Package testca makes throwaway keys and certificates for tests of signatures.
package testca

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"slices"
	"time"
)

// Holder has a key and a certificate. The exported fields are PEM text.
type Holder struct {
	Key, PublicKey, Certificate []byte
	// Chain is Certificate, then each one above it.
	Chain []byte

	key         *ecdsa.PrivateKey
	certificate *x509.Certificate
}

// Root is a new authority that signs its own certificate.
func Root(name string) Holder {
	return Holder{}.Authority(name)
}

// Authority is a new authority below h.
func (h Holder) Authority(name string) Holder {
	return h.Issue(elliptic.P384(), x509.Certificate{Subject: pkix.Name{CommonName: name}, IsCA: true, KeyUsage: x509.KeyUsageCertSign})
}

// Signer is a new signer below h.
func (h Holder) Signer(organization, name string) Holder {
	subject := pkix.Name{Organization: []string{organization}, CommonName: name}
	return h.Issue(elliptic.P256(), x509.Certificate{Subject: subject, KeyUsage: x509.KeyUsageDigitalSignature})
}

// Issue makes a key and has h certify it; the zero Holder lets the key certify itself.
// Without dates in the template, the certificate holds from 2020 to 2120.
func (h Holder) Issue(curve elliptic.Curve, template x509.Certificate) Holder {
	key := must(ecdsa.GenerateKey(curve, rand.Reader))
	template.BasicConstraintsValid = true
	if template.NotBefore.IsZero() {
		template.NotBefore = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
		template.NotAfter = template.NotBefore.AddDate(100, 0, 0)
	}
	if h.key == nil {
		h.key, h.certificate = key, &template
	}
	der := must(x509.CreateCertificate(rand.Reader, &template, h.certificate, &key.PublicKey, h.key))
	certificate := encode("CERTIFICATE", der)
	return Holder{
		Key:         encode("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(key))),
		PublicKey:   encode("PUBLIC KEY", must(x509.MarshalPKIXPublicKey(&key.PublicKey))),
		Certificate: certificate,
		Chain:       slices.Concat(certificate, h.Chain),
		key:         key,
		certificate: must(x509.ParseCertificate(der)),
	}
}

func encode(kind string, der []byte) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
