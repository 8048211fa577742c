package manifest

import (
	"net/url"
	"strings"

	"github.com/skillctl/skillctl/internal/files/textfile"
	"github.com/skillctl/skillctl/internal/secret"
)

// setSource keeps a credential out of the entry, from which it would spread.
func (m *Manifest) setSource(name, written string, line int) {
	source := secret.Strip(written)
	m.Skills[name].Source = source
	if source != written {
		m.credentialed[name] = written
		m.warn(line, "the source of "+name+" holds a password or token, for all who read this file; use GITHUB_TOKEN or git's credential helper instead")
	}
}

// WithCredentials is a source of the skill, with any password or token that the file
// gives for it. It is for a download, and for nothing that is stored or shown.
func (m *Manifest) WithCredentials(name, source string) string {
	written, ok := m.credentialed[name]
	if !ok {
		return source
	}
	if source == m.Skills[name].Source {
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
