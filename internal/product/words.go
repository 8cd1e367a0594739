package product

import (
	"slices"
	"strings"

	"github.com/galateo-crawler/galateo/internal/wordmap"
)

// sense is a set of things that words say about an amount.
type sense uint32

const (
	price      sense = 1 << iota
	current          // now, sale
	regular          // the price when there is no sale
	former           // was, RRP
	saving           // save, off
	delivery         // shipping, postage
	threshold        // on orders over
	perUnit          // per kg
	instalment       // a month, financing
	extra            // warranty, gift wrap, deposit
	lowest           // from
	tax              // incl. VAT
	untaxed          // excl. VAT
	large            // set in large type
	small
	item     // the product's own part of the page
	related  // other products
	tile     // one of a list
	basket   // the shopping cart's summary
	frame    // header, menu, footer
	overlay  // dialog, tooltip
	opinion  // reviews and questions
	choice   // variants and options
	prose    // description, article
	naming   // title, name
	purchase // the button's own words
)

var senseNames = strings.Fields(`price current regular former saving delivery threshold per-unit instalment extra lowest tax untaxed
	large small item related tile basket frame overlay opinion choice prose naming purchase`)

// nameSenses gives the sense of the words in classes and IDs.
var nameSenses = wordmap.Flags(map[sense]string{
	price:      "prc amount money cost pricing",
	current:    "current now final sale special our actual selling sales new offer reduced discounted deal your active promo ourprice saleprice dealprice finalprice",
	regular:    "regular reg normal standard base retail",
	former:     "old was former previous before original compare rrp msrp uvp strike through crossed",
	saving:     "save saving savings saved discount badge percent percentage coupon voucher cashback rebate reward rewards points",
	delivery:   "shipping ship delivery postage versand freight fulfillment livraison spedizione",
	perUnit:    "unit per ppu grundpreis basic baseprice unitprice measure",
	instalment: "finance financing installment installments instalment monthly month klarna affirm afterpay credit rate leasing",
	extra:      "warranty protection insurance addon service services gift deposit eco fee bundle together accessory accessories",
	untaxed:    "excl excluding ex net netto",
	large:      "big large lg xl xxl bold main primary hero lead headline huge",
	small:      "mini tiny secondary muted note legal",
	item:       "pdp detail details buybox buy summary info information single purchase essential overview",
	related: "related recommend recommended recommendation recommendations reco recs similar upsell upsells crosssell cross sell carousel " +
		"slider slick swiper owl slide sponsored viewed recently also suggestions suggested bestseller bestsellers featured products",
	tile:    "tile card teaser grid thumb thumbnail listing",
	basket:  "minicart basket bag subtotal checkout drawer total",
	frame:   "nav navigation navbar menu megamenu footer banner announcement topbar usp breadcrumb breadcrumbs newsletter sidebar filter",
	overlay: "modal popup popover tooltip dialog overlay layer flyout dropdown",
	opinion: "review reviews rating ratings comment comments question questions faq",
	choice:  "option options variant variants variation swatch swatches size tier",
	prose:   "description desc article post blog entry rte specs specification specifications",
	naming:  "title name heading",
})

// hasPriceStem finds a word for price within a longer one too, as in "pricebox".
func hasPriceStem(word string) bool {
	for at := 0; at+3 < len(word); at++ {
		if word[at] == 'p' && word[at+1] == 'r' && slices.ContainsFunc(priceStems, func(stem string) bool { return strings.HasPrefix(word[at:], stem) }) {
			return true
		}
	}
	return false
}

// priceStems all begin with "pr".
var priceStems = []string{"price", "preis", "prix", "prezz", "precio", "prijs"}

// textSenses gives the sense of the words that a page shows, in English, German,
// French and Italian, and the most common ones in Spanish and Dutch.
var textSenses = wordmap.Flags(map[sense]string{
	price:   "price preis prix prezzo precio prijs",
	current: "now sale our your only current today jetzt nur aktueller angebotspreis aktionspreis sonderpreis maintenant actuel ora solo attuale scontato ahora nu",
	regular: "regular reg normal normale regulärer normalpreis habituel",
	former: "was were list rrp msrp srp original originally compare previously previous instead statt anstatt uvp vorher bisher ursprünglicher ehemaliger " +
		"unverb preisempfehlung listenpreis lieu avant ancien conseillé initial invece anziché prima listino consigliato precedente antes pvp adviesprijs",
	saving: "save saving savings saved off discount coupon voucher cashback earn rebate sparen spare sparst ersparnis rabatt gutschein économie économisez " +
		"économies remise réduction risparmi risparmia risparmio sconto ahorras ahorra bespaar bespaart korting",
	delivery:   "shipping delivery postage versand versandkosten lieferung livraison port spedizione consegna envío verzending verzendkosten",
	threshold:  "over above orders order spend under minimum über bestellwert bestellung bestellungen einkauf mindestbestellwert dès achat commande oltre ordini superiori pedidos boven",
	perUnit:    "kg g l ml liter litre litro m oz lb count grundpreis einzelpreis stk",
	instalment: "mo month months monthly payments installments instalments financing finance apr interest monat monate monatlich mtl raten rate finanzierung mois fois mensualités mese mesi mes cuotas",
	extra:      "warranty protection insurance gift add deposit fee value worth total subtotal garantie pfand gebühr wert gesamt éco dont frais garanzia totale used gebraucht occasion usato",
	opinion:    "rating ratings stars review reviews bewertung bewertungen sterne avis étoiles recensioni stelle",
	lowest:     "from starting starts ab partir partire da desde vanaf",
	tax:        "incl inc inkl ttc inclusa incluso incluido",
	untaxed:    "excl ex exkl netto ht esclusa",
})

// shopSenses are the words that a page sets beside goods, and seldom beside a plan or in an article.
var shopSenses = wordmap.Flags(map[sense]string{
	item:     "sku ean isbn mpn artikelnummer art réf référence codice item model brand marke marque marca",
	choice:   "color colour size farbe größe grösse couleur taille colore taglia",
	purchase: "quantity qty menge anzahl quantité quantità wishlist merkzettel wunschliste",
	delivery: "shipping delivery versand versandkosten lieferung lieferzeit livraison spedizione consegna",
	current:  "stock availability lager lieferbar verfügbarkeit disponibilité disponibilità",
	basket:   "cart basket warenkorb panier carrello",
})

// freeSenses has the words for free, and what is often free beside a product that is not.
var freeSenses = wordmap.Flags(map[sense]string{
	price: "free gratis kostenlos kostenloser kostenlose kostenfrei frei gratuit gratuite gratuito gratuita libre libero",
	extra: "return returns trial try sample samples pickup collect call hotline gluten sugar size retoure rückversand rückgabe testen beratung retour retours essai reso resi prova",
})

// buyPhrases are what the button that buys a product says.
var buyPhrases = []string{
	"to cart", "to bag", "to basket", "to trolley", "to shopping", "to my ", "buy now", "buy it now", "order now", "pre-order", "sold out", "out of stock", "notify me",
	"in den warenkorb", "zum warenkorb hinzu", "in den einkauf", "in die tasche", "kaufen", "jetzt bestellen", "ausverkauft",
	"au panier", "acheter", "achète", "épuisé", "al carrello", "nel carrello", "acquista", "compra", "esaurito",
	"a la cesta", "al carrito", "in winkel", "sepete ekle", "do koszyka", "cómpralo", "ao carrinho", "do košík", "in cos", "în coș", "kosárba", "varukorg",
	"i kurv", "ostoskoriin", "ostukorvi", "в корзину", "купить", "купити", "購買", "购买", "カートに",
}
