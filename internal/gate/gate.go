// Package gate is the one way to a site. Session.Do gives a capture, a wait or a
// refusal, after opt-outs, robots.txt, TDM reservations, pace and the address guard.
package gate

import (
	"context"
	"errors"
	"fmt"
	"net"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/galateo-crawler/galateo/internal/botauth"
	"github.com/galateo-crawler/galateo/internal/document"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/store"
)

// ErrCannotSend says that this process's key, source address or proxy is out of
// order, or that it is short of files or memory. That is no failure of a site's, so its work waits.
var ErrCannotSend = errors.New("nothing can be sent")

// Gate is shared by all of a process's sessions.
type Gate struct {
	store   *store.Store
	keyFile string
	// parsing bounds the bodies being decoded and parsed at once, and with that
	// memory and the delay of everything else.
	parsing chan struct{}
	// Count is told the outcome of each request and each skipped URL.
	Count func(requested bool, outcome reason.Reason)
	// Resolver looks sites' names up; nil is the system's.
	Resolver *net.Resolver

	// loginRefused says that the proxy's last word was 407.
	loginRefused atomic.Bool

	mu       sync.Mutex
	signing  profile.Signing
	signer   *botauth.Signer
	loadedAt time.Time
}

// New returns a gate that signs, if the profile says so, with the keys in keyFile.
func New(s *store.Store, keyFile string) *Gate {
	return &Gate{store: s, keyFile: keyFile, parsing: make(chan struct{}, runtime.GOMAXPROCS(0)), Count: func(bool, reason.Reason) {}}
}

// Ready says why this process could not send requests as the profile demands.
func (g *Gate) Ready(ctx context.Context, p *profile.Profile) error {
	if _, err := g.signerFor(p.Signing); err != nil {
		return err
	}
	return errors.Join(checkNetwork(ctx, p.Network), g.checkLogin(ctx, p.Network))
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

// Extract reads a capture.
func (g *Gate) Extract(extractor *document.Extractor, capture document.Capture) (x document.Extraction) {
	err := g.parse(func() error {
		x = extractor.Extract(capture)
		return nil
	})
	if err != nil {
		return document.Extraction{Kind: capture.Kind, Err: err}
	}
	return x
}

// Decode returns a capture's body, which is good until the capture is finished.
func (g *Gate) Decode(capture *Capture, limit int) (body []byte, err error) {
	err = g.parse(func() error {
		body, err = capture.Bytes(limit)
		return err
	})
	return body, err
}

// parse runs fn when a processor is free, and turns a panic into an error: no page
// may bring the worker down, or fail its activity for ever.
func (g *Gate) parse(fn func() error) (err error) {
	g.parsing <- struct{}{}
	defer func() {
		<-g.parsing
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the parser failed (%T)", cause)
		}
	}()
	return fn()
}
