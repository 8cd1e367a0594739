package e2e

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/testsite"
)

var proxyLogin = []string{"GALATEO_PROXY_USER=bot", "GALATEO_PROXY_PASSWORD=pw"}

// proxy relays to the given sites only, from 127.0.0.88, and asks for proxyLogin.
type proxy struct {
	url   string
	sites []*testsite.Site
	close func()
	// outage is how many more connections a SOCKS proxy hangs up on.
	outage atomic.Int32
	// lockedOut makes an HTTP proxy refuse every login.
	lockedOut atomic.Bool
}

func newProxy(t *testing.T, scheme string, sites ...*testsite.Site) *proxy {
	p := &proxy{sites: sites}
	if scheme == "socks5" {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		p.url, p.close = "socks5://"+listener.Addr().String(), func() { listener.Close() }
		go func() {
			for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
				go p.serveSOCKS(conn)
			}
		}()
	} else {
		server := httptest.NewUnstartedServer(p)
		if scheme == "https" {
			server.StartTLS() // with the certificate of siteOverTLS
		} else {
			server.Start()
		}
		p.url, p.close = server.URL, server.Close
	}
	t.Cleanup(p.close)
	return p
}

func (p *proxy) profileFor(b *bot) string {
	return "GALATEO_PROFILE=" + b.file("bot.toml", fmt.Sprintf("[network]\nproxy = %q", p.url))
}

func (p *proxy) dial(network, address string) (net.Conn, error) {
	if !slices.ContainsFunc(p.sites, func(site *testsite.Site) bool { return strings.HasSuffix(site.Origin, "//"+address) }) {
		return nil, fmt.Errorf("%s is no site of this test", address)
	}
	return (&net.Dialer{LocalAddr: &net.TCPAddr{IP: net.IPv4(127, 0, 0, 88)}}).Dial(network, address)
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Proxy-Authorization") != "Basic Ym90OnB3" || p.lockedOut.Load() { // bot:pw
		w.WriteHeader(http.StatusProxyAuthRequired)
		return
	}
	if r.Method != http.MethodConnect {
		relay := httputil.ReverseProxy{Rewrite: func(*httputil.ProxyRequest) {}, Transport: &http.Transport{Dial: p.dial, DisableKeepAlives: true}}
		relay.ServeHTTP(w, r)
		return
	}
	far, err := p.dial("tcp", r.URL.Host)
	if err != nil {
		w.WriteHeader(http.StatusForbidden)
		return
	}
	near, _, _ := http.NewResponseController(w).Hijack()
	fmt.Fprint(near, "HTTP/1.1 200 OK\r\n\r\n")
	splice(near, far)
}

func (p *proxy) serveSOCKS(near net.Conn) {
	defer near.Close()
	if p.outage.Add(-1) >= 0 {
		return
	}
	in := bufio.NewReader(near)
	read := func(n byte) []byte {
		data := make([]byte, n)
		_, _ = io.ReadFull(in, data) // zeros pass none of the checks below
		return data
	}
	counted := func() []byte { return read(read(1)[0]) }
	// answer says yes or no, and reports which.
	answer := func(agreed bool, yes, no string) bool {
		if !agreed {
			yes = no
		}
		fmt.Fprint(near, yes)
		return agreed
	}
	if !answer(read(1)[0] == 5 && slices.Contains(counted(), 2), "\x05\x02", "\x05\xff") ||
		!answer(read(1)[0] == 1 && string(counted())+":"+string(counted()) == "bot:pw", "\x01\x00", "\x01\x01") ||
		!bytes.Equal(read(4), []byte{5, 1, 0, 1}) { // CONNECT to an IPv4 address
		return
	}
	far, err := p.dial("tcp", netip.AddrPortFrom(netip.AddrFrom4([4]byte(read(4))), binary.BigEndian.Uint16(read(2))).String())
	const bound = "\x00\x01\x00\x00\x00\x00\x00\x00"
	if answer(err == nil, "\x05\x00"+bound, "\x05\x02"+bound) {
		splice(near, far)
	}
}

func splice(near, far net.Conn) {
	var copying sync.WaitGroup
	copying.Go(func() { _, _ = io.Copy(far, near); far.Close() })
	copying.Go(func() { _, _ = io.Copy(near, far); near.Close() })
	copying.Wait()
}

