package inspect

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/hex"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/internal/format/cyclonedx"
	"github.com/skillctl/skillctl/pkg/workspace"
)

// SBOM lists the current workspace's skills. It leaves out all that differs between two
// checkouts of a project: paths, the agents that were found, untracked skills and the time.
func SBOM(ctx context.Context, a *app.App) (bom cyclonedx.BOM, warnings []string, err error) {
	metadata, err := sbomMetadata(a)
	if err != nil {
		return bom, nil, err
	}
	ws, err := a.Workspace(ctx)
	if err != nil {
		return bom, nil, err
	}
	skills, warnings, err := ws.List(ctx)
	if err != nil {
		return bom, nil, err
	}
	var components []cyclonedx.Component
	var listed []workspace.Skill
	for _, s := range skills {
		if app.IsIdleBuiltin(s.Location) {
			continue
		}
		if s.Untracked {
			warnings = append(warnings, s.Name+" is left out, since skillctl does not manage it; `skillctl import` takes it over")
			continue
		}
		if s.Missing {
			warnings = append(warnings, s.Name+" is not installed, so its license is not known; run `skillctl install` first")
		}
		component, err := componentOf(s)
		if err != nil {
			return bom, nil, err
		}
		components = append(components, component)
		listed = append(listed, s)
	}
	if len(components) == 0 { // as in a CI job that runs in the wrong folder
		warnings = append(warnings, "the inventory is empty, since "+a.Short(ws.Root())+" has no skills; for a project's, run this where its skillctl.yaml is")
	}
	return cyclonedx.New(metadata, components, dependenciesOf(listed)), warnings, nil
}

func sbomMetadata(a *app.App) (cyclonedx.Metadata, error) {
	tool := cyclonedx.Component{Type: "application", Name: "skillctl", Version: a.Version}
	metadata := cyclonedx.Metadata{Tools: cyclonedx.Tools{Components: []cyclonedx.Component{tool}}}
	epoch := a.Getenv("SOURCE_DATE_EPOCH")
	if epoch == "" {
		return metadata, nil
	}
	seconds, err := strconv.ParseUint(epoch, 10, 36) // milliseconds do not fit
	if err != nil {
		return metadata, fault.New(fault.Usage, "SOURCE_DATE_EPOCH is %q, which is no number of seconds since 1970", epoch).
			WithHint("Unset it, or set it to what `git log -1 --format=%%ct` prints.")
	}
	metadata.Timestamp = time.Unix(int64(seconds), 0).UTC().Format(time.RFC3339)
	return metadata, nil
}

func componentOf(s workspace.Skill) (cyclonedx.Component, error) {
	digest, err := digestInUse(s)
	if err != nil {
		return cyclonedx.Component{}, err
	}
	c := cyclonedx.Component{Type: "library", Ref: s.Name, Name: s.Name, Version: cmp.Or(s.Version, s.Resolved), PackageURL: packageURL(s)}
	if sum, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(digest, "h1:")); err == nil && len(sum) > 0 {
		c.Hashes = []cyclonedx.Hash{{Algorithm: "SHA-256", Content: hex.EncodeToString(sum)}}
	}
	if s.License != "" {
		c.Licenses = []cyclonedx.LicenseChoice{cyclonedx.License(s.License)}
	}
	add := func(name string, values ...string) {
		for _, value := range values {
			if value != "" {
				c.Properties = append(c.Properties, cyclonedx.Property{Name: "skillctl:" + name, Value: value})
			}
		}
	}
	add("tier", string(s.Tier))
	add("source", s.Source)
	add("resolved", s.Resolved)
	add("collection", s.Collection)
	add("digest", digest)
	add("edited", strconv.FormatBool(s.Digest != "" && digest != s.Digest))
	add("signer", s.Signer)
	add("enabled", strconv.FormatBool(s.Enabled))
	add("on_demand", strconv.FormatBool(s.OnDemand))
	add("accepted", s.Accepted...)
	return c, nil
}

// digestInUse is that of the files as they are, with any edits, and the locked one only where they are missing.
func digestInUse(s workspace.Skill) (string, error) {
	if s.FS == nil {
		return s.Digest, nil
	}
	tree, err := disk.Scan(s.FS)
	if err != nil {
		return "", fault.Disk("read", s.Dir, err)
	}
	return tree.Digest(), nil
}

// packageURL is "" outside GitHub, since no other source has a type of package URL.
func packageURL(s workspace.Skill) string {
	source := address.Stored(s.Source)
	repository, isOnGitHub := source.GitHubRepo()
	if !isOnGitHub || s.Resolved == "" {
		return ""
	}
	purl := "pkg:github/" + strings.ToLower(repository) + "@" + s.Resolved
	if source.Path == "" || source.Path == "." {
		return purl
	}
	segments := strings.Split(source.Path, "/")
	for i, segment := range segments {
		segments[i] = strings.ReplaceAll(url.QueryEscape(segment), "+", "%20")
	}
	return purl + "#" + strings.Join(segments, "/")
}

// dependenciesOf has no entry for a skill with no known need, since an empty one would claim that it has none.
func dependenciesOf(skills []workspace.Skill) (dependencies []cyclonedx.Dependency) {
	needs := map[string][]string{}
	for _, s := range skills {
		for _, needer := range s.NeededBy {
			needs[needer] = append(needs[needer], s.Name)
		}
	}
	for _, s := range skills {
		if needed := needs[s.Name]; needed != nil {
			dependencies = append(dependencies, cyclonedx.Dependency{Ref: s.Name, DependsOn: needed})
		}
	}
	return dependencies
}
