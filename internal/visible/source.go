package visible

import (
	"bytes"
	"strconv"
	"strings"
)

// SourcePrices returns the first few numbers that the page's scripts and
// attributes call a price, as in "price":"19.95". A whole number is listed as
// cents too. No visitor sees them, so they can only tell between amounts that are shown.
func (p *Page) SourcePrices() (prices []float64) {
	const most, reach, quotes = 3, 30, `"'\ `
	for rest, found := p.html, true; found && len(prices) < most; {
		_, rest, found = cutAt(rest, "rice", 'c')
		value := bytes.TrimLeft(rest[:min(len(rest), reach)], quotes)
		if len(value) == 0 || value[0] != ':' && value[0] != '=' {
			continue
		}
		value = bytes.TrimLeft(value[1:], quotes+"[$")
		value = value[:len(value)-len(bytes.TrimLeft(value, "0123456789."))]
		if len(value) == 0 {
			continue
		}
		if price, _ := strconv.ParseFloat(string(value), 64); price > 0 {
			if prices = append(prices, price); bytes.IndexByte(value, '.') < 0 {
				prices = append(prices, price/100)
			}
		}
	}
	return prices
}

// cutAt is bytes.Cut for a word with a rare letter. The search stops at each place
// that has the letter it goes by, and bytes.Cut goes by the first.
func cutAt(source []byte, word string, rare byte) (before, after []byte, found bool) {
	offset := strings.IndexByte(word, rare)
	for start := 0; start+len(word) <= len(source); start++ {
		skipped := bytes.IndexByte(source[start+offset:], rare)
		if start += skipped; skipped < 0 || start+len(word) > len(source) {
			break
		}
		if source[start] == word[0] && string(source[start:start+len(word)]) == word {
			return source[:start], source[start+len(word):], true
		}
	}
	return source, nil, false
}
