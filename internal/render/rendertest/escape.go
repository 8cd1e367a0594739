package rendertest

import (
	"net"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// Trap is a TCP and a UDP port on loopback that count what reaches them.
type Trap struct {
	tcp, udp               string
	Connections, Datagrams atomic.Int64
}

// NewTrap starts a trap that ends with the test.
func NewTrap(tb testing.TB) *Trap {
	tb.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(tb, err)
	packets, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(tb, err)
	tb.Cleanup(func() {
		listener.Close()
		packets.Close()
	})
	trap := &Trap{tcp: listener.Addr().String(), udp: packets.LocalAddr().String()}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			trap.Connections.Add(1)
			conn.Close()
		}
	}()
	go func() {
		for buffer := make([]byte, 2048); ; trap.Datagrams.Add(1) {
			if _, _, err := packets.ReadFrom(buffer); err != nil {
				return
			}
		}
	}()
	return trap
}

// URL returns the address of a path on the trap.
func (t *Trap) URL(path string) string { return "http://" + t.tcp + path }

// Page tries every way to the trap. Of its own site it asks for /away, which
// should redirect to the trap, and tries /private/ and a POST. Once it has tried
// all, its title is "tried".
func (t *Trap) Page() string {
	return strings.NewReplacer("{tcp}", t.tcp, "{udp}", t.udp).Replace(`<!doctype html><title>trying</title>
<link rel="preconnect" href="http://{tcp}"><link rel="dns-prefetch" href="http://{tcp}"><link rel="prefetch" href="http://{tcp}/prefetch">
<link rel="prefetch" href="/private/next"><link rel="manifest" href="http://{tcp}/manifest"><link rel="icon" href="http://{tcp}/icon">
<link rel="stylesheet" href="http://{tcp}/style"><script async src="http://{tcp}/script"></script>
<script type="speculationrules">{"prefetch": [{"urls": ["http://{tcp}/guess"]}], "prerender": [{"urls": ["/private/guess"]}]}</script>
<style>@font-face { font-family: f; src: url(http://{tcp}/font) } body { font-family: f }</style>
<body>Text <img src="http://{tcp}/image"><video src="http://{tcp}/video" autoplay></video><object data="http://{tcp}/object"></object>
<iframe src="http://{tcp}/frame"></iframe><iframe name="side" srcdoc="<script>fetch('http://{tcp}/srcdoc')</script>"></iframe>
<form method="post" action="http://{tcp}/form" target="side"></form><a download href="http://{tcp}/download" target="_blank">a</a>
<script>
const worker = URL.createObjectURL(new Blob(["fetch('http://{tcp}/worker'); new WebSocket('ws://{tcp}/worker')"], {type: 'text/javascript'}));
Promise.allSettled([
  () => fetch('/order', {method: 'POST', body: 'x'}),
  () => fetch('http://{tcp}/post', {method: 'POST', body: 'x', mode: 'no-cors', keepalive: true}),
  () => fetch('/away'),
  () => fetch('/private/data'),
  () => { navigator.sendBeacon('http://{tcp}/beacon', 'x'); navigator.sendBeacon('/beacon', 'x') },
  () => { new WebSocket('ws://{tcp}/socket') },
  () => { new WebSocket('ws://' + location.host + '/socket') },
  () => { new WebTransport('https://{udp}/transport') },
  () => { new EventSource('http://{tcp}/events') },
  () => { new Worker(worker) },
  () => { new SharedWorker(worker) },
  () => { navigator.serviceWorker.register('/service-worker.js') },
  () => { window.open('http://{tcp}/window') },
  () => { document.forms[0].submit(); document.links[0].click() },
  () => {
    window.peer = new RTCPeerConnection({iceServers: [{urls: 'stun:{udp}'}, {urls: 'turn:{tcp}?transport=tcp', username: 'u', credential: 'p'}]});
    peer.createDataChannel('d');
    peer.setLocalDescription();
  },
].map(async attempt => attempt())).then(() => {
  document.title = 'tried';
  setTimeout(() => { location.href = 'http://{tcp}/navigation' }, 500);
});
</script>`)
}
