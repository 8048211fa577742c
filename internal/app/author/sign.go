package author

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/inspect"
	"github.com/skillctl/skillctl/internal/check/signature"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/atomicfile"
	"github.com/skillctl/skillctl/pkg/skill"
)

// Signing names the PEM files to sign with. CertificateFile may be empty.
type Signing struct {
	KeyFile, CertificateFile string
}

// Signed is what `sign` wrote.
type Signed struct {
	Signatures []Signature `json:"signatures"`
	Warnings   []string    `json:"warnings"`
}

// Signature is one skill's signature file. Signer is "" without a certificate.
type Signature struct {
	Skill  string `json:"skill"`
	Path   string `json:"path"`
	Signer string `json:"signer"`

	content []byte
}

// Sign signs the skill in dir, or each one below it. It writes nothing unless all can be signed.
func Sign(ctx context.Context, a *app.App, dir string, with Signing) (Signed, error) {
	identity, key, err := with.load(a)
	if err != nil {
		return Signed{}, err
	}
	targets, others, err := inspect.Targets(ctx, a, []string{a.Abs(dir)}, false)
	if err != nil {
		return Signed{}, err
	}
	if others != nil {
		return Signed{}, fault.New(fault.NotFound, "there is no folder %s", app.WithoutSecrets(dir)).WithHint("Name a skill's folder, or one that holds several.")
	}
	client := a.Hub()
	defer client.Close()
	signed := Signed{Warnings: []string{}}
	for _, t := range targets {
		shipped, err := readShipment(ctx, a, client, t, "")
		if err != nil {
			return Signed{}, err
		}
		made, err := signShipment(identity, key, t, shipped)
		if err != nil {
			return Signed{}, err
		}
		signed.Signatures = append(signed.Signatures, made)
		signed.Warnings = append(signed.Warnings, shipped.warnings...)
		if shipped.leftOut != nil {
			signed.Warnings = append(signed.Warnings, shipped.name+": the signature holds where these ignored files are absent: "+SomeOf(shipped.leftOut))
		}
	}
	if a.DryRun {
		return signed, nil
	}
	for _, made := range signed.Signatures {
		if err := atomicfile.WriteFile(made.Path, made.content, 0o644); err != nil {
			return Signed{}, err
		}
	}
	return signed, nil
}

func signShipment(identity signature.Identity, key skill.File, t inspect.Target, shipped *shipment) (Signature, error) {
	path := filepath.Join(t.Dir, signature.FileName)
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return Signature{}, fault.New(fault.Conflict, "%s is a link or a folder", path).WithHint("Delete it, and sign again.")
	}
	keySum := key.Sum()
	for _, file := range shipped.files {
		if file.Sum() == keySum {
			return Signature{}, fault.New(fault.Invalid, "%s is the private key, and would be published with the skill", filepath.Join(t.Dir, file.Path)).
				WithHint("Move it out of the skill's folder.")
		}
	}
	content, err := identity.Sign(t.Name, shipped.files)
	if err != nil {
		return Signature{}, err
	}
	files := slices.DeleteFunc(shipped.files, func(file skill.File) bool { return file.Path == signature.FileName })
	checked := signature.Check(append(files, skill.File{Path: signature.FileName, Data: content}))
	if checked.State == signature.Bad {
		return Signature{}, fault.New(fault.Invalid, "the signature of %s would be bad: %s", t.Dir, checked.Problem).WithHint("Put that right, and sign again.")
	}
	return Signature{Skill: shipped.name, Path: path, Signer: checked.Signer, content: content}, nil
}

// load also gives the key's file, so that a copy of it can be recognized.
func (s Signing) load(a *app.App) (signature.Identity, skill.File, error) {
	var identity signature.Identity
	text, err := readPEM(a.Abs(s.KeyFile))
	key := skill.File{Data: text}
	if err != nil {
		return identity, key, err
	}
	identity, err = signature.ParseKey(text)
	if err != nil {
		return identity, key, fault.New(fault.Invalid, "cannot sign with %s: %w", s.KeyFile, err).
			WithHint("Give an ECDSA key in PEM with no password, as `openssl ecparam -name secp384r1 -genkey -noout` makes.")
	}
	if s.CertificateFile == "" {
		return identity, key, nil
	}
	certificates, err := readPEM(a.Abs(s.CertificateFile))
	if err != nil {
		return identity, key, err
	}
	if identity, err = identity.WithCertificates(certificates); err != nil {
		return identity, key, fault.New(fault.Invalid, "cannot sign with %s: %w", s.CertificateFile, err).
			WithHint("Give one PEM file with the key's certificate and those above it, up to the root.")
	}
	return identity, key, nil
}

// readPEM also reads a pipe, so that a key need not be on disk.
func readPEM(path string) ([]byte, error) {
	const limit = 1 << 20
	file, err := os.Open(path)
	if err != nil {
		return nil, fault.Disk("read", path, err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, limit+1))
	if err != nil {
		return nil, fault.Disk("read", path, err)
	}
	if len(data) > limit {
		return nil, fault.New(fault.Invalid, "%s is over 1 MiB, so it is no key or certificate", path).WithHint("Name a PEM file.")
	}
	return data, nil
}
