package gate

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"

	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// Redirect returns the item that a redirect leads to. family is that of the
// stored page, if there is one.
func (c *Capture) Redirect(item frontier.Item, family string) (frontier.Item, error) {
	item.Cookie = item.Cookie || c.setsCookie()
	target, err := c.location(len(item.Via), frontier.MaxRedirects)
	if err != nil {
		return item, explainCookie(err, item.Cookie && len(item.Via) >= frontier.MaxRedirects)
	}
	next, ok := item.Redirect(target, c.Permanent(), family)
	if !ok {
		return item, explainCookie(errors.New("a loop back to "+target.String()), item.Cookie)
	}
	return next, nil
}

func (c *Capture) setsCookie() bool { return c.Header.Get("Set-Cookie") != "" }

// explainCookie names the likely cause of redirects without end.
func explainCookie(err error, cookieSet bool) error {
	if cookieSet {
		return fmt.Errorf("the redirect sets a cookie and seems to need it, and the bot keeps none: %w", err)
	}
	return err
}

// Permanent reports whether a redirect is one for good.
func (c *Capture) Permanent() bool {
	return c.Status == http.StatusMovedPermanently || c.Status == http.StatusPermanentRedirect
}

// location returns where a redirect leads, after so many earlier hops.
func (c *Capture) location(hops, most int) (weburl.URL, error) {
	location := cmp.Or(c.Refresh.String(), weburl.EscapeBytes(c.Header.Get("Location")))
	if location == "" {
		return weburl.URL{}, errors.New("no Location header")
	}
	if hops >= most {
		return weburl.URL{}, fmt.Errorf("more than %d redirects", most)
	}
	base := c.Refresh // it is absolute, and a rendered page has no lease
	if base.IsZero() {
		base = c.Lease.URL
	}
	target, err := base.Resolve(location)
	if err == nil {
		c.Detail = "to " + target.String()
	}
	return target, err
}
