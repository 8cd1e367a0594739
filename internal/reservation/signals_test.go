package reservation

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var (
	now     = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	fooBot  = Bot{Token: "FooBot"}
	trainer = Bot{"FooBot", []string{"ai-train"}}
	indexer = Bot{"FooBot", []string{"search"}}
	asker   = Bot{"FooBot", []string{"ai-input"}}
)

// response reads headers and "meta name: content" lines, separated by " · ".
func response(lines string) (h http.Header, metas []Meta) {
	h = http.Header{}
	for line := range strings.SplitSeq(lines, " · ") {
		name, value, _ := strings.Cut(line, ": ")
		if name, ok := strings.CutPrefix(name, "meta "); ok {
			metas = append(metas, Meta{name, value})
		} else {
			h.Add(name, value)
		}
	}
	return h, metas
}

// stored collects signals and passes them through JSON, as the store does.
func stored(t *testing.T, h http.Header, metas []Meta) (s Signals) {
	text, err := json.Marshal(Collect(h, metas, "FooBot"))
	require.NoError(t, err)
	require.Less(t, len(text), 48<<10)
	require.NotContains(t, strings.ReplaceAll(string(text), `\\`, ""), `\u0000`)
	require.NoError(t, json.Unmarshal(text, &s))
	return s
}

func judge(t *testing.T, lines string, bot Bot) Verdict {
	h, metas := response(lines)
	return stored(t, h, metas).Judge(bot, now)
}

func outcome(v Verdict) string {
	words := string(v.Kind)
	if v.NoIndex {
		words += " noindex"
	}
	if v.NoFollow {
		words += " nofollow"
	}
	return strings.TrimSpace(words)
}

func TestHeadersAndMetas(t *testing.T) {
	const x = "X-Robots-Tag: "
	for _, c := range [][2]string{
		{"tdm-reservation: 1", "tdm_reserved"},
		{"tdm-reservation: 0", ""},
		{"tdm-reservation: 1 · meta tdm-reservation: 0", "tdm_reserved"},
		{"tdm-reservation: 0 · meta TDM-Reservation:  1 ", "tdm_reserved"},
		{"tdm-reservation: 0 · tdm-reservation: 1", "tdm_reserved"},
		{"meta tdm-reservation: 1 · meta tdm-reservation: 0", "tdm_reserved"},
		{"tdm-reservation: 2, 1", "tdm_reserved"},
		{"tdm-reservation: 2", ""},
		{"tdm-reservation: true", "tdm_reserved"},
		{"tdm-reservation: Yes", "tdm_reserved"},
		{"tdm-policy: https://a.ch/p", ""},

		{x + "NoAI, noimageai", "noai"},
		{x + "noimageai, nosnippet, all", ""},
		{x + "otherbot: noai, noindex", ""},
		{x + "noindex, otherbot: noai", "noindex"},
		{x + "otherbot: noindex, foobot: noai", "noai"},
		{x + "otherbot: noindex · " + x + "noai", "noai"},
		{x + "noai · " + x + "FooBot: nofollow", "noai nofollow"},
		{x + "max-snippet: 20, noai", "noai"},
		{x + "max-image-preview: none", ""},
		{x + "max-image-preview:large, none", "noindex nofollow"},
		{x + "unavailable_after: Wed, 03 Dec 2025 13:09:53 GMT, noai", "noai noindex"},
		{x + "unavailable_after: 2027-12-03T13:09:53+01:00, noai", "noai"},
		{x + "unavailable_after: Wednesday, 03-Dec-25 13:09:53 PST", "noindex"},
		{x + "foobot: unavailable_after: 2025-12-03", "noindex"},
		{x + "unavailable_after: 2027-12-03, unavailable_after: 2025-12-03", "noindex"},
		{x + "unavailable_after: soon, nofollow", "nofollow"},
		{x + "index, noindex", "noindex"},
		{x + "noai noindex", "noai noindex"},
		{x + "noai · meta robots: all", "noai"},
		{"meta ROBOTS: nofollow · meta FooBot: NoAI · meta otherbot: noindex", "noai nofollow"},
		{"meta description: noai", ""},
		{"Robots-Tag: *;nosnippet, FooBot;noindex", "noindex"},
		{"Robots-Tag: *;noindex", "noindex"},
		{"Robots-Tag: OtherBot;noindex", ""},
	} {
		v := judge(t, c[0], fooBot)
		require.Equal(t, c[1], outcome(v), c[0])
		require.Equal(t, v.Kind != "", v.Reserved, c[0])
		require.Equal(t, c[1] != "", v.Detail != "", c[0])
	}
}

