package plans

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"
)

// This file tells a price page from an article or a shop's page.

func (f *finder) path() string {
	address, err := url.Parse(f.url)
	if err != nil {
		return ""
	}
	return address.Path
}

// isArticle recognises a post, a job offer or a basket by its address.
func (f *finder) isArticle() bool {
	folders := strings.Split(strings.ToLower(strings.Trim(f.path(), "/")), "/")
	last := len(folders) - 1
	for k, folder := range folders {
		dated := len(folder) == 4 && strings.HasPrefix(folder, "20") && k+1 < last && len(folders[k+1]) == 2 && isDigit(folders[k+1][0])
		if (dated || lexicon.Get(folder)&article != 0 && k < last) && gistOf(folders[last]).specific > 0 || lexicon.Get(folder)&unsold != 0 && !announcesPrices(gistOf(folders[last])) {
			return true
		}
	}
	return false
}

func (f *finder) callsItselfPricePage() bool {
	titles := strings.FieldsFunc(f.page.Title, func(c rune) bool { return strings.ContainsRune("|–—·:»", c) })
	titles = append(titles[:min(len(titles), 4)], strings.Split(f.path(), "/")...)
	for n := range f.page.Nodes {
		if f.page.Nodes[n].Tag == atom.H1 {
			titles = append(titles, f.page.TextOf(n))
			break
		}
	}
	return slices.ContainsFunc(titles, func(title string) bool { return announcesPrices(gistOf(title)) })
}

// announcesPrices recognises "Tickets & Preise", but not a headline such as "How much does a kitchen cost?".
func announcesPrices(title gist) bool {
	return title.has(priceNoun|selling) && title.specific <= 4 && !title.has(asking)
}

// hasBasket reports the button of a shop's product page.
func (f *finder) hasBasket() bool {
	for i := range f.lines {
		if text := f.text(i); len(text) >= 10 && len(text) <= 32 && strings.ContainsRune("AaIi", rune(text[0])) &&
			hasAny(strings.ToLower(text), "to cart", "to bag", "to basket", "den warenkorb", "au panier", "al carrello") {
			return true
		}
	}
	return false
}

// isEssay reports a long text under a long address, as a guide to costs is.
func (f *finder) isEssay() bool {
	const shortest = 4000
	_, last := path.Split(strings.TrimSuffix(f.path(), "/"))
	return len(f.page.Text) > shortest && gistOf(strings.TrimSuffix(last, path.Ext(last))).specific >= 3
}

// proseShare returns how much of the text is in paragraphs, from 0 to 1.
func (f *finder) proseShare() float64 {
	prose := 0
	for i := range f.lines {
		if length := f.lines[i].end - f.lines[i].start; length > maxLabel {
			prose += length
		}
	}
	return float64(prose) / float64(len(f.page.Text))
}

// mayImplyAmounts reports a page that may hold whole numbers under a title such as "Preis in CHF".
func (f *finder) mayImplyAmounts() bool {
	return hasAny(f.page.Text, "CHF", "€", "EUR", "Fr.", "Euro", "£", "USD") || f.callsItselfPricePage()
}
