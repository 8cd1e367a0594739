package gate

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"syscall"

	"github.com/galateo-crawler/galateo/internal/profile"
)

var errProxyLogin = errors.New("network.proxy answers 407: see GALATEO_PROXY_USER and GALATEO_PROXY_PASSWORD")

// shortages are what this machine can run out of.
var shortages = []syscall.Errno{syscall.EMFILE, syscall.ENFILE, syscall.ENOBUFS, syscall.ENOMEM}

// ownFault returns the cause of a failure to connect, if that lies on our side.
func (g *Gate) ownFault(ctx context.Context, network profile.Network, dialErr error) error {
	// By their words, since the resolver's errors keep nothing else of their cause.
	if slices.ContainsFunc(shortages, func(e syscall.Errno) bool { return strings.HasSuffix(dialErr.Error(), ": "+e.Error()) }) {
		return dialErr
	}
	if errors.Is(dialErr, errProxyLogin) {
		g.loginRefused.Store(true)
		return errProxyLogin
	}
	return checkNetwork(ctx, network)
}

// checkLogin fails for as long as a proxy that has refused the login still does.
func (g *Gate) checkLogin(ctx context.Context, network profile.Network) error {
	if g.loginRefused.Load() && g.refusesLogin(ctx, network) {
		return errProxyLogin
	}
	return nil
}

// refusesLogin tells the proxy's 407 from a site's, by asking it for a name that cannot exist.
func (g *Gate) refusesLogin(ctx context.Context, network profile.Network) (refused bool) {
	defer func() { g.loginRefused.Store(refused) }()
	proxy, err := proxyURL(network)
	if err != nil || !strings.HasPrefix(proxy.Scheme, "http") {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, proxyCheckTime)
	defer cancel()
	transport := &http.Transport{Proxy: http.ProxyURL(proxy), DisableKeepAlives: true}
	transport.DialContext = func(ctx context.Context, _, address string) (net.Conn, error) {
		return dial(ctx, net.Dialer{}, address, sourcesFor("", network.SourceAddresses))
	}
	request, _ := http.NewRequestWithContext(ctx, http.MethodHead, "http://login-check.invalid/", nil)
	answer, err := transport.RoundTrip(request)
	if err != nil {
		return false
	}
	answer.Body.Close()
	return answer.StatusCode == http.StatusProxyAuthRequired
}

func cannotSend(cause error) error { return fmt.Errorf("%w: %w", ErrCannotSend, cause) }
