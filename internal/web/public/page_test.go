package public

import (
	"bytes"
	"io"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/PuerkitoBio/goquery"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"github.com/galateo-crawler/galateo/internal/botauth"
	"github.com/galateo-crawler/galateo/internal/mapping"
	"github.com/galateo-crawler/galateo/internal/profile"
)

const agentURL = "https://bot.example"

func fullProfile() profile.Profile {
	p := profile.Default()
	p.Bot = profile.Bot{
		Token: "ParkBot", Version: "1.0", InfoURL: agentURL + "/bot", Operator: "Example Parks Ltd",
		Contact: "crawler@bot.example", LegalNotice: agentURL + "/about#legal", Purposes: []string{"search"},
		About: map[string]string{
			"en": "We list theme parks with their attractions and opening hours, and link each fact to the page it came from.",
			"de": "Wir führen Freizeitparks mit ihren Attraktionen und Öffnungszeiten auf und verlinken jede Angabe mit ihrer Quelle.",
		},
	}
	p.Collect.Types = []string{"TouristAttraction", "AmusementPark"}
	p.Signing.AgentURL = agentURL
	p.Network.PublishedAddresses = []string{"192.0.2.7", "2001:db8::/48"}
	return p
}

// newKeys returns a key file with an active key, and n-1 published ones.
func newKeys(t *testing.T, n int) (string, *botauth.Keyring) {
	path := filepath.Join(t.TempDir(), "keys.json")
	for range n {
		_, err := botauth.NewKey(path, time.Now())
		require.NoError(t, err)
	}
	keys, err := botauth.Load(path)
	require.NoError(t, err)
	return path, keys
}

// render returns the page as a browser gets it, Markdown by way of a renderer
// that lets raw HTML through.
func render(t *testing.T, p profile.Profile, keys *botauth.Keyring, lang string, format Format) *goquery.Selection {
	out := &bytes.Buffer{}
	require.NoError(t, WritePage(out, p, keys, lang, format))
	if format == Markdown {
		source := out.Bytes()
		out = &bytes.Buffer{}
		renderer := goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough), goldmark.WithRendererOptions(html.WithUnsafe()))
		require.NoError(t, renderer.Convert(source, out))
	}
	document, err := goquery.NewDocumentFromReader(out)
	require.NoError(t, err)
	document.Find("nav").Remove()
	return document.Find("body")
}

func plain(s *goquery.Selection) string { return strings.Join(strings.Fields(s.Text()), " ") }

func elements(s *goquery.Selection) []string {
	return s.Find(":not(header, main, section, div, span)").Map(func(_ int, e *goquery.Selection) string { return goquery.NodeName(e) })
}

func links(s *goquery.Selection) []string {
	return s.Find("a").Map(func(_ int, a *goquery.Selection) string { return a.AttrOr("href", "") })
}

func TestTranslationsAgree(t *testing.T) {
	fixed := regexp.MustCompile("`[^`]+`|\\{\\d\\}|\\d+")
	english := translations["en"]
	for _, lang := range languages {
		require.ElementsMatch(t, slices.Collect(maps.Keys(english)), slices.Collect(maps.Keys(translations[lang])), lang)
		for key, sentence := range translations[lang] {
			require.ElementsMatch(t, fixed.FindAllString(english[key], -1), fixed.FindAllString(sentence, -1), "%s %s", lang, key)
			require.Equal(t, sentence, strings.Join(sentencePart.FindAllString(sentence, -1), ""))
			require.NotContains(t, sentence, "ß")
		}
	}
}

func TestFormatsSayTheSame(t *testing.T) {
	_, keys := newKeys(t, 2)
	for _, lang := range languages {
		page, markdown := render(t, fullProfile(), keys, lang, HTML), render(t, fullProfile(), keys, lang, Markdown)
		require.Equal(t, plain(page), plain(markdown))
		require.Equal(t, elements(page), elements(markdown))
		want := []string{agentURL + addressesPath, agentURL + botauth.DirectoryPath, "mailto:crawler@bot.example", agentURL + "/about#legal"}
		require.Equal(t, want, links(page))
		require.Equal(t, want, links(markdown))
		require.Empty(t, page.Find("p:empty, li:empty, h2:empty").Nodes)
		for _, fact := range []string{
			"ParkBot/1.0 (+https://bot.example/bot)", "Example Parks Ltd", "192.0.2.7 2001:db8::/48",
			"User-agent: ParkBot Disallow: /", keys.List()[0].Thumbprint, keys.List()[1].Thumbprint,
		} {
			require.Contains(t, plain(page), fact)
		}
	}
}

