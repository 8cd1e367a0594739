package product

import (
	"math/bits"
	"strings"

	"golang.org/x/net/html/atom"
)

// The features of the choice that a page has no main product with a price.
var (
	none        = define("none", -2.5)
	noTitle     = define("none:no-title", 0)
	noButton    = define("none:no-button", 2)
	manyButtons = define("none:log-buttons", 0.3)
	productPage = define("none:title-in-product", -1.5)
	shopWords   = define("none:log-shop-words", -0.7)
	proseTitle  = define("none:title-in-article", 1)
)

// describeNone returns the features of the choice that no amount is the price.
func (l *layout) describeNone() []Feature {
	var c candidate
	inProduct, inArticle := l.titleSetting()
	c.add(none, 1)
	c.flag(noTitle, l.title == 0)
	c.flag(noButton, len(l.buttons) == 0)
	c.add(manyButtons, logOf(len(l.buttons)-2))
	c.add(shopWords, logOf(l.countShopWords()))
	c.flag(productPage, inProduct)
	c.flag(proseTitle, inArticle && !inProduct)
	return c.features
}

// countShopWords counts the kinds of words after the title that a product's page has.
func (l *layout) countShopWords() int {
	const reach = 1200
	start, found := l.Nodes[l.title].Start, sense(0)
	for word := range strings.FieldsFuncSeq(l.Text[start:min(len(l.Text), start+reach)], isNoLetter) {
		found |= shopSenses.GetLower(word)
	}
	return bits.OnesCount32(uint32(found))
}

// titleSetting says what the elements around the title are named for.
func (l *layout) titleSetting() (inProduct, inArticle bool) {
	for n := range l.Ancestors(l.title) {
		names := l.Names(n)
		inProduct = inProduct || strings.Contains(names, "product") || strings.Contains(names, "produkt") || strings.Contains(names, " pdp ")
		inArticle = inArticle || l.facts(n).own&prose != 0 || l.Nodes[n].Tag == atom.Article
	}
	return inProduct, inArticle
}
