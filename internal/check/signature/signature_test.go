package signature

import (
	"bytes"
	"crypto/elliptic"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skillctl/skillctl/internal/testkit/testca"
	"github.com/skillctl/skillctl/pkg/skill"
)

var (
	root      = testca.Root("Acme Root")
	authority = root.Authority("Acme Issuing")
	release   = authority.Signer("Acme", "Release 001")
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func with(files skill.Files, path, text string) skill.Files {
	return append(without(files, path), skill.File{Path: path, Data: []byte(text)})
}

func without(files skill.Files, path string) skill.Files {
	return slices.DeleteFunc(slices.Clone(files), func(file skill.File) bool { return file.Path == path })
}

var tide = with(with(nil, "SKILL.md", "---\nname: tide\n---\n"), "scripts/run.sh", "date\n")

func identityOf(holder testca.Holder) Identity {
	return must(must(ParseKey(holder.Key)).WithCertificates(holder.Chain))
}

func signed(id Identity, files skill.Files) skill.Files {
	return with(files, FileName, string(must(id.Sign("tide", files))))
}

func rebundled(files skill.Files, edit func(*bundle)) skill.Files {
	file, _ := files.Find(FileName)
	read := must(readBundle(file))
	edit(&read)
	return with(files, FileName, string(must(json.Marshal(read))))
}

func TestOnlyTheSignedFilesAreGood(t *testing.T) {
	id := identityOf(release)
	good := signed(id, tide)
	stranger := testca.Root("Acme Root").Signer("Acme", "Release 001")
	restated := func(edit func(*statement)) skill.Files {
		s := describe("tide", tide)
		edit(&s)
		return with(tide, FileName, string(must(id.seal(must(json.Marshal(s))))))
	}
	keyless := rebundled(good, func(b *bundle) { b.Material.LogEntries = []json.RawMessage{[]byte("{}")} })
	for name, c := range map[string]struct {
		files   skill.Files
		state   State
		problem string
	}{
		"untouched":           {good, Good, ""},
		"git's own files":     {with(with(good, ".gitignore", "x"), ".github/ci.yml", "x"), Good, ""},
		"never installed":     {without(signed(id, with(tide, "a/__pycache__/x", "x")), "a/__pycache__/x"), Good, ""},
		"no signature":        {tide, Unsigned, ""},
		"changed":             {with(good, "scripts/run.sh", "id\n"), Bad, `"scripts/run.sh" changed`},
		"missing":             {without(good, "scripts/run.sh"), Bad, `"scripts/run.sh" is missing`},
		"added":               {with(good, "x\x1b.md", ""), Bad, `"x\x1b.md" was added`},
		"beside ignored":      {with(good, ".github2/x", ""), Bad, "was added"},
		"skill below ignored": {with(good, ".github/x/skill.md", ""), Bad, "was added"},
		"not a bundle":        {with(good, FileName, "{}"), Bad, "not a Sigstore bundle"},
		"too large":           {with(good, FileName, strings.Repeat(" ", maxBundleBytes+1)), Bad, "over the limit"},
		"no certificate":      {rebundled(good, func(b *bundle) { b.Material.Chain.Certificates = nil }), Bad, "0 certificates"},
		"list rewritten": {rebundled(with(good, "x", ""), func(b *bundle) {
			b.Envelope.Payload = must(json.Marshal(describe("tide", with(tide, "x", ""))))
		}), Bad, "did not make it"},
		"another's root appended": {rebundled(signed(identityOf(stranger), tide), func(b *bundle) {
			b.Material.Chain.Certificates[1].DER = id.chain[2].Raw
		}), Bad, "do not form a chain"},
		"wrong summary":    {restated(func(s *statement) { s.Subject[0].Digest.SHA256 = "00" }), Bad, "its own digest"},
		"shards":           {restated(func(s *statement) { s.Predicate.Serialization.Method = "shards" }), Unchecked, "whole files"},
		"keyless":          {keyless, Unchecked, "keyless"},
		"keyless, changed": {with(keyless, "SKILL.md", ""), Bad, "changed"},
	} {
		got := Check(c.files)
		if got.State != c.state || !strings.Contains(got.Problem, c.problem) || (got.Signer != "") != (c.state == Good) {
			t.Errorf("%s: state %d, problem %q, signer %q", name, got.State, got.Problem, got.Signer)
		}
		if err := got.Under(must(ParseTrust(root.Certificate))); (err == nil) != (c.state == Good) {
			t.Errorf("%s: under the root: %v", name, err)
		}
	}
}

func TestSignerSurvivesRenewalButNotImitation(t *testing.T) {
	signerOf := func(holder testca.Holder) string { return Check(signed(identityOf(holder), tide)).Signer }
	first := signerOf(release)
	if renewed := signerOf(root.Authority("Acme Issuing 2").Signer("Acme", "Release 002")); renewed != first || !strings.HasPrefix(first, "Acme (key ") {
		t.Errorf("%q became %q", first, renewed)
	}
	for name, other := range map[string]testca.Holder{
		"copied names":     testca.Root("Acme Root").Authority("Acme Issuing").Signer("Acme", "Release 001"),
		"another customer": authority.Signer("Other", "Release 001"),
		"name with a key":  testca.Root("x").Signer(first+"\n\x1b[8m", "x"),
	} {
		if got := signerOf(other); strings.Contains(got, first) || strings.ContainsAny(got, "\n\x1b") {
			t.Errorf("%s: %q", name, got)
		}
	}
}

func TestUnder(t *testing.T) {
	other := testca.Root("Acme Root")
	bare := must(ParseKey(release.Key))
	begun := time.Date(2021, 1, 1, 0, 0, 0, 0, time.UTC)
	expired := authority.Issue(elliptic.P521(), x509.Certificate{Subject: pkix.Name{CommonName: "Old"}, NotBefore: begun, NotAfter: begun.AddDate(1, 0, 0)})
	belowLeaf := release.Signer("Acme", "Not issued by an authority")
	belowLeaf.Chain = belowLeaf.Certificate
	for name, c := range map[string]struct {
		id    Identity
		trust []byte
		want  bool
	}{
		"root":                      {identityOf(release), root.Certificate, true},
		"intermediate":              {identityOf(release), authority.Certificate, true},
		"own certificate":           {identityOf(release), release.Certificate, true},
		"own key":                   {identityOf(release), release.PublicKey, true},
		"second of two roots":       {identityOf(release), slices.Concat(other.Certificate, root.Certificate), true},
		"saved on Windows":          {identityOf(release), append([]byte("\ufeff"), bytes.ReplaceAll(root.Certificate, []byte("\n"), []byte("\r\n"))...), true},
		"expired since":             {identityOf(expired), root.Certificate, true},
		"root of the same name":     {identityOf(release), other.Certificate, false},
		"another key":               {identityOf(release), other.PublicKey, false},
		"issued by a mere signer":   {identityOf(belowLeaf), release.Certificate, false},
		"bare key":                  {bare, release.PublicKey, true},
		"bare key, another key":     {bare, other.PublicKey, false},
		"bare key, only its root":   {bare, root.Certificate, false},
		"bare key, its certificate": {bare, release.Certificate, true},
	} {
		result := Check(signed(c.id, tide))
		if err := result.Under(must(ParseTrust(c.trust))); (err == nil) != c.want {
			t.Errorf("%s: %v", name, err)
		}
		if result.Under(Trust{}) == nil {
			t.Errorf("%s: accepted under no trust", name)
		}
	}
	if got := Check(signed(bare, tide)); got.State != Unchecked || got.Signer != "" {
		t.Errorf("a bare key: state %d, signer %q", got.State, got.Signer)
	}
}

func TestUnusableTrustIsRefused(t *testing.T) {
	for problem, data := range map[string][]byte{
		"not PEM":       nil,
		`"PRIVATE KEY"`: root.Key,
		"cut short":     slices.Concat(root.Certificate, release.Certificate[:100]),
	} {
		if _, err := ParseTrust(data); err == nil || !strings.Contains(err.Error(), problem) {
			t.Errorf("want %s, got %v", problem, err)
		}
	}
}

func TestDamageNeverVouchesForOtherFiles(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	trust := must(ParseTrust(root.Certificate))
	changed := with(tide, "SKILL.md", "other")
	whole := must(identityOf(release).Sign("tide", tide))
	for range 300 {
		damaged := slices.Clone(whole)
		damaged[random.IntN(len(damaged))] ^= 1 << random.IntN(7)
		Check(with(tide, FileName, string(damaged))) // It must not panic.
		if Check(with(changed, FileName, string(damaged))).Under(trust) == nil {
			t.Fatalf("accepted %s", damaged)
		}
	}
}
