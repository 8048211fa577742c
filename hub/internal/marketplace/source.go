package marketplace

import (
	"cmp"
	"encoding/hex"
	"encoding/json"
	"path"
	"path/filepath"
	"strings"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/address"
)

// The kinds of source that need a name. The other kinds of repository are "github" and "git-subdir".
const (
	inMarketplace = "local"
	gitURL        = "url"
	archive       = "archive"
)

// Source says where a plugin is kept.
type Source struct {
	Kind             string `json:"source"`
	URL, Repo, Path  string
	Ref, SHA, SHA256 string
}

// UnmarshalJSON also takes a string: a folder of the marketplace or, for Cursor, a repository's URL.
func (s *Source) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*s = Source{Kind: inMarketplace, Path: text}
		if strings.Contains(text, "://") || strings.HasPrefix(text, "git@") {
			*s = Source{Kind: gitURL, URL: text}
		}
		return nil
	}
	type fields Source
	if err := json.Unmarshal(data, (*fields)(s)); err != nil {
		return err
	}
	if s.URL != "" && s.Kind != archive && strings.HasPrefix(s.URL, ".") { // Codex writes the marketplace's own repository so
		*s = Source{Kind: inMarketplace, Path: "./" + s.URL + "/" + s.Path}
	}
	return nil
}

// placeUnder puts a bare folder name below the marketplace's pluginRoot.
func (s *Source) placeUnder(pluginRoot string) {
	if s.Kind == inMarketplace && pluginRoot != "" && s.Path != "" && !strings.ContainsAny(s.Path[:1], `./\~`) {
		s.Path = pluginRoot + "/" + s.Path
	}
}

// IsElsewhere reports whether the plugin is kept outside its marketplace.
func (s Source) IsElsewhere() bool { return s.Kind != inMarketplace }

// IsRoot reports whether the plugin is the marketplace's top folder.
func (s Source) IsRoot() bool { return s.Kind == inMarketplace && path.Clean(s.Path) == "." }

// Place is a Source that was checked.
type Place struct {
	// Address is a repository at its pinned commit or its ref, or an archive.
	// It is the zero value for a plugin in the marketplace's own folder.
	Address address.Address
	// Folder is the plugin's, from the top of Address or of the marketplace.
	Folder string
	// SHA256 is the archive's, if the entry gives it.
	SHA256 string
	// Pinned says that the marketplace's own state decides the plugin's files.
	Pinned bool
}

// Place checks an entry's source. market is the marketplace's address: only one that is on this
// machine may name a repository here. An error is worded to follow "the plugin cannot be installed: ".
func (e Entry) Place(market address.Address) (Place, error) {
	if e.Err != nil {
		return Place{}, e.Err
	}
	s := e.Source
	folder, err := Inside(s.Path, "its source")
	if err != nil {
		return Place{}, err
	}
	switch s.Kind {
	case inMarketplace:
		return Place{Folder: folder, Pinned: true}, nil
	case gitURL, "github", "git-subdir":
		repo, err := s.repository(market)
		return Place{Address: repo, Folder: folder, Pinned: s.SHA != ""}, err
	case archive:
		return s.archive()
	case "command":
		return Place{}, fault.New(fault.Invalid, "its source is a command, and skillctl runs nothing that a marketplace names").
			WithHint("If you trust the command, run it yourself, and install from the folder that it prints.")
	case "npm":
		return Place{}, fault.New(fault.Invalid, "its source is an npm package, which skillctl does not download").
			WithHint("Get the package with `npm pack`, and install from that archive.")
	case "":
		return Place{}, fault.New(fault.Invalid, "its entry names no source").WithHint(tellOwner)
	default:
		return Place{}, fault.New(fault.Invalid, "its source is of the unknown kind %q", s.Kind).WithHint("A newer skillctl may read it.")
	}
}

// Inside cleans a relative path, and refuses one that leaves its root. The root itself is "".
func Inside(written, root string) (string, error) {
	clean := path.Clean(strings.ReplaceAll(written, `\`, "/"))
	first, _, _ := strings.Cut(clean, "/")
	if first == "" || first == ".." || first == "~" || strings.HasSuffix(first, ":") {
		return "", fault.New(fault.Invalid, "the path %q leads outside %s", written, root).WithHint("A plugin cannot name a place on this machine. " + tellOwner)
	}
	if clean == "." {
		return "", nil
	}
	return clean, nil
}

func (s Source) repository(market address.Address) (address.Address, error) {
	url := cmp.Or(s.URL, s.Repo)
	if !strings.Contains(url, ":") && !strings.HasPrefix(url, "/") && !filepath.IsAbs(url) {
		url = "github:" + url
	}
	repo, err := market.Submodule(url) // a plugin's repository is held to the same rules as a submodule's
	if err != nil {
		return address.Address{}, fault.From(err).WithHint(tellOwner)
	}
	if s.SHA != "" && !isHex(s.SHA, 40) {
		return address.Address{}, fault.New(fault.Invalid, "its sha %q is not a full commit", s.SHA).WithHint(tellOwner)
	}
	repo.Version = cmp.Or(strings.ToLower(s.SHA), s.Ref)
	return repo, nil
}

func (s Source) archive() (Place, error) {
	if !strings.HasPrefix(s.URL, "https://") && !strings.HasPrefix(s.URL, "http://") {
		return Place{}, fault.New(fault.Invalid, "its archive %q is not at an https or http URL", address.Redact(s.URL)).
			WithHint("A plugin cannot name a place on this machine. " + tellOwner)
	}
	if s.SHA256 != "" && !isHex(s.SHA256, 64) {
		return Place{}, fault.New(fault.Invalid, "its sha256 %q is not 64 hexadecimal digits", s.SHA256).WithHint(tellOwner)
	}
	a, err := address.Parser{}.Parse(s.URL)
	if err != nil {
		return Place{}, fault.From(err).WithHint(tellOwner)
	}
	if a.Kind != address.Site { // a forge's zip would be read through git, where there is no archive to check
		a = address.Address{Kind: address.Site, Location: address.Redact(s.URL)}
	}
	return Place{Address: a, SHA256: strings.ToLower(s.SHA256), Pinned: s.SHA256 != ""}, nil
}

func isHex(text string, digits int) bool {
	_, err := hex.DecodeString(text)
	return err == nil && len(text) == digits
}
