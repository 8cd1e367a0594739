package plans

import (
	"cmp"
	"strings"

	"github.com/galateo-crawler/galateo/internal/offer"
)

// notes is what a page says of many prices at once.
type notes struct {
	lines    []note
	currency string // the only one that the page's amounts name
}

// note is a line such as "Alle Preise in CHF pro Monat, inkl. MwSt.".
type note struct {
	line    int
	said    offer.Phrase
	heading int  // the line that it stands under
	general bool // it speaks of prices as such, and holds for the whole page
}

const maxNotes = 20

func (f *finder) findNotes(cards []*card) (found notes) {
	const reach = 6
	looked := 0
	look := func(lines span, near bool) {
		for i := max(lines.first, looked); i < min(lines.end, len(f.lines)) && len(found.lines) < maxNotes; i++ {
			if n, ok := f.noteAt(i, near); ok {
				found.lines = append(found.lines, n)
			}
		}
		looked = max(looked, lines.end)
	}
	for k, c := range cards {
		lines := c.lines
		if c.cell != nil {
			lines = f.linesOf(c.cell.grid.node)
		}
		look(span{0, lines.first - reach}, false)
		look(span{0, lines.first}, true)
		looked = max(looked, c.block.end)
		if c.repeated || c.cell != nil {
			looked = max(looked, lines.end)
		}
		end := lines.end + reach
		if next := at(cards, k+1); next != nil {
			end = min(end, next.lines.first)
		}
		look(span{0, end}, true)
	}
	look(span{0, len(f.lines)}, false)
	found.currency = f.onlyCurrency()
	return found
}

// noteAt reads a line that says what "all prices" include. One that is near the
// plans may also state a fee or a minimum term.
func (f *finder) noteAt(i int, near bool) (n note, ok bool) {
	text := f.text(i)
	if f.lines[i].priced || len(text) > maxPriceLine || !near && !hasAny(text, "rice", "ricing", "reise", "rix", "rezzi", "arif") {
		return n, false
	}
	g := f.gist(i)
	if !g.has(priceNoun | contract | fee | billing | currency) {
		return n, false
	}
	n = note{line: i, heading: f.headingOver(i)}
	for sentence := range sentences(text) {
		g := gistOf(sentence)
		general := g.has(priceNoun) && (g.has(every) || g.specific <= 1) && !g.has(fee)
		if !general && (!near || g.specific > 4 || f.zone(f.node(i))&questions != 0) || strings.HasSuffix(sentence, "?") {
			continue
		}
		said := f.phrase(sentence)
		stated := offer.Phrase{VATIncluded: said.VATIncluded, Fees: said.Fees, MinimumTerm: said.MinimumTerm, NoticePeriod: said.NoticePeriod}
		if general && len(f.lines[i].amounts) == 0 {
			stated.Currency, stated.Period = currencyIn(sentence), said.Period
		}
		if stated.VATIncluded != nil || len(stated.Fees) > 0 || stated.MinimumTerm+stated.NoticePeriod+stated.Currency+stated.Period != "" {
			n.said, n.general, ok = n.said.With(stated), n.general || general, true
		}
	}
	return n, ok && (near || n.general) && (n.general || f.markOf(i) == "")
}

// sentences cuts a text after each point that a capital follows, unless it ends an abbreviation.
func sentences(text string) func(func(string) bool) {
	return func(yield func(string) bool) {
		start := 0
		for at := range len(text) - 2 {
			if text[at] != '.' || text[at+1] != ' ' || !startsUpper(text[at+2:]) {
				continue
			}
			last := strings.ToLower(text[strings.LastIndexByte(text[:at], ' ')+1 : at])
			if lexicon.Get(last)&(billing|leadIn) != 0 && last != "mwst" && last != "vat" && last != "tva" && last != "iva" && last != "ttc" || gistOf(last).has(numeral) && len(last) <= 2 {
				continue
			}
			if !yield(text[start : at+1]) {
				return
			}
			start = at + 2
		}
		yield(text[start:])
	}
}

func (f *finder) onlyCurrency() (code string) {
	for _, a := range f.page.Amounts {
		if a.Currency != "" && code != "" && a.Currency != code {
			return ""
		}
		code = cmp.Or(code, a.Currency)
	}
	return code
}

// addNotes fills what a price leaves open: first from the notes under its own heading, then from those for the whole page.
func (f *finder) addNotes(r *reading, notes notes) {
	for _, own := range [...]bool{true, false} {
		for _, n := range notes.lines {
			said := n.said
			if own != (n.heading == r.card.heading || n.line == r.card.heading || n.heading == r.card.nameLine && n.heading >= 0) || !own && !n.general {
				continue
			}
			if !own {
				said = offer.Phrase{Currency: said.Currency, VATIncluded: said.VATIncluded, Period: said.Period}
				if n.heading >= 0 && f.gist(n.heading).specific > 0 && !f.gist(n.line).has(every) {
					said.Period = ""
				}
			}
			if r.Period == "" && said.Period == "" {
				said.Fees, said.MinimumTerm, said.NoticePeriod = nil, "", ""
			}
			if !fitsSign(said.Currency, r.Sign) {
				said.Currency = ""
			}
			r.Phrase = r.With(said)
		}
	}
	if r.Currency == "" && fitsSign(notes.currency, r.Sign) {
		r.Currency = notes.currency
	}
}

// fitsSign keeps a note on euros from settling a dollar sign.
func fitsSign(code, sign string) bool {
	switch strings.ToLower(strings.TrimSpace(sign)) {
	case "":
		return true
	case "$":
		return strings.HasSuffix(code, "D")
	case "francs":
		return code == "CHF"
	}
	return false
}
