package git

import (
	"context"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/fault"
)

// hostOf gives the host of a URL or of [user@]host:path.
func hostOf(location string) string {
	if !strings.Contains(location, "://") {
		login, _, _ := strings.Cut(location, ":")
		location = "ssh://" + login
	}
	u, err := url.Parse(location)
	if err != nil {
		return ""
	}
	return strings.TrimSuffix(strings.ToLower(u.Hostname()), ".")
}

// checkElsewhere refuses a URL that a repository's content or server names, if it leads
// from a remote repository to this machine.
func (r *route) checkElsewhere(ctx context.Context, location string) error {
	_, ownIsLocal := localPath(r.url)
	own, named := hostOf(r.url), hostOf(location)
	if ownIsLocal || named == own || isThisMachine(own) {
		return nil
	}
	if !isThisMachine(named) && !resolvesToThisMachine(ctx, named) {
		return nil
	}
	return fault.New(fault.Invalid, "%s points at %s, which is this machine", r.service.Name, named).
		WithHint("A remote repository may not do that. If you trust it, clone it and install from the folder.")
}

func isThisMachine(host string) bool {
	if ip, err := netip.ParseAddr(host); err == nil {
		return isOwnAddress(ip)
	}
	// Git and ssh also read 127.1 and 0x7f000001 as addresses, and no real host is written so.
	isNumber := regexp.MustCompile(`^((\d+|0x[0-9a-f]*)(\.|$))+$`).MatchString(host)
	return isNumber || host == "localhost" || strings.HasSuffix(host, ".localhost")
}

func resolvesToThisMachine(ctx context.Context, host string) bool {
	ips, _ := net.DefaultResolver.LookupNetIP(ctx, "ip", host) // only a proxy or ssh may know the name
	return slices.ContainsFunc(ips, isOwnAddress)
}

// isOwnAddress also counts link-local addresses, where a cloud tells its machines their secrets.
func isOwnAddress(ip netip.Addr) bool {
	ip = ip.Unmap()
	return ip.IsLoopback() || ip.IsUnspecified() || ip.IsLinkLocalUnicast()
}
