package store

import (
	"context"

	"github.com/galateo-crawler/galateo/internal/digest"
	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/subresource"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// Responses is the HTTP cache of rendered pages.
type Responses struct{ *core }

// SavedResponse is a response, and the host's crawl that has fetched it.
type SavedResponse struct {
	subresource.Response
	Owner int64
}

func responseID(r subresource.Response) string {
	return digest.Of(r.URL.String(), string(r.Kind), r.Language)
}

// Get returns the answer to a request, with a zero CheckedAt if none is stored.
func (s Responses) Get(ctx context.Context, request subresource.Request, language string) (r subresource.Response, progress subresource.Progress, err error) {
	r = subresource.Response{Request: request, Language: language}
	err = s.read(ctx, func(t *tx) {
		t.row(`SELECT checked_at, progress, outcome, status, header, body FROM responses WHERE id = ?`, responseID(r))(
			&r.CheckedAt, asJSON{&progress}, &r.Outcome, &r.Status, asJSON{&r.Header}, &r.Body)
	})
	return r, progress, err
}

// SetProgress notes how far the rendering of a page has come.
func (s Responses) SetProgress(ctx context.Context, page subresource.Response, progress subresource.Progress) error {
	return s.write(ctx, func(t *tx) {
		t.exec(`UPDATE responses SET progress = ? WHERE id = ? AND checked_at = ?`, asJSON{progress}, responseID(page), page.CheckedAt)
	})
}

var responseTable = &table{name: "responses", columns: "id, host, key, url, owner, checked_at, progress, outcome, status, header, body", upsert: true}

// save stores the response, unless an opt-out has come while it was on its way. Its host is locked.
func (r SavedResponse) save(t *tx) {
	if _, covered := optOutsOf(t, r.URL.Host()).Covering(r.URL); covered {
		return
	}
	if r.Reusable() {
		r.Owner = 0
	}
	t.insert(responseTable, responseID(r.Response), r.URL.Host(), frontier.Key(r.URL), r.URL, r.Owner, r.CheckedAt, "", r.Outcome, r.Status, asJSON{r.Header}, r.Body)
}

// URLs returns those of a host's stored responses.
func (s Responses) URLs(ctx context.Context, host string) (urls []weburl.URL, err error) {
	err = s.read(ctx, func(t *tx) { urls = column[weburl.URL](t, `SELECT url FROM responses WHERE host = ?`, host) })
	return urls, err
}

// Erase deletes what is stored of some URLs.
func (s Responses) Erase(ctx context.Context, urls ...weburl.URL) error {
	steps := steps{run: func(fn func(*tx)) error { return s.write(ctx, fn) }, size: sweepPages}
	for _, u := range urls {
		steps.add(1, func(t *tx) { t.exec(`DELETE FROM responses WHERE key = ?`, frontier.Key(u)) })
	}
	return steps.finish()
}
