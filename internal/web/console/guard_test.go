package console

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/store"
)

const testToken = "sixteen letters!"

func TestListenKeepsToLoopbackWithoutAToken(t *testing.T) {
	for _, address := range []string{"0", ":0", "127.0.0.1:0", "localhost:0"} {
		listener, err := Listen(address, "")
		require.NoError(t, err)
		require.Contains(t, listener.Addr().String(), "127.0.0.1:")
		require.NoError(t, listener.Close())
	}
	for _, address := range []string{"0.0.0.0:0", "[::]:0", "192.0.2.1:0"} {
		_, err := Listen(address, "")
		require.ErrorContains(t, err, "set "+TokenVariable)
	}
	_, err := Listen(":0", "short")
	require.ErrorContains(t, err, "at least 16")
}

func TestOtherNamesAreRefusedWithoutAToken(t *testing.T) {
	d := newDesk(t, "sqlite", "")
	for _, host := range []string{"localhost", "LocalHost:1", "127.0.0.2:8081", "[::1]:8081"} {
		d.expect(http.StatusOK, "/", nil, "Host: "+host)
	}
	for _, host := range []string{"rebound.example:8081", "127.0.0.1.rebound.example", "localhost.rebound.example", "0.0.0.0:8081", ""} {
		d.expect(http.StatusForbidden, "/", nil, "Host: "+host)
		d.expect(http.StatusForbidden, "/hosts/example.ch/pause", url.Values{}, "Host: "+host, "Sec-Fetch-Site: same-origin")
	}
}

func TestOtherSitesCannotWrite(t *testing.T) {
	d := newDesk(t, "sqlite", "")
	for _, path := range []string{"/hosts/example.ch/pause", "/hosts/example.ch/resume", "/optouts", "/offers/1"} {
		for _, header := range []string{"Sec-Fetch-Site: cross-site", "Sec-Fetch-Site: same-site", "Origin: http://127.0.0.1:9", "Origin: null"} {
			d.expect(http.StatusForbidden, path, url.Values{}, header)
		}
	}
	d.expect(http.StatusNotFound, "/hosts/example.ch/pause", nil)
	hosts, err := d.store.Hosts.List(t.Context(), store.HostFilter{})
	require.NoError(t, err)
	require.Empty(t, hosts)
	d.expect(http.StatusSeeOther, "/hosts/example.ch/pause", url.Values{}, "Origin: http://127.0.0.1:8081")
	require.Contains(t, d.send("/", nil).Header().Get("Content-Security-Policy"), "default-src 'none'")
}

func TestLogin(t *testing.T) {
	d := newDesk(t, "sqlite", testToken)
	form := d.expect(http.StatusUnauthorized, "/offers?status=held", nil)
	require.Empty(t, form.Find("a[href*=temporal]").Nodes)
	d.expect(http.StatusUnauthorized, "/hosts/example.ch/pause", url.Values{})
	d.expect(http.StatusOK, "/static/console.css", nil)
	require.Empty(t, d.send("/login", filledIn(form, "token", "")).Result().Cookies())

	answer := d.send("/login", filledIn(form, "token", testToken))
	require.Equal(t, "/offers?status=held", answer.Header().Get("Location"))
	cookie := answer.Result().Cookies()[0]
	require.True(t, cookie.HttpOnly)
	d.expect(http.StatusOK, "/", nil, "Host: console.example", "Cookie: "+sessionCookie+"="+cookie.Value)

	now := time.Now().Unix()
	for _, session := range []string{"", testToken, "9" + cookie.Value,
		(&console{Options{Token: testToken}}).session(now-1, "id"), (&console{Options{Token: "an earlier token"}}).session(now+60, "id")} {
		d.expect(http.StatusUnauthorized, "/", nil, "Cookie: "+sessionCookie+"="+session)
	}
	for _, next := range []string{"//other.example", `/\other.example`, "https://other.example/", "/\t/other.example", "/.//other.example", ""} {
		location := d.send("/login", url.Values{"token": {testToken}, "next": {next}}).Header().Get("Location")
		require.Regexp(t, `^/([^/\\]|$)`, location, next)
	}
}

func TestLoggingOutEndsACopiedCookieOnEveryWorker(t *testing.T) {
	t.Parallel()
	for _, driver := range drivers {
		d := newDesk(t, driver, testToken)
		logIn := func() string {
			return "Cookie: " + sessionCookie + "=" + d.send("/login", url.Values{"token": {testToken}}).Result().Cookies()[0].Value
		}
		copied, colleague := logIn(), logIn()
		d.expect(http.StatusOK, "/", nil, copied)
		d.expect(http.StatusSeeOther, "/logout", url.Values{}, copied)
		d.handler = Handler(Options{Store: d.store, Token: testToken, TemporalUI: func() string { return "" }})
		d.expect(http.StatusUnauthorized, "/", nil, copied)
		d.expect(http.StatusOK, "/", nil, colleague)
	}
}

func TestBadInputIsNamed(t *testing.T) {
	onBothStores(t, func(t *testing.T, d *desk) {
		for path, want := range map[string]string{
			"/?page=0": "from 1 to 200", "/records?page=201": "from 1 to 200", "/offers?status=x": "must be held",
			"/records?host=a+b": "is not a host", "/hosts/a%00b": "is not a host", "/?q=%zz": "cannot be read",
			"/?state=x": "paused or blocked", "/hosts/a.ch?day=31.1.": "is not a day", "/hosts/a.ch/log?reason=x": "is no reason", "/hosts/a.ch/log?show=x": "can show",
		} {
			require.Contains(t, d.expect(http.StatusBadRequest, path, nil).Find("[role=alert]").Text(), want)
		}
		for _, path := range []string{"/offers/none", "/optouts/entry?id=none", "/none", "/hosts/a.ch/log/1", "/hosts/a.ch/log/x"} {
			d.expect(http.StatusNotFound, path, nil)
		}
		for _, path := range []string{"/", "/entities", "/records", "/offers", "/optouts"} {
			require.Len(t, d.get(path+"?q=%00%ff%25'&type=%00&page=200").Find(".empty").Nodes, 1)
		}
		d.expect(http.StatusNotFound, "/hosts/example.ch/resume", url.Values{})
		d.expect(http.StatusBadRequest, "/optouts/preview", url.Values{"reason": {strings.Repeat("x", largestForm)}})
	})
}

func TestOnlyWebURLsBecomeLinks(t *testing.T) {
	for _, text := range []string{"javascript:alert(1)", " JaVaScRiPt:alert(1)", "data:text/html,x", "mailto:a@example.ch", "/logout", ""} {
		var html strings.Builder
		require.NoError(t, templates.ExecuteTemplate(&html, "source", text))
		require.NotContains(t, html.String(), "<a")
	}
}
