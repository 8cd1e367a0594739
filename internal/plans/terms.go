package plans

import (
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/galateo-crawler/galateo/internal/offer"
	"github.com/galateo-crawler/galateo/internal/visible"
)

// details is the term that holds a plan's lines that have no label of their own.
const details = "details"

// An offer has at most maxTerms terms, of at most maxTerm bytes each.
const maxTerms, maxTerm = 40, 500

// factsOf returns a card's other lines, and the footnotes that it points to.
func (f *finder) factsOf(c *card) []fact {
	facts := c.facts
	for i := c.lines.first; i < c.lines.end && len(facts) < maxCardLines; i++ {
		l, text := &f.lines[i], oneLine(f.text(i))
		if i == c.nameLine || l.priced || c.block.contains(i) && f.gist(i).naming == 0 || len(text) > maxLabel || c.weak || !f.isFact(c, i) {
			continue
		}
		label, value, labelled := strings.Cut(text, ": ")
		switch {
		case i == c.block.end && f.gist(i).first&proviso != 0 && f.within(f.node(i), atom.Li) == f.within(c.first().Node, atom.Li):
			facts = append(facts, fact{offer.PriceCondition, text})
		case i+1 < c.lines.end && !f.lines[i+1].priced && i+1 != c.nameLine && f.isPair(i):
			facts = append(facts, fact{trim(text), oneLine(f.text(i + 1))})
			i++
		case labelled && len(label) <= maxName/2 && !strings.Contains(label, "("):
			facts = append(facts, fact{trim(label), value})
		case i > c.nameLine || f.gist(i).has(contract|fee):
			facts = append(facts, fact{text: text})
		}
	}
	return append(facts, f.footnotesOf(c)...)
}

// isFact leaves out buttons, badges, what a plan lacks, and addresses, which may be a person's.
func (f *finder) isFact(c *card, i int) bool {
	g, text := f.gist(i), f.text(i)
	return g.words > 0 && !g.isBadge() && !f.isAction(c, i) && !f.is(i, withheld) && (g.specific > 0 || !g.has(rubric) || g.numbers > 0 || g.has(billing) && g.words > 1) &&
		(g.numbers < 4 || len(f.lines[i].amounts) > 0) && !hasAny(text, "@", "✗", "✘", "❌", "✕") && f.page.Marks(f.node(i))&visible.ScreenReader == 0
}

// isPair reports that a line is the label of the next, as a <dt> is.
func (f *finder) isPair(i int) bool {
	if len(f.lines[i].amounts) > 0 || f.lines[i].end-f.lines[i].start > maxName {
		return false
	}
	if f.within(f.node(i), atom.Dt) >= 0 || f.gist(i).has(contract|fee) && f.gist(i).numbers == 0 && !f.gist(i).has(denial|free) && f.gist(i).words <= 3 &&
		(f.gist(i+1).isDuration() || f.gist(i+1).naming == 0 && len(f.lines[i+1].amounts) > 0 || f.gist(i+1).words == 1 && f.gist(i+1).has(denial|free)) {
		return true
	}
	pair := f.page.Common(f.node(i), f.node(i+1))
	tag := f.page.Nodes[pair].Tag
	return f.linesOf(pair).len() == 2 && (tag == atom.Tr || tag != atom.Ul && tag != atom.P && f.gist(i).numbers == 0 && f.gist(i+1).words <= 4 && f.gist(i+1).numbers > 0)
}

// addFacts reads a minimum term, fees and the like from a plan's lines, and keeps the others as they are.
func (f *finder) addFacts(r *reading, facts []fact) {
	for _, fact := range facts {
		text := fact.text
		if text == "" {
			continue
		}
		if fact.label != offer.PriceCondition {
			text = joined(": ", fact.label, text)
		}
		if said, whole := f.conditionsIn(text); said != nil {
			if r.Phrase = r.With(*said); whole {
				continue
			}
		}
		if r.terms == nil {
			r.terms = map[string]string{}
		}
		name, value := strings.ToLower(fact.label), fact.text
		if name == "" {
			name, value = details, trim(value)
		}
		if all := joined("; ", r.terms[name], value); len(all) <= maxTerm && all != "" && len(r.terms) < maxTerms {
			r.terms[name] = all
		}
	}
}

// conditionsIn returns what a line says of the contract, or nil. Its period is
// left out, since "10 GB pro Monat" says nothing of the price. whole reports that no word is left.
func (f *finder) conditionsIn(text string) (said *offer.Phrase, whole bool) {
	g := gistOf(text)
	if !g.has(contract|fee|later|former|standard|billing) && (!g.has(leadIn) || !g.has(timeUnit)) {
		return nil, false
	}
	p := f.phrase(text)
	p.Period, p.Unit, p.Once, p.Currency = "", "", false, ""
	if p.Unknown != "" && g.naming > 2 && !g.has(contract) { // "Netflix 6 Monate gratis, danach 12.90" is about something else
		p.PriceAfter, p.IntroDuration, p.RegularPrice, p.Billed = "", "", "", ""
	}
	if p.MinimumTerm+p.NoticePeriod+p.PriceAfter+p.RegularPrice+p.Billed+p.IntroDuration == "" && len(p.Fees) == 0 && p.VATIncluded == nil {
		return nil, false
	}
	return &p, p.Unknown == "" && p.Price == ""
}
