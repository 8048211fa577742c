package git

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/skillctl/skillctl/internal/web"
)

// openRemote reads the advertisement. If the refs are wanted, it saves a round trip by asking
// for them beside the advertisement, which HTTP allows since the server keeps nothing between requests.
//
// That is a guess: that the server speaks version 2, at this URL, and lets the first way in. Where the
// advertisement says otherwise, or the request fails, the refs are asked for later as if it had not been sent.
func (a *access) openRemote(ctx context.Context, wantsRefs bool) (*remote, error) {
	label := a.service.Name
	guess, canGuess := a.firstWay()
	if !wantsRefs || !canGuess {
		return openRemote(ctx, label, a)
	}
	guessing, giveUp := context.WithCancel(ctx)
	defer giveUp()
	var listing errgroup.Group
	var refs map[string]id
	listing.Go(func() (err error) {
		refs, err = askForRefs(guessing, label, guess, usualRefs...)
		return err
	})
	r, err := openRemote(ctx, label, a)
	if err != nil || !r.version2 || !a.tookFirstWay() {
		giveUp()
		_ = listing.Wait()
		return r, err
	}
	switch err := listing.Wait(); {
	case err == nil && len(refs) > 0: // an empty list may only mean that the request came too soon
		r.listedEarly = refs
	case web.IsTimeout(err): // asking again would double the wait
		_ = r.Close()
		return nil, err
	}
	return r, nil
}

// firstWay is the transport of the first way in, without retries. There is none where git carries the
// requests, or for a typed password: if it is wrong, the server should count one failed login and not two.
func (a *access) firstWay() (transport, bool) {
	if a.carried || a.given != nil && !a.isGitHub() {
		return nil, false
	}
	service := a.service
	service.NoRetry = true
	if a.given != nil {
		service.Authorization = web.Basic(a.given.user)
	}
	return &httpTransport{web: a.web, service: service, url: a.url}, true
}

// tookFirstWay reports whether the advertisement came with no refusal and no redirect.
func (a *access) tookFirstWay() bool {
	return a.cause == nil && a.finalURL() == a.url
}
