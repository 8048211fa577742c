package standin

import (
	"net/http"
	"sync"
	"time"
)

// patience is how long a wave may take to fill. Only a test that fails waits for it.
const patience = 20 * time.Second

// Waves answers requests only in groups of the expected sizes. No request of a group can depend on
// the answer to another, so a client that fills every group needs no more round trips than there are groups.
type Waves struct {
	http.Handler

	mu       sync.Mutex
	expected []int
	// seen has the size of each wave so far. filling is closed when the last one is answered.
	seen    []int
	filling chan struct{}
}

// Expect starts anew. Requests beyond the last wave are answered at once, as waves of one.
func (w *Waves) Expect(sizes ...int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.expected, w.seen = sizes, nil
}

// Seen gives the sizes that the waves really had.
func (w *Waves) Seen() []int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.seen
}

func (w *Waves) ServeHTTP(out http.ResponseWriter, r *http.Request) {
	wave := w.join()
	select {
	case <-wave:
	case <-time.After(patience):
		w.giveUp(wave)
	}
	w.Handler.ServeHTTP(out, r)
}

func (w *Waves) join() chan struct{} {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.filling == nil {
		w.filling = make(chan struct{})
		w.seen = append(w.seen, 0)
	}
	wave, last := w.filling, len(w.seen)-1
	w.seen[last]++
	if last >= len(w.expected) || w.seen[last] == w.expected[last] {
		close(wave)
		w.filling = nil
	}
	return wave
}

func (w *Waves) giveUp(wave chan struct{}) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.filling == wave {
		close(wave)
		w.filling, w.expected = nil, nil
	}
}
