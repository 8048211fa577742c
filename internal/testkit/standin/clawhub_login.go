package standin

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
)

// account is a line of hubs/accounts.txt.
type account struct {
	token, handle string
	organizations []string
}

func (h *Hubs) accounts() (all []account) {
	data, _ := os.ReadFile(filepath.Join(h.Root, "hubs", "accounts.txt"))
	for line := range strings.Lines(string(data)) {
		if fields := strings.Fields(line); len(fields) >= 2 {
			all = append(all, account{fields[0], fields[1], fields[2:]})
		}
	}
	return all
}

// signedIn lets in the bearer of an account's token, one request at a time.
func (h *Hubs) signedIn(serve func(account, http.ResponseWriter, *http.Request)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		h.mu.Lock()
		defer h.mu.Unlock()
		for _, a := range h.accounts() {
			if r.Header.Get("Authorization") == "Bearer "+a.token {
				serve(a, w, r)
				return
			}
		}
		http.Error(w, "Unauthorized: API token is invalid or revoked.", http.StatusUnauthorized)
	}
}

func serveWhoAmI(a account, w http.ResponseWriter, _ *http.Request) {
	reply(w, http.StatusOK, object{"user": object{"handle": a.handle, "displayName": strings.ToUpper(a.handle), "image": nil, "role": "user"}})
}

// serveDeviceCode asks for polls a hundred times as often as the hub does.
func (h *Hubs) serveDeviceCode(w http.ResponseWriter, r *http.Request) {
	var asked struct {
		Site string `json:"site_url"`
	}
	_ = json.NewDecoder(r.Body).Decode(&asked) // the hub takes any body
	h.mu.Lock()
	defer h.mu.Unlock()
	h.polls = append(h.polls, 0)
	reply(w, http.StatusOK, object{
		"device_code": fmt.Sprint("device-", len(h.polls)), "user_code": "WXYZ-2345", "expires_in": 900, "interval": 0.05,
		"verification_uri": cmp.Or(asked.Site, "https://clawhub.ai") + "/cli/device?user_code=WXYZ-2345",
	})
}

// serveDeviceToken answers each poll with the next word of hubs/browser.txt: an error, or the handle that approves.
func (h *Hubs) serveDeviceToken(w http.ResponseWriter, r *http.Request) {
	var asked struct {
		Code  string `json:"device_code"`
		Grant string `json:"grant_type"`
	}
	if json.NewDecoder(r.Body).Decode(&asked) != nil || asked.Grant != "urn:ietf:params:oauth:grant-type:device_code" {
		reply(w, http.StatusBadRequest, object{"error": "unsupported_grant_type"})
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	data, _ := os.ReadFile(filepath.Join(h.Root, "hubs", "browser.txt"))
	steps, step, login := strings.Fields(string(data)), "expired_token", 0
	if _, err := fmt.Sscanf(asked.Code, "device-%d", &login); err == nil && login >= 1 && login <= len(h.polls) && h.polls[login-1] < len(steps) {
		step = steps[h.polls[login-1]]
		h.polls[login-1]++
	}
	for _, a := range h.accounts() {
		if a.handle == step {
			reply(w, http.StatusOK, object{"access_token": a.token, "token_type": "bearer", "scope": "read write"})
			return
		}
	}
	status := http.StatusBadRequest
	if step == "authorization_pending" {
		status = http.StatusPreconditionRequired
	}
	reply(w, status, object{"error": step})
}
