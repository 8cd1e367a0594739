package crawl_test

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/app"
	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/store"
)

func TestTheEvidenceOfARenderedPageIsItsDOM(t *testing.T) {
	r, site, _ := newRenderRig(t)
	p, err := r.store.Settings.Profile(t.Context())
	require.NoError(t, err)
	keeping := *p
	keeping.Evidence.Pages = true
	require.NoError(t, r.store.Settings.ApplyProfile(t.Context(), keeping, false))
	site.Serve("/", `<body><script>document.head.append(Object.assign(document.createElement('script'), {type: 'application/ld+json',
		textContent: JSON.stringify({'@context': 'https://schema.org', '@type': 'Offer', name: 'S', priceCurrency: 'CHF', price: 6 * 7})}))</script>`)
	r.crawl(site.URL("/"))

	var id string
	require.NoError(t, r.store.Offers.List(t.Context(), store.OfferFilter{Verified: true}, func(o facts.View) error { id = o.ID; return nil }))
	versions, err := r.store.Evidence.Versions(t.Context(), id)
	require.NoError(t, err)
	require.True(t, versions[0].Rendered && versions[0].PageKept)
	page, err := r.store.Evidence.Page(t.Context(), id, versions[0])
	require.NoError(t, err)
	body, err := page.Body()
	require.NoError(t, err)
	require.Contains(t, string(body), `"price":42`)
	require.Equal(t, fmt.Sprintf("%x", sha256.Sum256(body)), versions[0].SHA256)

	done, err := app.Reextract(t.Context(), r.store, "")
	require.NoError(t, err)
	require.Equal(t, app.Reextraction{Pages: 1}, done)
}
