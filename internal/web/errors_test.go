package web_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/skillctl/skillctl/internal/web"
)

func TestARefusalLosesOnlyAQuotedPassword(t *testing.T) {
	for _, c := range []struct{ password, said, want string }{
		{"wrong", web.WrongToken, web.WrongToken},
		{"machine", web.WrongHost, web.WrongHost},
		{"wrong", "no such password: wrong", "no such password: …"},
		{"hunter2", "refused me%3Ahunter2", "refused me%3A…"},
		{"pw12", "refused me%3Apw12", "refused me%3A…"},
		{"a(", "refused a(", "refused …"},
	} {
		service := web.Service{Name: "the site", Authorization: web.Basic(url.UserPassword("me", c.password))}
		if got := web.Refusal(service, http.StatusUnauthorized, c.said).Said; got != c.want {
			t.Errorf("with the password %q: got %q, want %q", c.password, got, c.want)
		}
	}
}
