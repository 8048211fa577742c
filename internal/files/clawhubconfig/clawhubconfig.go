// Package clawhubconfig reads and writes the config.json in which ClawHub's own client
// keeps its login, so that one login serves both programs.
package clawhubconfig

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/atomicfile"
	"github.com/skillctl/skillctl/internal/files/textfile"
)

// PublicRegistry is ClawHub itself.
const PublicRegistry = "https://clawhub.ai"

// Config is the file. It holds one login, for one registry.
type Config struct {
	Registry, Token string

	path    string
	members map[string]json.RawMessage
}

// Read gives an empty Config for a file that is missing or blank.
func Read(path string) (*Config, error) {
	config := &Config{path: path}
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return config, nil
	} else if err != nil {
		return nil, fault.Disk("read", path, err)
	}
	text, err := textfile.Decode(path, data)
	if err != nil || strings.TrimSpace(text) == "" {
		return config, err
	}
	if err := textfile.DecodeJSON(path, text, &config.members); err != nil {
		return nil, err
	}
	return config, textfile.DecodeJSON(path, text, config)
}

// TokenFor is the token, unless another registry issued it. One stored with no registry is ClawHub's own.
func (c *Config) TokenFor(registry string) string {
	if strings.TrimRight(cmp.Or(c.Registry, PublicRegistry), "/") != registry {
		return ""
	}
	return strings.TrimSpace(c.Token)
}

// Save replaces the login, or with no token removes it. Other keys stay, and only the user can read the file.
func (c *Config) Save(registry, token string) error {
	if c.path == "" {
		return fault.New(fault.Invalid, "there is no folder to keep the login in").WithHint("Set HOME or CLAWHUB_CONFIG_PATH.")
	}
	members := map[string]json.RawMessage{}
	for key, value := range c.members {
		if !strings.EqualFold(key, "registry") && !strings.EqualFold(key, "token") {
			members[key] = value
		}
	}
	members["registry"], _ = json.Marshal(registry) // a string always encodes
	if token != "" {
		members["token"], _ = json.Marshal(token)
	}
	data, err := textfile.EncodeJSON(members)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(c.path), 0o700); err != nil {
		return fault.Disk("create", filepath.Dir(c.path), err)
	}
	return atomicfile.WriteFile(c.path, data, 0o600)
}