func TestClaimsFollowTheProfile(t *testing.T) {
	type p = profile.Profile
	_, keys := newKeys(t, 1)
	for _, c := range []struct {
		change    func(*p)
		was, says string
	}{
		{func(p *p) { p.Conduct.Pace = 0 }, "at least 2 seconds", "at least one second"},
		{func(p *p) { p.Conduct.Pace = profile.Duration(2500 * time.Millisecond) }, "Crawl-delay: 10", "at least 2.5 s after"},
		{func(p *p) { p.Conduct.OnThrottle = profile.Stop }, "tries again at most 3 times", "ends the visit at once"},
		{func(p *p) { p.Conduct.Retries = 0 }, "more than 5 minutes", "ends the visit at once"},
		{func(p *p) { p.Conduct.Cooldown = profile.Duration(36 * time.Hour) }, "at least one hour", "at least 36 hours"},
		{func(p *p) { p.Log.Retention = profile.Duration(24 * time.Hour) }, "for 90 days", "for one day"},
		{func(p *p) { p.Collect.PersonalData = profile.Keep }, "are removed before", "Personal data"},
		{func(p *p) { p.Evidence.Pages = true }, "no copies of whole pages", "with any personal data on them, for up to 90 days"},
		{func(p *p) { p.Collect.OffersOnly = true }, "AmusementPark", "only offers"},
		{func(p *p) { p.Collect.Types = nil }, "AmusementPark", "such as schema.org markup"},
		{func(p *p) { p.Sites = []profile.Site{{Types: []string{"Zoo"}}} }, "AmusementPark and", "AmusementPark, TouristAttraction and Zoo"},
		{func(p *p) { p.Sites = []profile.Site{{Rules: []mapping.Rule{{}}}} }, "", "chosen parts"},
		{func(p *p) { p.Sites = []profile.Site{{Interface: &mapping.Interface{}}} }, "", "API or data file"},
		{func(p *p) {
			p.Sites = []profile.Site{{Interfaces: []mapping.Interface{{URL: "https://a.example/?k={env:K}"}}}}
		}, "", "issued us a key"},
		{func(p *p) { p.Bot.Purposes = []string{"ai-train", "ai-input"} }, "search", "input to AI models and training AI models"},
		{func(p *p) { p.Sites = []profile.Site{{Render: true}} }, "It runs no scripts", "On some sites it runs"},
		{func(p *p) { p.Bot.Purposes = nil }, "purposes", "rule out all automated use."},
		{func(p *p) { delete(p.Bot.About, "en") }, "We list", "Wir führen"},
		{func(p *p) { p.Bot.Contact = "" }, "ask us to exclude", ""},
		{func(p *p) { p.Signing.AgentURL = "" }, "signed", ""},
		{func(p *p) { p.Signing.AgentURL = "" }, keys.List()[0].Thumbprint, ""},
		{func(p *p) { p.Network.PublishedAddresses = nil }, "addresses", ""},
	} {
		changed := fullProfile()
		before := plain(render(t, changed, keys, "en", HTML))
		c.change(&changed)
		after := plain(render(t, changed, keys, "en", HTML))
		if c.was != "" {
			require.Contains(t, before, c.was)
			require.NotContains(t, after, c.was)
		}
		if c.says != "" {
			require.NotContains(t, before, c.says)
			require.Contains(t, after, c.says)
		}
	}
}

func TestDefaultProfileHasNoContactSection(t *testing.T) {
	page := render(t, profile.Default(), nil, "en", HTML)
	require.Empty(t, links(page))
	require.Len(t, page.Find("section").Nodes, 4)
}

func TestProfileTextStaysText(t *testing.T) {
	withText := func(s string) profile.Profile {
		p := fullProfile()
		p.Bot.Operator, p.Bot.Contact, p.Bot.UserAgent = s, s, "ParkBot "+strings.ReplaceAll(s, "\n", " ")
		p.Bot.About["en"], p.Collect.Types = s, []string{s}
		return p
	}
	want := elements(render(t, withText("harmless"), nil, "en", HTML))
	for _, s := range []string{
		"<script>alert(1)</script>", "javascript:alert(1)", "[x](javascript:alert(1)) ![x](//a.example/x)", "*a* _b_ ~~c~~ `d` ``` &amp; \\",
		"# a", "- a", "+ a", "1. a", "12) a", "> a", "---", "```", "    a", "a\n\n# b\n===\n\n    c", "a|b\n-|-", "[a]: /b", "{1} {{.Title}}",
	} {
		for _, format := range []Format{HTML, Markdown} {
			page := render(t, withText(s), nil, "en", format)
			require.Equal(t, want, elements(page), "%s %q", format, s)
			require.Equal(t, strings.Join(strings.Fields(s), " "), plain(page.Find("p").Eq(1)))
		}
	}
}

func TestContactLinks(t *testing.T) {
	for contact, want := range map[string]string{
		"mailto:bot@bot.example":          "mailto:bot@bot.example",
		"Crawler team <bot@bot.example>":  "mailto:bot@bot.example",
		"a?cc=b@bot.example":              "mailto:a%3Fcc=b@bot.example",
		"https://bot.example/a?b&copy;=<": "https://bot.example/a?b&copy;=%3C",
	} {
		p := profile.Default()
		p.Bot.Contact = contact
		for _, format := range []Format{HTML, Markdown} {
			got := links(render(t, p, nil, "en", format))
			require.Len(t, got, 1)
			require.Equal(t, strings.ToLower(want), strings.ToLower(got[0]), format)
		}
	}
}

func TestUnknownLanguageOrFormat(t *testing.T) {
	require.ErrorContains(t, WritePage(io.Discard, fullProfile(), nil, "rm", HTML), `language "rm"`)
	require.ErrorContains(t, WritePage(io.Discard, fullProfile(), nil, "de", "pdf"), `format "pdf"`)
}
