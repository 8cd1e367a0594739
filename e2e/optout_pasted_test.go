package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/testsite"
)

// The console's tests have the cases; this one shows that the command line says the same.
func TestTheCommandLineSaysWhatStops(t *testing.T) {
	t.Parallel()
	b, site := newBot(t), testsite.New(t)
	site.Serve("/", testsite.Page("Home", "/preise"))
	site.Handle("/preise", testsite.Answer(http.StatusMovedPermanently, "", "Location: /über/"))
	site.Serve("/über/", testsite.Page("Prices"))
	b.run(crawlArgs(site.URL("/"))...)

	said := b.run(optOutArgs(site.URL("/preise,"))...).stdout.String()
	require.NotContains(t, said, "is withdrawn")
	require.Contains(t, said, "starter optout add '"+site.Host+"/über/'")
	link := site.URL("/%C3%BCber/?utm_source=mail")
	require.Contains(t, b.run(optOutArgs(link)...).stdout.String(), "/über/ on "+site.Host+". The data it had collected there is withdrawn.")
	require.Equal(t, []string{"Home"}, b.run("records").column("data.name"))
	said = b.run(optOutArgs(link)...).stdout.String()
	require.Contains(t, said, "Already opted out since")
	require.NotContains(t, said, "Check the")
	require.Len(t, b.run("optout", "list").rows(), 2)
	require.Equal(t, []string{site.Host + "/%C3%BCber/"}, b.run("optout", "list", link).column("target"))

	require.Contains(t, b.run("pause", "prak.example", "--by", "support").stderr.String(), "never visited prak.example")
	b.run("resume", "prak.example", "--by", "night shift")
	require.Equal(t, []string{"paused (by support)", "by night shift"}, b.run("log", "prak.example").column("detail"))
	require.NotContains(t, b.run("status").stdout.String(), "prak.example")

	require.Equal(t, []string{"0s"}, b.run("log", site.Host, "--reason", "redirected").column("pace"))
	require.Empty(t, b.run("log", site.Host, "--day", "2020-01-01").rows())
	require.EqualValues(t, len(site.Log()), b.run("log", site.Host, "--summary").rows()[0].Get("requests").Int())
	b.exits(2, "log", "--reason", "forbidden")
}
