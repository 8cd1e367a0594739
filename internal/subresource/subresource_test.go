package subresource

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/shareddata"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

func policy(t *testing.T) Policy {
	exclude, err := weburl.CompilePatterns(weburl.DefaultExclude)
	require.NoError(t, err)
	return Policy{Hosts: []string{"alp.example", "cdn.alp.example"}, Exclude: exclude}
}

func headers(lines ...string) http.Header {
	h := http.Header{}
	for _, line := range lines {
		if name, value, ok := strings.Cut(line, ": "); ok {
			h.Add(name, value)
		}
	}
	return h
}

func TestOnlyPlainGETsOfScriptsStylesAndDataAreAdmitted(t *testing.T) {
	for _, c := range []struct {
		method, url string
		kind        Kind
		header      string
		refused     reason.Reason
	}{
		{"GET", "https://alp.example/app.js", Script, "", ""},
		{"GET", "https://www.alp.example/app.css", Style, "", ""},
		{"GET", "https://cdn.alp.example/plans", Data, "X-Requested-With: XMLHttpRequest", ""},
		{"GET", "https://api.alp.example/plans", Data, "", reason.ThirdParty},
		{"GET", "https://alp.example.tracker.example/t.js", Script, "", reason.ThirdParty},
		{"POST", "https://alp.example/graphql", Data, "", reason.NotPlainGET},
		{"HEAD", "https://alp.example/plans", Data, "", reason.NotPlainGET},
		{"GET", "https://alp.example/plans", Data, "Authorization: Bearer x", reason.NotPlainGET},
		{"GET", "https://me:secret@alp.example/plans", Data, "", reason.NotPlainGET},
		{"GET", "file:///etc/hostname", Data, "", reason.NotPlainGET},
		{"GET", "https://alp.example/logo.png", Image, "", reason.UnwantedKind},
		{"GET", "https://alp.example/next", Data, "Sec-Purpose: prefetch;prerender", reason.UnwantedKind},
		{"GET", "https://alp.example/next", Data, "Router-Prefetch: 1", reason.UnwantedKind},
		{"GET", "https://alp.example/?add-to-cart=7", Data, "", reason.Excluded},
		{"GET", "https://alp.example/cart.js", Data, "", reason.Excluded},
		{"GET", "https://alp.example/logout", Script, "", reason.Excluded},
		{"GET", "https://alp.example/js/login.3f2a.js", Script, "", ""},
	} {
		request, refusal := policy(t).Admit(Wish{URL: c.url, Kind: c.kind, Method: c.method, Header: headers(c.header)})
		if c.refused == "" {
			require.Nil(t, refusal, c.url)
			require.Equal(t, Request{weburl.MustParse(c.url), c.kind}, request)
			continue
		}
		require.Equal(t, c.refused, refusal.Reason, c)
		require.NotContains(t, refusal.URL, "secret")
	}
}

func TestCachingFollowsHTTP(t *testing.T) {
	now := time.Date(2027, 3, 15, 12, 0, 0, 0, time.UTC)
	at := func(name string, d time.Duration) string { return name + ": " + now.Add(d).Format(http.TimeFormat) }
	fresh := func(d time.Duration) Caching { return Caching{FreshUntil: now.Add(d)} }
	old := at("Last-Modified", -50*time.Hour)
	for _, c := range []struct {
		headers []string
		want    Caching
	}{
		{nil, Caching{}},
		{[]string{"Cache-Control: max-age=600"}, fresh(10 * time.Minute)},
		{[]string{"Cache-Control: private, s-maxage=9000, max-age=600", "Age: 60"}, fresh(9 * time.Minute)},
		{[]string{"Cache-Control: max-age=600", "Age: 99999999999999"}, Caching{}},
		{[]string{"Cache-Control: max-age=31536000, immutable"}, fresh(CacheLife)},
		{[]string{"Cache-Control: max-age=600", "Cache-Control: no-cache"}, Caching{}},
		{[]string{"Cache-Control: max-age=600", "Vary: *"}, Caching{}},
		{[]string{"Cache-Control: max-age=600, no-store"}, Caching{NoStore: true}},
		{[]string{"Cache-Control: max-age=soon, no-store"}, Caching{NoStore: true}},
		{[]string{at("Date", -time.Hour), at("Expires", time.Hour)}, fresh(2 * time.Hour)},
		{[]string{old}, fresh(5 * time.Hour)},
		{[]string{old, "Expires: 0"}, Caching{}},
	} {
		require.Equal(t, c.want, CachingOf(Script, http.StatusOK, headers(c.headers...), now), c.headers)
		require.Zero(t, CachingOf(Data, http.StatusOK, headers(c.headers...), now).FreshUntil, c.headers)
	}
	require.Zero(t, CachingOf(Script, http.StatusFound, headers(old), now))
}

