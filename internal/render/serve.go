package render

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"

	"github.com/galateo-crawler/galateo/internal/extract"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/subresource"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// securityPolicy stops what would run beside the page, out of sight of request
// interception: workers, frames, plug-ins, sockets, windows and downloads.
const securityPolicy = "worker-src 'none'; frame-src 'none'; object-src 'none'; form-action 'none'; " +
	"connect-src http: https: data: blob:; sandbox allow-scripts allow-same-origin allow-forms allow-modals"

// quietTime is how long a page that lacks a response is given to ask for more.
const quietTime = 250 * time.Millisecond

var kinds = map[network.ResourceType]subresource.Kind{
	network.ResourceTypeScript: subresource.Script, network.ResourceTypeStylesheet: subresource.Style,
	network.ResourceTypeXHR: subresource.Data, network.ResourceTypeFetch: subresource.Data,
	network.ResourceTypeImage: subresource.Image, network.ResourceTypeFont: subresource.Font,
	network.ResourceTypeMedia: subresource.Media, network.ResourceTypeDocument: subresource.Navigation,
	network.ResourceTypePing: subresource.Beacon, network.ResourceTypePrefetch: subresource.Prefetch,
	network.ResourceTypeEventSource: subresource.Socket,
}

// server answers a tab's requests, in the order in which they were made.
type server struct {
	*tab
	opened  bool // the page itself has been served
	answers map[weburl.URL]Answer
	bytes   int
}

func (t *tab) serve(ctx context.Context) {
	s := server{tab: t, answers: map[weburl.URL]Answer{}}
	var quiet <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-quiet:
			t.stop(errMissing)
		case request := <-t.requests:
			known := len(s.answers)
			answered, err := s.answer(ctx, request)
			if err != nil {
				t.stop(err)
				return
			}
			if answered {
				t.unanswered.Add(-1)
			}
			if len(s.answers) > known && (!answered || quiet != nil) {
				quiet = time.After(quietTime)
			}
		}
	}
}

// answer reports false for a request that is left waiting.
func (s *server) answer(ctx context.Context, event *fetch.EventRequestPaused) (bool, error) {
	wish := wishOf(event)
	switch {
	case !s.opened && wish.Kind == subresource.Navigation:
		s.opened = true
		s.fulfil(ctx, event, http.StatusOK, extract.Decode(s.page.Body, s.page.ContentType),
			http.Header{"Content-Type": {DOMContentType}, "Content-Security-Policy": {securityPolicy}})
		return true, nil
	case wish.Method == http.MethodOptions && wish.Header.Get("Access-Control-Request-Method") != "":
		// The request that follows a preflight is judged by itself.
		header := s.shared(nil)
		header.Set("Access-Control-Allow-Methods", wish.Header.Get("Access-Control-Request-Method"))
		header.Set("Access-Control-Allow-Headers", wish.Header.Get("Access-Control-Request-Headers"))
		s.fulfil(ctx, event, http.StatusNoContent, nil, header)
		return true, nil
	}
	request, refusal := s.page.Policy.Admit(wish)
	if refusal != nil {
		s.fail(ctx, event, refusal)
		return true, nil
	}
	answer, err := s.find(ctx, request)
	switch {
	case err != nil:
		return false, err
	case answer.Refused != "":
		if refusal := subresource.NewRefusal(request.URL.String(), request.Kind, answer.Refused); answer.Status == 0 {
			s.fail(ctx, event, refusal)
		} else {
			s.refuse(refusal)
			s.fulfil(ctx, event, answer.Status, nil, s.shared(nil))
		}
	case answer.Status == 0:
		return false, nil
	default:
		if s.bytes += len(answer.Body); s.bytes > s.limits.Bytes {
			return false, failure(reason.RenderRequests)
		}
		s.fulfil(ctx, event, answer.Status, answer.Body, s.shared(answer.Header))
	}
	return true, nil
}

// find asks the lookup, once for each URL.
func (s *server) find(ctx context.Context, request subresource.Request) (Answer, error) {
	if answer, ok := s.answers[request.URL]; ok {
		return answer, nil
	}
	if int(s.admitted.Add(1)) > s.limits.Resources {
		return Answer{}, failure(reason.RenderRequests)
	}
	s.lookingUp.Store(true)
	answer, err := s.lookup(ctx, request)
	s.lookingUp.Store(false)
	if err != nil {
		return Answer{}, err
	}
	s.answers[request.URL] = answer
	s.mu.Lock()
	defer s.mu.Unlock()
	if answer.Refused == "" && answer.Status == 0 {
		s.result.Missing = append(s.result.Missing, request)
	} else if answer.Refused == "" {
		s.result.Used = append(s.result.Used, request)
	}
	return answer, nil
}

// shared returns a response's headers as the page gets them. The bot sends no
// Origin, so a host of render_hosts cannot say that it shares with the page.
func (s *server) shared(stored http.Header) http.Header {
	header := subresource.KeptHeaders(stored)
	header.Set("Access-Control-Expose-Headers", strings.Join(slices.Sorted(maps.Keys(header)), ", "))
	header.Set("Access-Control-Allow-Origin", s.page.URL.Origin())
	header.Set("Access-Control-Allow-Credentials", "true")
	return header
}

// fulfil answers a request. That fails where the page has withdrawn it, which does no harm.
func (s *server) fulfil(ctx context.Context, event *fetch.EventRequestPaused, status int, body []byte, header http.Header) {
	params := fetch.FulfillRequestParams{RequestID: event.RequestID, ResponseCode: int64(status), ResponsePhrase: "Stored", Body: body}
	for name, values := range header {
		for _, value := range values {
			params.ResponseHeaders = append(params.ResponseHeaders, &fetch.HeaderEntry{Name: name, Value: value})
		}
	}
	_, _ = cdp.Call(ctx, s.target, fetch.FulfillRequest, params)
}

// fail refuses a request. A navigation that is aborted leaves the page in place.
func (s *server) fail(ctx context.Context, event *fetch.EventRequestPaused, refusal *subresource.Refusal) {
	if refusal.Kind != subresource.Other || !strings.HasSuffix(refusal.URL, "/favicon.ico") { // the browser's own wish
		s.refuse(refusal)
	}
	params := fetch.FailRequestParams{RequestID: event.RequestID, ErrorReason: network.ErrorReasonBlockedByClient}
	if event.ResourceType == network.ResourceTypeDocument {
		params.ErrorReason = network.ErrorReasonAborted
	}
	_, _ = cdp.Call(ctx, s.target, fetch.FailRequest, params)
}

func wishOf(event *fetch.EventRequestPaused) subresource.Wish {
	wish := subresource.Wish{URL: event.Request.URL, Kind: subresource.Other, Method: event.Request.Method, Header: http.Header{}}
	if kind, ok := kinds[event.ResourceType]; ok {
		wish.Kind = kind
	}
	for name, value := range event.Request.Headers {
		wish.Header.Set(name, fmt.Sprint(value))
	}
	return wish
}
