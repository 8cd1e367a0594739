package results_test

import "testing"

func kettle(price string) string {
	return `<title>Kettle</title><div class=product><h1>Kettle</h1><p class=price>` + price + `</p><button>Add to cart</button></div>`
}

func TestAPageThatWasASeedKeepsItsPricesFromText(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.site.put("/", `<a href=/kettle>Kettle</a>`)
		b.site.put("/kettle", kettle("CHF 79.00"))
		b.crawl()
		b.hasOffers()

		b.use("[[site]]\nname = 'site'\nseeds = ['SITE/kettle']\n")
		b.crawl()
		b.hasOffers("Kettle 79.00 held first_reading")
		b.approve("Kettle")

		b.use(seeded)
		b.site.put("/kettle", kettle("<del>CHF 79.00</del> CHF 69.00"))
		b.crawl()
		b.hasOffers("Kettle 69.00 verified")
	})
}

func TestMarkupThatMissesASaleIsHeld(t *testing.T) {
	onBothStores(t, func(b *bot) {
		marked := markup(product("Kettle", `"price":79,"priceCurrency":"CHF"`))
		b.site.put("/", marked+kettle("CHF 79.00"))
		b.crawl()
		b.hasOffers("Kettle 79.00 verified")

		b.site.put("/", marked+kettle("<del>CHF 79.00</del> CHF 67.15"))
		b.crawl()
		b.hasOffers("Kettle 79.00 verified under review", "Kettle 79.00 held sources_disagree", "Kettle 67.15 held sources_disagree")
	})
}
