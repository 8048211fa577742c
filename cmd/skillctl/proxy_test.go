package main

import (
	"encoding/pem"
	"io"
	"log"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() { scriptCommands["httpsproxy"] = scriptHTTPSProxy }

// httpsproxy HOST puts an HTTPS proxy before $SERVER, which sends HOST as the Host header.
// It sets $PROXY to its URL, and writes its certificate to authority.pem.
func scriptHTTPSProxy(ts *testscript.TestScript, _ bool, args []string) {
	server := &url.URL{Scheme: "http", Host: ts.Getenv("SERVER")}
	proxy := httptest.NewUnstartedServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(server)
		r.Out.Host = args[0]
	}})
	proxy.Config.ErrorLog = log.New(io.Discard, "", 0)
	proxy.StartTLS()
	ts.Defer(proxy.Close)
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: proxy.Certificate().Raw})
	ts.Check(os.WriteFile(ts.MkAbs("authority.pem"), certificate, 0o600))
	ts.Setenv("PROXY", proxy.URL)
}
