// Package fetch is the gate: the only code that sends a request to a site.
package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/galateo-crawler/galateo/internal/botauth"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/store"
)

// ErrCannotSend says that this process's key, source address or proxy is out of
// order. That is no failure of a site's, so its work waits.
var ErrCannotSend = errors.New("nothing can be sent")

// Gate is shared by all of a process's sessions.
type Gate struct {
	store   *store.Store
	keyFile string

	mu       sync.Mutex
	signing  profile.Signing
	signer   *botauth.Signer
	loadedAt time.Time
}

// NewGate returns a gate that signs, if the profile says so, with the keys in keyFile.
func NewGate(s *store.Store, keyFile string) *Gate { return &Gate{store: s, keyFile: keyFile} }

// Ready says why this process could not send requests as the profile demands.
func (g *Gate) Ready(ctx context.Context, p *profile.Profile) error {
	if _, err := g.signerFor(p.Signing); err != nil {
		return err
	}
	return checkNetwork(ctx, p.Network)
}

// signerFor reads the keys again every second, so a rotation needs no restart.
func (g *Gate) signerFor(signing profile.Signing) (*botauth.Signer, error) {
	if signing.AgentURL == "" {
		return nil, nil
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.signer == nil || g.signing != signing || time.Since(g.loadedAt) > time.Second {
		g.signer = nil
		keys, err := botauth.Load(g.keyFile)
		if err == nil {
			g.signer, err = botauth.NewSigner(keys, signing)
		}
		if err != nil {
			return nil, fmt.Errorf("signing is set up, but the key cannot be used: %w", err)
		}
		g.signing, g.loadedAt = signing, time.Now()
	}
	return g.signer, nil
}

// Session sends requests one after another under one profile, and keeps its
// connection between them.
type Session struct {
	gate    *Gate
	profile *profile.Profile
	conn    *connection
}

// Session starts a session, which the caller must close.
func (g *Gate) Session(p *profile.Profile) *Session { return &Session{gate: g, profile: p} }

// Close drops the connection.
func (s *Session) Close() {
	if s.conn != nil {
		s.conn.Close()
		s.conn = nil
	}
}

// Request is a GET.
type Request struct {
	// Its Pace is the one asked for; a public address gets at least the profile's.
	store.Request
	AllowPrivate bool
	// Attempts counts the earlier requests for this URL in this crawl.
	Attempts int
	// Header holds what negotiates or revalidates the content.
	Header http.Header
	// Limit says how many bytes of a 2xx response to read at most: 0 for
	// none, or Oversize.
	Limit func(*http.Response) int
}

// Pace returns the pause before a request, as far as it is known without
// connecting.
func (s *Session) Pace(request Request) time.Duration {
	if !request.AllowPrivate || s.conn != nil && s.conn.public && s.conn.origin == request.URL.Origin() {
		return max(request.Pace, s.profile.Conduct.PublicPace())
	}
	return request.Pace
}

// Get sends the request unless something holds it. A response holds the host's
// lease: the caller must pass it to the store's Finish, and Release it.
func (s *Session) Get(ctx context.Context, request Request) (*Response, store.Hold, error) {
	signer, err := s.gate.signerFor(s.profile.Signing)
	if err != nil {
		return nil, store.Hold{}, fmt.Errorf("%w: %w", ErrCannotSend, err)
	}
	// Connecting comes first, since the lease is good only for a moment.
	dialErr := s.connect(ctx, request)
	if refused, ok := errors.AsType[*refusal](dialErr); ok {
		return nil, store.Hold{Reason: refused.reason, Detail: refused.detail}, nil
	}
	if dialErr != nil {
		if err := checkNetwork(ctx, s.profile.Network); err != nil && ctx.Err() == nil {
			return nil, store.Hold{}, fmt.Errorf("%w: %w", ErrCannotSend, err)
		}
	}
	request.Pace = s.Pace(request)
	lease, hold, err := s.gate.store.Admit(ctx, request.Request)
	if lease == nil || err != nil {
		return nil, hold, err
	}
	response := &Response{Lease: lease, Header: http.Header{}}
	unsendable := cmp.Or(dialErr, ctx.Err())
	if err = unsendable; err == nil {
		err = s.send(ctx, request, signer, response)
	}
	response.Ended = time.Now()
	if err != nil {
		response.Outcome, response.Detail, response.Unsent = failure(ctx, err), err.Error(), unsendable != nil
		if s.conn != nil && s.conn.socket.late.Load() {
			response.Outcome, response.Detail, response.Unsent = reason.NotSent, "", true
		}
		s.Close()
	}
	response.judge(s.profile.Conduct, request.Attempts)
	return response, store.Hold{}, nil
}

func (s *Session) connect(ctx context.Context, request Request) (err error) {
	g := guard{allowPrivate: request.AllowPrivate, allowPublic: s.profile.Bot.MayReachPublic()}
	if s.conn != nil && s.conn.origin == request.URL.Origin() && s.conn.guard == g && s.conn.Err() == nil {
		return nil
	}
	s.Close()
	s.conn, err = connect(ctx, request.URL, s.profile.Network, g)
	return err
}

func (s *Session) send(ctx context.Context, request Request, signer *botauth.Signer, response *Response) error {
	// A site works on after a hang-up, so a cancelled request would cut its pause short.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), store.ResponseTime)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, request.URL.String(), nil)
	if err != nil {
		return err
	}
	for name, values := range request.Header {
		req.Header[name] = values
	}
	req.Header.Set("User-Agent", s.profile.Bot.Agent())
	req.Header.Set("Accept-Encoding", "gzip")
	if signer != nil {
		if err := signer.Sign(req, time.Now()); err != nil {
			return err
		}
	}
	response.Reused, s.conn.used = s.conn.used, true
	s.conn.socket.sendBy.Store(&response.Lease.SendBy)
	resp, err := s.conn.RoundTrip(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	whole, err := response.read(ctx, resp, request.Limit)
	if !whole || resp.Close {
		s.Close()
	}
	return err
}

func failure(ctx context.Context, err error) reason.Reason {
	netErr, _ := errors.AsType[net.Error](err)
	switch {
	case ctx.Err() != nil || errors.Is(err, errNoRoom): // no fault of the site's
		return reason.Interrupted
	case errors.Is(err, context.DeadlineExceeded) || netErr != nil && netErr.Timeout():
		return reason.Timeout
	}
	return reason.NetworkError
}
