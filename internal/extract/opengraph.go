package extract

import (
	"cmp"
	"strings"
)

// openGraph holds the first value of each og: and product: meta tag, by its
// name without that prefix. Shops use the two prefixes interchangeably.
type openGraph map[string]string

func (g openGraph) add(name, content string) {
	key, isOG := strings.CutPrefix(name, "og:")
	key, isProduct := strings.CutPrefix(key, "product:")
	if (isOG || isProduct) && g[key] == "" {
		g[key] = strings.TrimSpace(content)
	}
}

// openGraphProduct adds a Product with an Offer, if the page states a price.
func (r *reading) openGraphProduct(g openGraph) error {
	regular, sale := g["price:amount"], g["sale_price:amount"]
	if !strings.ContainsAny(sale, "123456789") {
		sale = "" // templates write 0 for "no sale"
	}
	if regular == "" && sale == "" {
		return nil
	}
	currency := g["price:currency"]
	saleCurrency := cmp.Or(g["sale_price:currency"], currency)
	offer := r.item("Offer", "availability", g["availability"], "itemCondition", g["condition"])
	price := func(priceType, amount, currency string, more ...string) {
		if amount != "" {
			pairs := append(more, "priceType", "https://schema.org/"+priceType, "price", amount, "priceCurrency", currency)
			appendValue(offer, "priceSpecification", r.item("UnitPriceSpecification", pairs...))
		}
	}
	start, end := g["sale_price_dates:start"], g["sale_price_dates:end"]
	switch {
	case sale == "" || sale == regular:
		r.set(offer, "price", regular, "priceCurrency", cmp.Or(currency, saleCurrency))
	case start != "" || end != "":
		price("RegularPrice", regular, currency)
		price("SalePrice", sale, saleCurrency, "validFrom", start, "validThrough", end)
	default:
		r.set(offer, "price", sale, "priceCurrency", saleCurrency)
		price("StrikethroughPrice", regular, currency)
	}
	product := r.item("Product", "name", g["title"], "description", g["description"], "url", g["url"],
		"image", g["image"], "brand", g["brand"], "sku", g["retailer_item_id"], "gtin", cmp.Or(g["ean"], g["upc"]))
	product["offers"] = offer
	if err := r.spent(); err != nil {
		return err
	}
	r.emit(product, OpenGraph)
	return nil
}

func (r *reading) item(typ string, pairs ...string) map[string]any {
	item := map[string]any{"@type": typ}
	r.set(item, pairs...)
	return item
}

// set adds pairs of property and text. The caller checks spent afterwards.
func (r *reading) set(item map[string]any, pairs ...string) {
	for i := 0; i < len(pairs); i += 2 {
		_ = r.add(item, pairs[i], pairs[i+1])
	}
}
