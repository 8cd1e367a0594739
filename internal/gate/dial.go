package gate

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"hash/crc32"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

const connectTime = 15 * time.Second

var tlsSessions = tls.NewLRUClientSessionCache(2048)

// refusal is the gate's own decision not to connect.
type refusal struct {
	reason reason.Reason
	detail string
}

func (r *refusal) Error() string { return r.detail }

// guard decides on an address once the name is resolved.
type guard struct{ allowPrivate, allowPublic bool }

func (g guard) check(address netip.Addr) error {
	switch public := isPublic(address); {
	case public && !g.allowPublic:
		return &refusal{reason.NoContact, "set bot.contact in the profile"}
	case !public && !g.allowPrivate:
		return &refusal{reason.PrivateAddress, address.Unmap().String()}
	}
	return nil
}

// connection is one HTTP/1.1 connection. Unlike http.Transport's pool it never
// sends a request again by itself, which would pass the gate unseen.
type connection struct {
	*http.ClientConn
	socket *socket
	origin string
	guard  guard
	public bool
	used   bool
}

var errLate = errors.New("the lease ran out before the request was written")

// socket refuses a request's first write once its lease has run out. This is
// the last moment at which a worker that was frozen can be stopped.
type socket struct {
	net.Conn
	sendBy atomic.Pointer[time.Time]
	late   atomic.Bool
}

func (s *socket) Write(data []byte) (int, error) {
	if sendBy := s.sendBy.Swap(nil); sendBy != nil && expired(*sendBy) {
		s.late.Store(true)
	}
	if s.late.Load() {
		return 0, errLate
	}
	return s.Conn.Write(data)
}

// expired asks the wall clock too, since the monotonic one stands still while
// a machine is suspended.
func expired(deadline time.Time) bool {
	now := time.Now()
	return now.After(deadline) || now.Round(0).After(deadline.Round(0))
}

func connect(ctx context.Context, resolver *net.Resolver, u weburl.URL, network profile.Network, g guard) (*connection, error) {
	ctx, cancel := context.WithTimeout(ctx, connectTime)
	defer cancel()
	c := &connection{origin: u.Origin(), guard: g}
	transport := &http.Transport{
		Protocols:              &http.Protocols{},
		TLSClientConfig:        &tls.Config{ClientSessionCache: tlsSessions},
		DisableCompression:     true,
		MaxResponseHeaderBytes: 256 << 10,
	}
	transport.Protocols.SetHTTP1(true)
	control := func(_ context.Context, _, address string, _ syscall.RawConn) error {
		resolved, err := netip.ParseAddrPort(address)
		if err != nil {
			return err
		}
		return g.check(resolved.Addr())
	}
	if network.Proxy != "" {
		// The operator chose the proxy's address; the site's is checked here.
		control = nil
		proxy, err := proxyURL(network)
		if err == nil {
			transport.Proxy, transport.OnProxyConnectResponse = http.ProxyURL(proxy), tunnelRefusal
			c.public, err = checkName(ctx, resolver, u.Hostname(), g)
		}
		if err != nil {
			return nil, err
		}
	}
	transport.DialContext = func(ctx context.Context, _, address string) (net.Conn, error) {
		conn, err := dial(ctx, net.Dialer{Resolver: resolver, ControlContext: control}, address, sourcesFor(u.Host(), network.SourceAddresses))
		if err != nil {
			return nil, err
		}
		if network.Proxy == "" {
			c.public = isPublic(conn.RemoteAddr().(*net.TCPAddr).AddrPort().Addr())
		}
		c.socket = &socket{Conn: conn}
		return c.socket, nil
	}
	var err error
	c.ClientConn, err = transport.NewClientConn(ctx, u.Scheme(), u.Address())
	if err != nil {
		return nil, explainTLS(err)
	}
	return c, nil
}

func checkName(ctx context.Context, resolver *net.Resolver, name string, g guard) (public bool, err error) {
	addresses, err := resolver.LookupNetIP(ctx, "ip", name)
	for _, address := range addresses {
		if err == nil {
			err, public = g.check(address), public || isPublic(address)
		}
	}
	return public, err
}

// sourcesFor picks one pinned address of each family. A host always gets the
// same, so the address never changes in answer to a block.
func sourcesFor(host string, pinned []netip.Addr) (sources []netip.Addr) {
	for _, isOther := range []func(netip.Addr) bool{netip.Addr.Is6, netip.Addr.Is4} {
		if family := slices.DeleteFunc(slices.Clone(pinned), isOther); len(family) > 0 {
			sources = append(sources, family[crc32.ChecksumIEEE([]byte(host))%uint32(len(family))])
		}
	}
	return sources
}

func dial(ctx context.Context, dialer net.Dialer, address string, sources []netip.Addr) (net.Conn, error) {
	dialer.KeepAlive = -1
	if len(sources) == 0 {
		return dialer.DialContext(ctx, "tcp", address)
	}
	var failures []error
	for _, source := range sources {
		dialer.LocalAddr = net.TCPAddrFromAddrPort(netip.AddrPortFrom(source, 0))
		conn, err := dialer.DialContext(ctx, "tcp", address)
		if err == nil {
			return conn, nil
		}
		failures = append(failures, err)
	}
	return nil, errors.Join(failures...)
}

// checkNetwork says whether this machine can send from where the profile demands.
func checkNetwork(ctx context.Context, network profile.Network) error {
	for _, source := range network.SourceAddresses {
		listener, err := net.ListenTCP("tcp", net.TCPAddrFromAddrPort(netip.AddrPortFrom(source, 0)))
		if err != nil {
			return fmt.Errorf("network.source_addresses: this machine cannot send from %s: %w", source, err)
		}
		listener.Close()
	}
	if network.Proxy == "" {
		return nil
	}
	return checkProxy(ctx, network)
}
