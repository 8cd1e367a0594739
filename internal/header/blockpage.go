package header

import (
	"bytes"
	"regexp"
	"sync"
)

// MaxBlockPage is the size of the largest block page, decoded.
const MaxBlockPage = 32 << 10

type blockPage struct {
	what string
	// word spares most pages the pattern, which finds it in the markup, where a
	// text about that firewall would not have it.
	word    string
	pattern *regexp.Regexp
	// sensor says that the firewall puts the same script into the site's own pages.
	sensor bool
}

var blockPages = sync.OnceValue(func() []blockPage {
	in := func(what, before, word string, sensor bool) blockPage {
		return blockPage{what, word, regexp.MustCompile(`(?i)` + before + regexp.QuoteMeta(word)), sensor}
	}
	const address, script = `<(script|iframe|img|link|meta)\b[^<>]*`, `<script\b[^<>]*>[^<]*`
	return []blockPage{
		in("Imperva block page", address, "/_Incapsula_Resource", true),
		in("Imperva block page", `<title>\s*`, "Pardon Our Interruption", false),
		in("Anubis challenge", address, "anubis_challenge", false),
		in("Anubis challenge", address, "/.within.website/x/", false),
		in("Cloudflare challenge", script, "_cf_chl_opt", false),
		in("DataDome challenge", address, ".captcha-delivery.com/", true),
		in("HUMAN challenge", `<div\b[^<>]*`, "px-captcha", true),
		in("SiteGround challenge", address, "/.well-known/sgcaptcha/", false),
		in("Sucuri challenge", script, "sucuri_cloudproxy_js", false),
		in("F5 block page", `<title>\s*`, "Request Rejected</title>", false),
	}
})

var (
	// content is what a page of the site's own has, and a bare block page has not.
	content = regexp.MustCompile(`(?i)<a\s|application/ld\+json|\sitemscope|\stypeof=`)
	// stopSign tells a bare block page from the empty shell of a site that scripts build.
	stopSign = regexp.MustCompile(`(?i)noindex|<iframe\b|captcha`)
)

// BlockPage reports whether a body is a firewall's challenge or block, and names
// it. These come as 200, and with no header that tells.
func BlockPage(body []byte) (what string, ok bool) {
	if len(body) > MaxBlockPage || !IsMarkup(body) {
		return "", false
	}
	for _, page := range blockPages() {
		if bytes.Contains(body, []byte(page.word)) && page.pattern.Match(body) && (!page.sensor || stopSign.Match(body) && !content.Match(body)) {
			return page.what, true
		}
	}
	return "", false
}

// IsMarkup reports whether a body begins as HTML or XML, whatever its Content-Type.
func IsMarkup(body []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(body, "\ufeff \t\r\n"), []byte("<"))
}
