package header

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestBlockPage(t *testing.T) {
	const sensor, noindex = `<script src="/_Incapsula_Resource?k=1"></script>`, `<META NAME="robots" CONTENT="noindex,nofollow">`
	for body, want := range map[string]string{
		"\n<html>" + noindex + sensor:                                          "Imperva block page",
		`<html><iframe id=f src='/_Incapsula_Resource?k=2'>No.</iframe>`:       "Imperva block page",
		`<html><script id="anubis_challenge">{}</script><a href=/about>us</a>`: "Anubis challenge",
		`<html><img src="/.within.website/x/cmd/anubis/static/no.webp">`:       "Anubis challenge",
		`<html><script>(function(){window._cf_chl_opt={}})()</script>`:         "Cloudflare challenge",
		`<meta http-equiv=refresh content="0;/.well-known/sgcaptcha/?r=%2F">`:  "SiteGround challenge",
		`<html><title>Request Rejected</title>`:                                "F5 block page",

		"<html><div id=app></div>" + sensor:                                 "",
		"<html>" + noindex + sensor + `<a href="/">Home</a>`:                "",
		"<html>" + noindex + sensor + `<script type="application/ld+json">`: "",
		"<html>" + noindex + sensor + strings.Repeat("text ", 8000):         "",
		"<p>It sets _cf_chl_opt, and loads /.within.website/x/cmd/a.js</p>": "",
		"User-agent: *\nDisallow: /_Incapsula_Resource\n# <iframe> noindex": "",
	} {
		what, blocked := BlockPage([]byte(body))
		require.Equal(t, want, what, "%.80s", body)
		require.Equal(t, want != "", blocked)
	}
}

func TestRefresh(t *testing.T) {
	for value, want := range map[string]string{
		"3;url=/a": "/a", " 3 , URL = '/a b' x": "/a b", "3.9; /a": "/a", `3 url="/a`: "/a", "3;urls": "urls",
		"3": "", "3;": "", "3; url=": "", "url=/a": "", "-3;url=/a": "", "3x;url=/a": "",
	} {
		target, after, ok := Refresh(value)
		if require.Equal(t, want != "", ok, value); ok {
			require.Equal(t, want, target)
			require.Equal(t, 3*time.Second, after)
		}
	}
}
