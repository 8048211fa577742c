package clawhubwriter

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"time"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/web"
)

// User is the account behind a token. Its text is untrusted.
type User struct{ Handle, DisplayName string }

// WhoAmI checks the token.
func (c *Client) WhoAmI(ctx context.Context) (User, error) {
	if c.Token == "" {
		return User{}, fault.New(fault.Auth, "you are not logged in to %s", web.WithoutLogin(c.Registry)).WithHint("Run `skillctl login`, or put a token in CLAWHUB_TOKEN.")
	}
	answer, err := web.GetJSON[struct{ User *User }](ctx, c.Web, c.service(), "/api/v1/whoami", nil)
	if err != nil {
		return User{}, c.explain(err, "the token")
	}
	if answer.User == nil {
		return User{}, web.Garbled(hubName, "the description of an account")
	}
	return *answer.User, nil
}

// Device is a login that waits to be approved in a browser, as in RFC 8628.
type Device struct {
	Code     string `json:"device_code"`
	UserCode string `json:"user_code"`
	Page     string `json:"verification_uri"`
	// Both are in seconds.
	ExpiresIn float64 `json:"expires_in"`
	Interval  float64 `json:"interval"`
}

// StartLogin asks for a code to show to the user.
func (c *Client) StartLogin(ctx context.Context) (Device, error) {
	device, err := send[Device](ctx, c, web.Request{URL: c.Registry + "/api/cli/device/code"},
		map[string]string{"scope": "read write", "site_url": c.Site, "label": "skillctl"})
	if err != nil {
		return device, c.explain(err, "the login")
	}
	page, err := url.Parse(device.Page)
	if err != nil || page.Scheme != "https" && page.Scheme != "http" || device.Code == "" || device.UserCode == "" || device.ExpiresIn <= 0 {
		return device, web.Garbled(hubName, "a code to log in with")
	}
	return device, nil
}

// AwaitLogin gives the token once the user has approved the login.
func (c *Client) AwaitLogin(ctx context.Context, device Device) (token string, err error) {
	const usualInterval = 5 // seconds; it is also what slow_down adds
	seconds := func(n float64) time.Duration { return time.Duration(min(n, 3600) * float64(time.Second)) }
	interval := seconds(cmp.Or(max(device.Interval, 0), usualInterval))
	for deadline := time.Now().Add(seconds(device.ExpiresIn)); time.Now().Before(deadline); {
		select {
		case <-ctx.Done():
			return "", ctx.Err()
		case <-time.After(interval):
		}
		granted, err := send[struct {
			Token string `json:"access_token"`
		}](ctx, c, web.Request{URL: c.Registry + "/api/cli/device/token"},
			map[string]string{"device_code": device.Code, "grant_type": "urn:ietf:params:oauth:grant-type:device_code"})
		switch reason := deviceError(err); {
		case err == nil && granted.Token == "":
			return "", web.Garbled(hubName, "a token")
		case err == nil:
			return granted.Token, nil
		case reason == "authorization_pending":
		case reason == "slow_down", fault.Is(err, fault.RateLimited):
			interval += seconds(usualInterval)
		case reason == "expired_token":
			deadline = time.Time{}
		case reason == "access_denied":
			return "", fault.New(fault.Auth, "the login was denied in the browser").WithHint("Run `skillctl login` again, and approve it.")
		default:
			return "", c.explain(err, "the login")
		}
	}
	return "", fault.New(fault.Auth, "the code expired before the login was approved").WithHint("Run `skillctl login` again for a new one.")
}

func deviceError(err error) string {
	var body struct{ Error string }
	if refusal, ok := errors.AsType[*web.StatusError](err); ok {
		_ = json.Unmarshal(refusal.Body, &body) // any other refusal has no such reason
	}
	return body.Error
}
