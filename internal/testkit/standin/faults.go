package standin

import (
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Flaky puts faults in front of a handler, and logs its requests.
type Flaky struct {
	http.Handler

	mu         sync.Mutex
	fault      string
	onlyAt     string
	onlyOnce   bool
	requestLog []string
}

// Fail makes requests whose URL contains onlyAt fail from now on; a $ stands for the URL's end. The fault is:
//
//	a status, such as 503; 429 asks for a wait of one second, and "quota" for one of two hours
//	cut      half of the body, then the connection closes
//	empty    200 with no body
//	endless  a body that never ends
//	trickle  a byte now and then
//	hang     no answer
//	html     a sign-in page
//	a duration, such as 500ms, before the real answer
//	none
//
// "once:" before a fault limits it to the next such request.
func (f *Flaky) Fail(fault, onlyAt string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.fault, f.onlyOnce = strings.CutPrefix(fault, "once:")
	f.onlyAt = onlyAt
}

// Log gives the requests since the last call, each as its URL and any Authorization.
func (f *Flaky) Log() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	log := f.requestLog
	f.requestLog = nil
	return log
}

func (f *Flaky) faultFor(r *http.Request) string {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.requestLog = append(f.requestLog, strings.TrimSpace(r.URL.String()+" "+r.Header.Get("Authorization")))
	if !strings.Contains(r.URL.String()+"$", f.onlyAt) {
		return ""
	}
	fault := f.fault
	if f.onlyOnce {
		f.fault = ""
	}
	return fault
}

func (f *Flaky) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	fault := f.faultFor(r)
	wait := func(d time.Duration) bool {
		select {
		case <-r.Context().Done():
			return false
		case <-time.After(d):
			return true
		}
	}
	switch fault {
	case "429", "quota":
		w.Header().Set("Retry-After", map[string]string{"429": "1", "quota": "7200"}[fault])
		http.Error(w, "Rate limit exceeded", http.StatusTooManyRequests)
	case "cut":
		whole := httptest.NewRecorder()
		f.Handler.ServeHTTP(whole, r)
		maps.Copy(w.Header(), whole.Header())
		w.Header().Set("Content-Length", strconv.Itoa(whole.Body.Len()))
		_, _ = w.Write(whole.Body.Bytes()[:whole.Body.Len()/2])
	case "empty":
	case "endless":
		for chunk := []byte(strings.Repeat(" ", 64<<10)); ; {
			if _, err := w.Write(chunk); err != nil {
				return
			}
		}
	case "trickle":
		_, _ = io.Copy(io.Discard, r.Body) // only then does the server notice that the client left
		for wait(50 * time.Millisecond) {
			_, _ = w.Write([]byte("f"))
			_ = http.NewResponseController(w).Flush()
		}
	case "hang":
		_, _ = io.Copy(io.Discard, r.Body)
		wait(time.Minute)
	case "html":
		_, _ = w.Write([]byte("<!doctype html><title>Sign in</title>"))
	default:
		if status, err := strconv.Atoi(fault); err == nil {
			http.Error(w, "\x1b[2JSomething failed", status)
		} else if delay, _ := time.ParseDuration(fault); delay == 0 || wait(delay) {
			f.Handler.ServeHTTP(w, r)
		}
	}
}
