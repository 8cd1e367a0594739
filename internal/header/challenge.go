package header

import (
	"net/http"
	"strings"

	"github.com/galateo-crawler/galateo/internal/excerpt"
)

var challenges = []struct{ header, value, what string }{
	{"cf-mitigated", "challenge", "Cloudflare challenge"},
	{"x-amzn-waf-action", "challenge", "AWS WAF challenge"},
	{"x-amzn-waf-action", "captcha", "AWS WAF CAPTCHA"},
	{"x-vercel-mitigated", "challenge", "Vercel challenge"},
	{"x-vercel-mitigated", "deny", "Vercel block"},
	{"sg-captcha", "challenge", "SiteGround challenge"},
}

// Challenge reports whether a response is a bot challenge, a block or a demand
// for payment, and names it. Ask before looking at the status: these come as
// 202, 402, 403, 405 and 429.
func Challenge(h http.Header) (what string, ok bool) {
	for _, c := range challenges {
		for value := range strings.SplitSeq(strings.Join(h.Values(c.header), ","), ",") {
			if strings.EqualFold(strings.TrimSpace(value), c.value) {
				return c.what + " (" + c.header + ": " + c.value + ")", true
			}
		}
	}
	if price := h.Get("Crawler-Price"); price != "" {
		return "pay per crawl (crawler-price: " + excerpt.Of(price, 40) + ")", true
	}
	return "", false
}