func TestDetails(t *testing.T) {
	require.Equal(t, Verdict{Reserved: true, Kind: TDM, Detail: "meta tdm-reservation: 1", Policy: "https://a.ch/p"},
		judge(t, "X-Robots-Tag: noai · tdm-policy: https://a.ch/p · meta tdm-reservation: 1", fooBot))
	require.Equal(t, Verdict{}, judge(t, "tdm-reservation: 0 · tdm-policy: https://a.ch/p", fooBot))
	require.Equal(t, "Tdm-Reservation: 2 is neither 0 nor 1", judge(t, "tdm-reservation: 2", fooBot).Warning)
	require.Equal(t, Verdict{License: "/l.xml"},
		judge(t, `Link: </cc>; rel=license, </l.xml>; rel="license"; type="application/rsl+xml"`, fooBot))

	h, metas := response("Set-Cookie: a=b · X-Robots-Tag: all · meta viewport: width=1")
	text, err := json.Marshal(Collect(h, metas, "FooBot"))
	require.NoError(t, err)
	require.JSONEq(t, "{}", string(text))
}

func TestRevalidated(t *testing.T) {
	var crowd strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&crowd, "bot%d: noai, ", i)
	}
	for _, c := range [][3]string{
		{"tdm-reservation: 1", "ETag: x", "tdm_reserved"},
		{"X-Robots-Tag: noai", "ETag: x", "noai"},
		{"X-Robots-Tag: noai", "X-Robots-Tag: all", ""},
		{"tdm-reservation: 1", "tdm-reservation: 0", ""},
		{"meta robots: noai", "X-Robots-Tag: all", "noai"},
		{"ETag: x", "tdm-reservation: 1", "tdm_reserved"},
		{"ETag: x", "X-Robots-Tag: otherbot: noai, foobot: nofollow", "nofollow"},
		{"ETag: x", "X-Robots-Tag: " + crowd.String() + "foobot: noai", "noai"},
	} {
		h, metas := response(c[0])
		first := stored(t, h, metas)
		notModified, _ := response(c[1])
		second := first.Revalidated(notModified)
		require.Equal(t, c[2], outcome(second.Judge(fooBot, now)), c[:2])
		require.Less(t, len(second.Header[headerXRobots]), 300)
		require.Equal(t, stored(t, h, metas), first, "the receiver must not change")
	}
}

func TestBulkHidesNoRestriction(t *testing.T) {
	padding := strings.Repeat("meta robots: index, nofollow · X-Robots-Tag: otherbot: noai · ", 5000)
	require.Equal(t, "noai nofollow", outcome(judge(t, padding+"meta robots: "+strings.Repeat("all, ", 100_000)+"noai", fooBot)))
}

func FuzzSignals(f *testing.F) {
	for _, value := range []string{"1", "a: noai, foobot: unavailable_after: Wed, 03 Dec 2025 13:09:53 GMT", "*;noindex", "train-ai=n, all=n", "ai-train=no"} {
		f.Add(value, "none")
	}
	f.Fuzz(func(t *testing.T, value, content string) {
		h, metas := http.Header{}, []Meta{{"robots", content}, {"FooBot", value}, {"tdm-reservation", content}, {"tdm-policy", value}}
		for name := range condensers {
			h[name] = []string{value}
		}
		// Condensing must not change the outcome.
		want := outcome(Signals{h, metas}.Judge(trainer, now))
		require.Equal(t, want, outcome(stored(t, h, metas).Judge(trainer, now)))
		require.Equal(t, outcome(Signals{Header: h}.Judge(trainer, now)), outcome(Signals{}.Revalidated(h).Judge(trainer, now)))
	})
}
