package manifest

import (
	"net/url"
	"strings"

	"github.com/skillctl/skillctl/internal/files/textfile"
	"github.com/skillctl/skillctl/internal/secret"
)

// withoutSecret keeps a credential out of an entry, from which it would spread. owner is
// a skill's name, or a collection's with CollectionPrefix.
func (m *Manifest) withoutSecret(owner, written string, line int) string {
	source := secret.Strip(written)
	if source != written {
		m.credentialed[owner] = written
		m.warn(line, "the source of "+owner+" holds a password or token, for all who read this file; use GITHUB_TOKEN or git's credential helper instead")
	}
	return source
}

// WithCredentials is a source of the skill, with any password or token that the file
// gives for it. It is for a download, and for nothing that is stored or shown.
func (m *Manifest) WithCredentials(name, source string) string {
	written, ok := m.credentialed[name]
	if !ok {
		return source
	}
	if source == secret.Strip(written) {
		return written
	}
	// Another folder or ref on the same server takes the same login.
	if u, err := url.Parse(written); err == nil && u.User != nil && u.Scheme != "ssh" {
		if rest, ok := strings.CutPrefix(source, u.Scheme+"://"+u.Host+"/"); ok {
			return u.Scheme + "://" + u.User.String() + "@" + u.Host + "/" + rest
		}
	}
	return source
}

// WithoutCredentials is a manifest's bytes as they can be kept elsewhere.
func WithoutCredentials(data []byte) []byte {
	text, err := textfile.Decode("", data)
	if stripped := secret.StripText(text); err == nil && stripped != text {
		return []byte(stripped)
	}
	return data
}