func TestTheProfilesProxyIsUsedAndNeverBypassed(t *testing.T) {
	t.Parallel()
	for _, scheme := range []string{"http", "https", "socks5"} {
		t.Run(scheme, func(t *testing.T) {
			t.Parallel()
			b := newBot(t)
			secure, trust := siteOverTLS(t, b)
			barred, _ := siteOverTLS(t, b)
			plain := promiseSite(t)
			p := newProxy(t, scheme, secure, plain)
			b = b.with(trust, "NO_PROXY=*", p.profileFor(b)).with(proxyLogin...)
			crawl := crawlArgs(homePages(plain, secure)...)

			require.Len(t, b.run(crawl...).rows(), 2)
			refusal := b.run("check", "--allow-private", barred.URL("/")).rows()[0]
			require.Equal(t, "robots_unreachable", refusal.Get("reason").String())
			require.Regexp(t, "the proxy answered 403|socks connect.*not allowed", refusal.Get("detail").String())
			p.close()
			require.Contains(t, b.exits(1, crawl...).stderr.String(), "network.proxy cannot be reached")

			require.Empty(t, barred.Log())
			for _, site := range []*testsite.Site{plain, secure} {
				require.Equal(t, oneCrawlOf("/"), site.Paths())
				for _, request := range site.Log() {
					require.True(t, strings.HasPrefix(request.Remote, "127.0.0.88:"), request.Remote)
					require.Empty(t, request.Header.Get("Proxy-Authorization"))
				}
			}
		})
	}
}

func TestAProxysDemandForALoginIsNotTheSitesWordThatItHasNoRobotsFile(t *testing.T) {
	t.Parallel()
	b, site := newBot(t), promiseSite(t)
	b = b.with(newProxy(t, "http", site).profileFor(b))
	require.Contains(t, b.exits(1, "check", "--allow-private", site.URL("/")).stderr.String(), "network.proxy answers 407")
	require.Empty(t, site.Log())
}

func TestACrawlWaitsWhileTheProxyRefusesItsLogin(t *testing.T) {
	t.Parallel()
	b, plain, demanding := newBot(t), promiseSite(t), promiseSite(t)
	secure, trust := siteOverTLS(t, b)
	demanding.Handle("/", testsite.Answer(http.StatusProxyAuthRequired, "")) // its own, which holds nothing up
	p := newProxy(t, "http", plain, secure, demanding)
	p.lockedOut.Store(true)
	b = b.with(trust, p.profileFor(b)).with(proxyLogin...)
	crawl := b.start("starter", crawlArgs(homePages(plain, secure, demanding)...)...)
	eventually(t, "all three wait", func() bool { return strings.Count(b.run("log").stdout.String(), `"cannot_send"`) == 3 })
	require.Contains(t, b.exits(1, "status", "--check").stdout.String(), "proxy")
	require.NotContains(t, b.run("log").stdout.String(), `"network_error"`)
	p.lockedOut.Store(false)
	require.Zero(t, crawl.wait())
	require.Len(t, crawl.rows(), 2)
}

func TestAWorkerDoesNotStartWithAProxyThatItCannotUse(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		scheme, cause string
		env           []string
	}{
		{"https", "certificate", proxyLogin},
		{"socks5", "wants another login", nil},
		{"socks5", "refuses GALATEO_PROXY_USER", []string{"GALATEO_PROXY_USER=bot", "GALATEO_PROXY_PASSWORD=hunter2"}},
	} {
		b := newBot(t)
		worker := b.with(newProxy(t, c.scheme).profileFor(b)).with(c.env...).start("worker")
		require.Equal(t, 1, worker.wait())
		require.Contains(t, worker.stderr.String(), c.cause)
		require.NotContains(t, worker.stderr.String(), "hunter2")
	}
}

func TestACrawlWaitsOutAProxysOutage(t *testing.T) {
	t.Parallel()
	b, site := newBot(t), testsite.New(t)
	p := newProxy(t, "socks5", site)
	pages := strings.Fields("/1 /2 /3 /4 /5 /6 /7")
	for _, path := range pages {
		site.Serve(path, testsite.Page(path))
	}
	site.Handle("/", func(w http.ResponseWriter, r *http.Request) {
		p.outage.Store(2) // a request, and the check of the proxy that follows
		testsite.Answer(http.StatusOK, testsite.Page("Home", pages...), "Connection: close")(w, r)
	})
	b = b.with(p.profileFor(b)).with(proxyLogin...)

	require.Len(t, b.run(crawlArgs(site.URL("/"))...).rows(), 1+len(pages))
	log := b.run("log").stdout.String()
	require.Contains(t, log, `"cannot_send"`)
	require.NotContains(t, log, `"network_error"`)
}
