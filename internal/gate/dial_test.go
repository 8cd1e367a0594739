package gate

import (
	"errors"
	"net/netip"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/testsite"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// The guard is asked as a function: nothing is sent to these addresses.
func TestGuard(t *testing.T) {
	refused := func(g guard, address string) reason.Reason {
		if r, ok := errors.AsType[*refusal](g.check(netip.MustParseAddr(address))); ok {
			return r.reason
		}
		return ""
	}
	for address := range strings.FieldsSeq(`0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 127.0.0.1 127.9.9.9 169.254.1.1 172.16.0.1
		172.31.255.255 192.0.0.8 192.0.2.1 192.168.1.1 198.18.0.1 198.51.100.1 203.0.113.1 224.0.0.1 240.0.0.1 255.255.255.255
		:: ::1 ::ffff:127.0.0.1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 100::1 2001::1 2001:db8::1 2002:a00:1::
		fc00::1 fd00::1 fe80::1%eth0 fec0::1 ff02::1`) {
		require.Equal(t, reason.PrivateAddress, refused(guard{allowPublic: true}, address), address)
		require.Empty(t, refused(guard{allowPrivate: true}, address), address)
	}
	for address := range strings.FieldsSeq("11.0.0.1 100.128.0.1 172.32.0.1 223.255.255.1 ::ffff:11.0.0.1 64:ff9b::11.0.0.1 2a00::1") {
		require.Empty(t, refused(guard{allowPublic: true}, address), address)
		require.Equal(t, reason.NoContact, refused(guard{allowPrivate: true}, address), address)
	}
}

func TestPrivateAddressesAreRefusedHoweverTheyAreSpelled(t *testing.T) {
	site := testsite.On(t, "127.0.0.1")
	for _, name := range []string{"127.0.0.1", "localhost", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]"} {
		u := weburl.MustParse(strings.Replace(site.Origin, site.Host, name, 1))
		for _, network := range []profile.Network{{}, {Proxy: site.Origin}} {
			_, err := connect(t.Context(), nil, u, network, guard{allowPublic: true})
			refused, ok := errors.AsType[*refusal](err)
			require.True(t, ok, "%s: %v", name, err)
			require.Equal(t, reason.PrivateAddress, refused.reason)
		}
	}
	require.Empty(t, site.Log())
}

func TestNothingIsWrittenOnceTheLeaseHasRunOut(t *testing.T) {
	site := testsite.New(t)
	site.Serve("/", "")
	session := &sender{gate: &Gate{}, profile: new(profile.Default())}
	defer session.hangUp()
	request := outgoing{Request: politeness.Request{URL: weburl.MustParse(site.URL("/"))}, allowPrivate: true}
	send := func(left time.Duration) error {
		require.NoError(t, session.connect(t.Context(), request))
		return session.roundTrip(t.Context(), request, nil, &Capture{Lease: &politeness.Lease{SendBy: time.Now().Add(left)}})
	}
	require.NoError(t, send(time.Minute))
	require.Error(t, send(-time.Millisecond))
	require.True(t, session.conn.socket.late.Load())
	require.Len(t, site.Log(), 1)
}

func TestAPublicAddressNeverGetsLessThanTheProfilesPace(t *testing.T) {
	p := profile.Default()
	session := &sender{profile: &p}
	request := outgoing{Request: politeness.Request{URL: weburl.MustParse("https://park.example/")}}
	require.Equal(t, 2*time.Second, session.pace(request))
	request.allowPrivate = true
	require.Zero(t, session.pace(request))
	session.conn = &connection{origin: request.URL.Origin(), public: true}
	require.Equal(t, 2*time.Second, session.pace(request))
	p.Conduct.Pace = 0
	require.Equal(t, profile.MinPublicPace, session.pace(request))
}

func TestWithoutItsKeyASigningBotSendsNothing(t *testing.T) {
	site, p := testsite.New(t), profile.Default()
	p.Signing.AgentURL = "https://bot.example"
	gate := New(nil, filepath.Join(t.TempDir(), "missing.json"))
	require.ErrorContains(t, gate.Ready(t.Context(), &p), "the key cannot be used")
	capture, verdict, err := (&sender{gate: gate, profile: &p}).get(t.Context(), outgoing{Request: politeness.Request{URL: weburl.MustParse(site.URL("/"))}, allowPrivate: true})
	require.ErrorIs(t, err, ErrCannotSend)
	require.Nil(t, capture)
	require.Zero(t, verdict, "a refusal would settle the URL")
	require.Empty(t, site.Log())
}

func TestASourceAddressOfAnotherFamilyIsNoLicenceToUseAnyOther(t *testing.T) {
	site := testsite.New(t)
	network := profile.Network{SourceAddresses: []netip.Addr{netip.IPv6Loopback()}}
	_, err := connect(t.Context(), nil, weburl.MustParse(site.URL("/")), network, guard{allowPrivate: true})
	require.ErrorContains(t, err, "no suitable address")
}
