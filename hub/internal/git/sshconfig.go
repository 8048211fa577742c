package git

import (
	"cmp"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/kevinburke/ssh_config"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/textfile"
)

// sshConfig is what ~/.ssh/config says about one host.
type sshConfig struct {
	file        *ssh_config.Config
	home, alias string
}

func readSSHConfig(home, alias string) (sshConfig, error) {
	config, path := sshConfig{home: home, alias: alias}, filepath.Join(home, ".ssh", "config")
	data, _ := os.ReadFile(path)
	if len(data) == 0 || home == "" {
		return config, nil
	}
	text, err := textfile.Decode(path, data)
	if err != nil {
		return config, err
	}
	// The library rejects a file with a Match block, so each becomes a Host that nothing matches.
	text = regexp.MustCompile(`(?im)^[ \t]*match[ \t=].*$`).ReplaceAllString(text, "Host !*")
	if config.file, err = ssh_config.DecodeBytes([]byte(text)); err != nil {
		return config, fault.New(fault.Invalid, "cannot read %s: %w", path, err).WithHint("Correct the file, or use the HTTPS address.")
	}
	return config, nil
}

func (c sshConfig) hostAndPort(target *url.URL) string {
	return net.JoinHostPort(cmp.Or(c.get("HostName"), target.Hostname()), cmp.Or(target.Port(), c.get("Port"), "22"))
}

func (c sshConfig) get(key string) string {
	if c.file == nil {
		return ""
	}
	value, _ := c.file.Get(c.alias, key)
	return strings.ReplaceAll(value, "%h", c.alias)
}

// paths gives the files that a key names, or else the defaults in ~/.ssh.
func (c sshConfig) paths(key string, defaults ...string) (paths []string) {
	if c.file != nil {
		values, _ := c.file.GetAll(c.alias, key)
		for path := range strings.FieldsSeq(strings.Join(values, " ")) {
			paths = append(paths, strings.Replace(strings.Trim(path, `"`), "~", c.home, 1))
		}
	}
	if len(paths) > 0 || c.home == "" {
		return paths
	}
	for _, name := range defaults {
		paths = append(paths, filepath.Join(c.home, ".ssh", name))
	}
	return paths
}
