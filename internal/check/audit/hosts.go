package audit

import (
	"slices"
	"strings"
)

var (
	webHost         = lazy(`\b(?:https?|ftp|wss?)://(?:[^ /@]*@)?([\w.-]+|\[::1\])`)
	bareHost        = lazy(` ((?:[\w-]+\.)+(?:com|net|org|io|dev|app|xyz|example|invalid|test)|(?:\d+\.){3}\d+)(?:$|[ :/])`)
	addressVariable = lazy(`\b(?:post|put|patch|get|request|fetch|urlopen)\((?:url=)?(?:f\{|` + tick + `\$\{)?(\w+)`)
)

// hosts lists where a statement sends to: the addresses in it, or else the one in the variable that it calls.
func (d *document) hosts(i int32) (hosts []string) {
	text := d.at(i)
	if named := addressVariable().FindStringSubmatch(text); named != nil && !strings.Contains(text, "://") {
		_, value := assignment(d.lastAssignment(named[1], i))
		text = strings.TrimPrefix(value, "f")
	}
	for _, groups := range webHost().FindAllStringSubmatch(text, -1) {
		hosts = append(hosts, groups[1])
	}
	if hosts == nil && (strings.Contains(text, "curl ") || strings.Contains(text, "wget ")) {
		for _, groups := range bareHost().FindAllStringSubmatch(text, -1) {
			hosts = append(hosts, groups[1])
		}
		// Not every bare host is known for one, so these can never show that the data stays here.
		hosts = slices.DeleteFunc(hosts, isThisMachine)
	}
	return hosts
}

func isThisMachine(host string) bool {
	return slices.Contains([]string{"localhost", "127.0.0.1", "0.0.0.0", "[::1]"}, host)
}

func staysHere(hosts []string, _ string) bool {
	return len(hosts) > 0 && !slices.ContainsFunc(hosts, func(host string) bool { return !isThisMachine(host) })
}

// issuerDomains has the domains that a well-known token is for, by the first word of its name.
func issuerDomains(issuer string) []string {
	switch issuer {
	case "aws":
		return []string{"amazonaws.com", "amazonaws.com.cn", "amazon.com", "aws"}
	case "github", "gh":
		return []string{"github.com", "githubusercontent.com", "githubcopilot.com", "github.ai", "ghcr.io", "ghe.com"}
	case "openai":
		return []string{"openai.com", "openai.azure.com"}
	case "anthropic":
		return []string{"anthropic.com", "claude.com", "claude.ai"}
	case "npm":
		return []string{"npmjs.org", "npmjs.com"}
	case "hf":
		return []string{"huggingface.co", "huggingface.cloud", "hf.co"}
	case "gemini", "google", "gcloud":
		return []string{"googleapis.com", "google.com"}
	case "azure", "az":
		return []string{"azure.com", "azure.net", "microsoft.com", "microsoftonline.com", "windows.net"}
	}
	return []string{issuer + ".com"}
}

// goesToIssuer excuses a token unless it goes to a host that it is not for.
func goesToIssuer(hosts []string, token string) bool {
	domains := issuerDomains(token[:strings.IndexAny(token, "_ ")])
	return !slices.ContainsFunc(hosts, func(host string) bool {
		host = "." + strings.TrimSuffix(host, ".")
		return !isThisMachine(host[1:]) && !slices.ContainsFunc(domains, func(domain string) bool { return strings.HasSuffix(host, "."+domain) })
	})
}
