package gate

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"time"

	"github.com/galateo-crawler/galateo/internal/botauth"
	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/reason"
)

// sender sends requests one after another under one profile, and keeps its
// connection between them.
type sender struct {
	gate    *Gate
	profile *profile.Profile
	conn    *connection
}

// outgoing is a GET that has passed the rule files.
type outgoing struct {
	politeness.Request
	item         frontier.Item
	header       http.Header
	allowPrivate bool
	credentials  credentials
}

func (s *sender) hangUp() {
	if s.conn != nil {
		s.conn.Close()
		s.conn = nil
	}
}

// pace returns the pause before a request, as far as it is known without
// connecting. A public address gets at least the profile's.
func (s *sender) pace(request outgoing) time.Duration {
	if !request.allowPrivate || s.conn != nil && s.conn.public && s.conn.origin == request.URL.Origin() {
		return max(request.Pace, s.profile.Conduct.PublicPace())
	}
	return request.Pace
}

// get sends the request, unless the address guard or the store turns it down.
func (s *sender) get(ctx context.Context, request outgoing) (*Capture, politeness.Verdict, error) {
	signer, err := s.gate.signerFor(s.profile.Signing)
	if err == nil {
		err = s.gate.checkLogin(ctx, s.profile.Network)
	}
	if err != nil {
		return nil, politeness.Verdict{}, cannotSend(err)
	}
	// Connecting comes first, since the lease is good only for a moment.
	dialErr := s.connect(ctx, request)
	if refused, ok := errors.AsType[*refusal](dialErr); ok {
		return nil, politeness.Verdict{Refusal: politeness.Refusal{Reason: refused.reason, Detail: refused.detail}}, nil
	}
	if dialErr != nil {
		if err := s.gate.ownFault(ctx, s.profile.Network, dialErr); err != nil && ctx.Err() == nil {
			return nil, politeness.Verdict{}, cannotSend(err)
		}
	}
	request.Pace = s.pace(request)
	lease, verdict, err := s.gate.store.Hosts.Admit(ctx, request.Request)
	if lease == nil || err != nil {
		return nil, verdict, err
	}
	capture, admitted := &Capture{Lease: lease, Answer: politeness.Answer{Header: http.Header{}}}, time.Now()
	unsendable := cmp.Or(dialErr, ctx.Err())
	if err = unsendable; err == nil {
		err = s.roundTrip(ctx, request, signer, capture)
	}
	capture.Ended = time.Now()
	capture.At = lease.At.Add(capture.Ended.Sub(admitted))
	if err != nil {
		capture.Outcome, capture.Detail, capture.Unsent = failure(ctx, err), request.credentials.Hide(err.Error()), unsendable != nil
		if s.conn != nil && s.conn.socket.late.Load() {
			capture.Outcome, capture.Detail, capture.Unsent = reason.NotSent, "", true
		}
		s.hangUp()
	}
	if capture.Status == http.StatusProxyAuthRequired && s.gate.refusesLogin(ctx, s.profile.Network) {
		capture.Outcome, capture.Detail, capture.Unsent = reason.Interrupted, errProxyLogin.Error(), true
	}
	capture.Weigh(*lease, s.profile.Conduct, request.item.Attempts)
	return capture, politeness.Verdict{}, nil
}

func (s *sender) connect(ctx context.Context, request outgoing) (err error) {
	g := guard{allowPrivate: request.allowPrivate, allowPublic: s.profile.Bot.MayReachPublic()}
	if s.conn != nil && s.conn.origin == request.URL.Origin() && s.conn.guard == g && s.conn.Err() == nil {
		return nil
	}
	s.hangUp()
	s.conn, err = connect(ctx, s.gate.Resolver, request.URL, s.profile.Network, g)
	return err
}

func (s *sender) roundTrip(ctx context.Context, request outgoing, signer *botauth.Signer, capture *Capture) error {
	// A site works on after a hang-up, so a cancelled request would cut its pause short.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), politeness.ResponseTime)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, request.credentials.address(request.URL), nil)
	if err != nil {
		return err
	}
	for name, values := range request.header {
		req.Header[name] = values
	}
	request.credentials.addTo(req.Header)
	req.Header.Set("User-Agent", s.profile.Bot.Agent())
	req.Header.Set("Accept-Encoding", "gzip")
	if signer != nil {
		if err := signer.Sign(req, time.Now()); err != nil {
			return err
		}
	}
	capture.Reused, s.conn.used = s.conn.used, true
	s.conn.socket.sendBy.Store(&capture.Lease.SendBy)
	resp, err := s.conn.RoundTrip(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	request.credentials.hideInHeader(resp.Header)
	whole, err := capture.read(ctx, resp, request.item)
	request.credentials.hideInBody(capture)
	if !whole || resp.Close {
		s.hangUp()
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
