package plans

import (
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/galateo-crawler/galateo/internal/visible"
	"github.com/galateo-crawler/galateo/internal/wordmap"
)

// zone is what the elements around a node say of all that is in them.
type zone uint8

const (
	zoned     zone = 1 << iota // has been worked out
	aside                      // menus, baskets, reviews: nothing here is on offer
	pricing                    // named as a price table
	shelf                      // named as a shop's products
	questions                  // an FAQ
)

func (f *finder) zone(n int) zone {
	if f.zones[n] != 0 || n == 0 {
		return f.zones[n]
	}
	p, node := f.page, &f.page.Nodes[n]
	z := f.zone(node.Parent) | zoned
	own := zone(0)
	for name := range visible.Words(p.Names(n)) {
		own |= zoneNames.Get(name)
	}
	switch node.Tag {
	case atom.Nav, atom.Pre, atom.Code:
		own |= aside
	case atom.Footer:
		if len(p.Text)-node.End < len(p.Text)/5 && z&pricing == 0 && f.within(n, atom.Article, atom.Section, atom.Li, atom.Main) < 0 && !strings.Contains(p.Names(n), "card") {
			own |= aside
		}
	}
	// What wraps most of the page is often named for a state, such as "cart-closed".
	if 2*(node.End-node.Start) > len(p.Text) && node.Tag != atom.Pre {
		own &= pricing
	}
	f.zones[n] = z | own
	return z | own
}

var zoneNames = wordmap.Flags(map[zone]string{
	aside:     "minicart basket warenkorb panier carrello cookie cookies testimonial testimonials reviews comment comments breadcrumb megamenu submenu navbar related upsell upsells crosssell",
	pricing:   "pricing plan plans pricetable pricelist tarif tarifs tarife tariff tariffe tarifas preise preisliste prezzi abo abos package packages tier tiers membership tickets formule formules subscription",
	shelf:     "product products produkt produit prodotto",
	questions: "faq faqs",
})