func TestDeclaredFindsWhatABrowserWouldLoad(t *testing.T) {
	page := []byte(`<base href="/static/"><base href="/other/"><link rel="Stylesheet" href="a.css"><link rel="icon" href="i.png">
		<link rel="modulepreload" href="b.js"><script type="module" src="b.js"></script><script nomodule src="old.js"></script>
		<script type="text/plain" src="consent.js"></script><script src="https://tracker.example/t.js"></script><script src=""></script>
		<!-- <script src="gone.js"></script> --><noscript><link rel="stylesheet" href="plain.css"></noscript>
		<template><script src="later.js"></script></template><script src="//cdn.alp.example/c.js?a=1&amp;b=2"></script>`)
	want := []Request{
		{weburl.MustParse("https://alp.example/static/a.css"), Style},
		{weburl.MustParse("https://alp.example/static/b.js"), Script},
		{weburl.MustParse("https://cdn.alp.example/c.js?a=1&b=2"), Script},
	}
	url := weburl.MustParse("https://alp.example/de/abos")
	require.Equal(t, want, policy(t).Declared(page, url, 10))
	require.Equal(t, want[:2], policy(t).Declared(page, url, 2))
}

func TestAnEmptyShellIsRecognised(t *testing.T) {
	const script = `<script type="module" src="/app.js"></script>`
	menu, article := strings.Repeat("<a href=/>Mobile</a>", 40), strings.Repeat("<p>A sentence of an article.</p>", 80)
	for page, shell := range map[string]bool{
		`<title>Abos</title><noscript>` + article + `</noscript><div id="root"></div>` + script: true,
		`<main>Loading…</main>` + script:                         true,
		menu + `<app-root> <!-- here --> </app-root>` + script:   true,
		menu + `<div id="app"><p>Our plans</p></div>` + script:   false,
		article + `<div id="app"></div>` + script:                false,
		`<div id="root"></div>`:                                  false,
		`<script type="application/ld+json">{"name":1}</script>`: false,
	} {
		require.Equal(t, shell, IsShell([]byte(page)), "%.120s", page)
	}
}

func TestRealArticlesAreNoShells(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(shareddata.Path(t, "data", "pages"), "article-*.html"))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		page, err := os.ReadFile(file)
		require.NoError(t, err)
		require.False(t, IsShell(page), file)
	}
}

func TestOnlyWhatIsNewlyLackingCastsDoubt(t *testing.T) {
	tracker := func(query string) Refusal {
		return Refusal{"https://tracker.example/t.js?" + query, Script, reason.ThirdParty}
	}
	image := func(name string) Refusal { return Refusal{"https://alp.example/" + name, Image, reason.UnwantedKind} }
	before := Noted([]Refusal{image("a.png"), tracker("1"), image("b.png"), tracker("2")})
	require.Equal(t, []Refusal{{"https://tracker.example/t.js", Script, reason.ThirdParty}, image("a.png")}, before)
	require.False(t, LacksMore(Noted([]Refusal{tracker("3"), image("c.png")}), before))
	after := Noted([]Refusal{tracker("3"), {"https://api.alp.example/plans", Data, reason.ThirdParty}})
	require.True(t, LacksMore(after, before))

	var tally Tally
	tally.Add(before)
	tally.Add(after)
	require.Equal(t, []Group{{before[0], "tracker.example", 2}, {after[0], "api.alp.example", 1}, {image("a.png"), "", 1}}, tally.Groups())
}
