package render

import (
	"context"
	"net/http"
	"os"
	"path"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/render/rendertest"
	"github.com/galateo-crawler/galateo/internal/subresource"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

var (
	sharedPool *Pool
	makePool   sync.Once
	clock      = time.Date(2027, 3, 15, 12, 0, 0, 0, time.UTC)
)

func TestMain(m *testing.M) {
	code := m.Run()
	if sharedPool != nil {
		sharedPool.Close()
	}
	os.Exit(code)
}

// pool is one browser for all tests that leave it whole.
func pool(tb testing.TB) *Pool {
	program := rendertest.Chromium(tb)
	makePool.Do(func() { sharedPool = NewPool(program, 1, DefaultLimits) })
	return sharedPool
}

func pageOf(body string) Page {
	return Page{
		URL: weburl.MustParse("https://alp.example/abos"), Body: []byte(body), ContentType: "text/html", UserAgent: "AlpBot/1.0", Clock: clock,
		Policy: subresource.Policy{Hosts: []string{"alp.example", "cdn.alp.example"}},
	}
}

// files answers with bodies by path, whatever the host and query. A body that starts with "->" is a redirect.
type files map[string]string

func (f files) lookup(_ context.Context, r subresource.Request) (Answer, error) {
	body, ok := f[r.URL.Path()]
	if target, moved := strings.CutPrefix(body, "->"); moved {
		return Answer{Status: http.StatusFound, Header: http.Header{"Location": {target}}}, nil
	} else if strings.HasPrefix(r.URL.Path(), "/private/") {
		return Answer{Refused: reason.Disallowed}, nil
	} else if !ok {
		return Answer{}, nil
	}
	types := map[string]string{".js": "text/javascript", ".css": "text/css", "": "application/json"}
	return Answer{Status: http.StatusOK, Header: http.Header{"Content-Type": {types[path.Ext(r.URL.Path())]}}, Body: []byte(body)}, nil
}

func render(t *testing.T, body string, f files) Result {
	t.Helper()
	result, err := pool(t).Render(t.Context(), pageOf(body), f.lookup)
	require.NoError(t, err)
	require.Empty(t, result.Failure)
	return result
}

func TestAPageIsRenderedOnceWhatWasMissingHasCome(t *testing.T) {
	site := files(rendertest.Frameworks(t))
	first := render(t, rendertest.ReactPage, site)
	require.Nil(t, first.DOM)
	require.Equal(t, []subresource.Request{{URL: weburl.MustParse("https://alp.example/api/plans"), Kind: subresource.Data}}, first.Missing)

	site["/api/plans"] = `[{"name": "Mobile Zürich", "price": "19.95"}]`
	second := render(t, rendertest.ReactPage, site)
	require.Contains(t, string(second.DOM), `<h2>Mobile Zürich</h2><p class="price">CHF 19.95 pro Monat</p>`)
	require.Len(t, second.Used, 3)
	require.Empty(t, second.Missing)
}

func TestCacheBustingURLsRepeat(t *testing.T) {
	site := files(rendertest.Frameworks(t))
	first := render(t, rendertest.VuePage, site)
	require.Len(t, first.Missing, 1)
	require.Contains(t, first.Missing[0].URL.String(), "?t=1805112000000&r=0.")

	site["/api/product"] = `{"name": "Router", "price": "99.00"}`
	second := render(t, rendertest.VuePage, site)
	require.Contains(t, second.Used, first.Missing[0])
	require.Contains(t, string(second.DOM), `"offers":{"@type":"Offer","price":"99.00","priceCurrency":"CHF"}`)
}

func TestWhatAVisitorWouldSeeIsInTheDOM(t *testing.T) {
	result := render(t, `<link rel="stylesheet" href="/a.css"><body><s class="old">29.95</s><p class="yearly">199</p>
		<price-tag><b>Mobile</b></price-tag><form><input name="childNodes"><input name="style">kept</form><script>
		const show = text => document.body.append(' [' + text + ']');
		customElements.define('price-tag', class extends HTMLElement {
		  connectedCallback() { this.attachShadow({mode: 'open'}).innerHTML = '<slot></slot>: CHF 9' }
		});
		setTimeout(() => show('timer'), 4000);
		requestAnimationFrame(function frame() { requestAnimationFrame(frame) });
		requestAnimationFrame(() => show('frame'));
		new IntersectionObserver(([entry]) => entry.isIntersecting && show('in view')).observe(document.forms[0]);
		for (const until = Date.now() + 20; Date.now() < until;);
		fetch('/unread');
		setInterval(() => fetch('/unread'), 900);
		fetch('https://cdn.alp.example/moved', {headers: {'X-Client': 'web'}, credentials: 'include'}).then(r => r.json()).then(show);
		fetch('/large').then(r => r.json()).then(() => crypto.subtle.digest('SHA-256', new Uint8Array(9))).then(() => show('large'));
		const request = new XMLHttpRequest;
		request.open('GET', '/blocking', false);
		request.send();
		show(request.responseText);
		show([navigator.userAgent, new Date().getFullYear(), document.visibilityState, innerWidth].join(' '));
		</script>`, files{
		"/a.css": ".old { text-decoration: line-through } .yearly { display: none }", "/unread": strings.Repeat(" ", 1<<20),
		"/moved": "->/plans", "/plans": `"other host"`, "/blocking": "blocking", "/large": strings.Repeat(" ", 3<<20) + "1",
	})
	for _, want := range []string{
		`<s class="old" style="text-decoration: line-through;">29.95</s>`, `<p class="yearly" style="display: none;">`,
		`<b>Mobile</b></slot>: CHF 9`, "kept</form>", "[timer]", "[frame]", "[in view]", "[other host]", "[blocking]", "[large]", "[AlpBot/1.0 2027 visible 1280]",
	} {
		require.Contains(t, string(result.DOM), want)
	}
	require.Empty(t, result.Refused)
}

func TestNoStateGoesFromPageToPage(t *testing.T) {
	const page = `<body><script>
		document.body.append('[' + document.cookie + (localStorage.seen ?? '') + (sessionStorage.seen ?? '') + window.name + document.referrer + ']');
		document.cookie = localStorage.seen = sessionStorage.seen = window.name = 'seen=1';
		document.body.append('[' + document.cookie + ']');
		</script>`
	for range 2 {
		require.Contains(t, string(render(t, page, nil).DOM), "[][seen=1]")
	}
}
