// Package browse gets a page what its scripts ask for: from the store where HTTP
// allows it, and else through the gate. Every answer is stored as it comes, so a
// page that has to wait is simply run again later, on any worker.
package browse

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/galateo-crawler/galateo/internal/extract"
	"github.com/galateo-crawler/galateo/internal/gate"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/render"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/subresource"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

const (
	// maxRounds is how often a page is run and may still lack a response.
	maxRounds = 12
	// patience is how long a running page is kept waiting for the gate. That is
	// cheaper than running it again, and enough for one request at the usual pace.
	patience = 3 * time.Second
)

// Loader renders the pages of one host, one at a time. It must be closed.
type Loader struct {
	Store   *store.Store
	Gate    *gate.Gate
	Browser *render.Pool
	// Session is the asker's own, with the pages' host.
	Session *gate.Session
	// Owner is the host's crawl, at whose end the answers go that cannot be reused.
	// With zero, as for a check, none is stored.
	Owner int64

	abroad map[string]*gate.Session
	logged map[subresource.Request]bool
}

// Close drops the connections to other hosts.
func (l *Loader) Close() {
	if l == nil {
		return
	}
	for _, session := range l.abroad {
		session.Close()
	}
}

// Interruption says why a page cannot be rendered now. Without a Wait, the
// asker's view of the host is out of date.
type Interruption struct{ Wait *gate.Wait }

func (Interruption) Error() string { return "the rendering was interrupted" }

// Rendering is a page after its scripts have run. It has a DOM or a Failure.
type Rendering struct {
	render.Result
	// Sources are the URLs of the data that it got.
	Sources []weburl.URL
}

// visit is the rendering of one page.
type visit struct {
	*Loader
	page      subresource.Response
	responses map[subresource.Request]subresource.Response
	bytes     int
}

// Render runs a page until it lacks no response. hosts are its site's
// render_hosts. Errors are an Interruption, the gate's or render.ErrNoStart.
func (l *Loader) Render(ctx context.Context, page subresource.Response, progress subresource.Progress, hosts []string) (Rendering, error) {
	v := &visit{Loader: l, page: page, responses: map[subresource.Request]subresource.Response{}}
	input := render.Page{
		URL: page.URL, Body: page.Body, ContentType: page.Header.Get("Content-Type"), Clock: page.CheckedAt,
		UserAgent: l.Session.Profile.Bot.Agent(), Language: page.Language,
		Policy: subresource.Policy{Hosts: append(slices.Clone(hosts), page.URL.Host()), Exclude: l.Session.Exclude},
	}
	limits := l.Browser.Limits()
	declared := input.Policy.Declared(extract.Decode(input.Body, input.ContentType), page.URL, limits.Resources+1)
	var result render.Result
	for {
		wanted := union(declared, progress.Wanted)
		tooMuch := progress.Rounds >= maxRounds || len(wanted) > limits.Resources
		for i := 0; i < len(wanted) && !tooMuch; i++ {
			if _, err := v.get(ctx, wanted[i]); err != nil {
				return Rendering{}, err
			}
			tooMuch = v.bytes > limits.Bytes
		}
		if tooMuch {
			return v.conclude(ctx, render.Result{Failure: reason.RenderRequests, Refused: result.Refused})
		}
		var err error
		result, err = l.Browser.Render(ctx, input, v.lookup(ctx))
		if result.Failure == reason.RenderCrashed { // it need not be the page's fault: Ctrl-C reaches the browser too
			result, err = l.Browser.Render(ctx, input, v.lookup(ctx))
		}
		if err != nil {
			return Rendering{}, err
		}
		if len(result.Missing) == 0 {
			return v.conclude(ctx, result)
		}
		progress = subresource.Progress{Rounds: progress.Rounds + 1, Wanted: union(progress.Wanted, result.Used, result.Missing)}
		if l.Owner != 0 {
			if err := l.Store.Responses.SetProgress(ctx, page, progress); err != nil {
				return Rendering{}, err
			}
		}
	}
}

// lookup answers a running page. It goes by ctx and not by the browser's own,
// since a request is finished whatever becomes of the page.
func (v *visit) lookup(ctx context.Context) render.Lookup {
	left := patience
	return func(_ context.Context, request subresource.Request) (render.Answer, error) {
		began, sit := time.Now(), v.Session.Sit
		v.Session.Sit = func(ctx context.Context, wait gate.Wait) bool {
			return time.Since(began)+wait.For < left && sit(ctx, wait)
		}
		response, err := v.get(ctx, request)
		v.Session.Sit, left = sit, left-time.Since(began)
		if interruption, ok := errors.AsType[Interruption](err); ok && interruption.Wait != nil {
			return render.Answer{}, nil
		}
		answer := render.Answer{Status: response.Status, Header: response.Header, Body: response.Body}
		if !response.Usable() {
			if answer = (render.Answer{Refused: response.Outcome}); response.Status >= 400 {
				answer.Status = response.Status
			}
		}
		return answer, err
	}
}

func union(lists ...[]subresource.Request) (all []subresource.Request) {
	for _, request := range slices.Concat(lists...) {
		if !slices.Contains(all, request) {
			all = append(all, request)
		}
	}
	return all
}
