package offer

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/extract"
)

// summary prints what a phrase says, as the tables below spell it.
func (p Phrase) summary() string {
	parts := []string{p.Price, p.Currency, p.Period}
	for _, field := range [][2]string{
		{"high", p.HighPrice}, {"regular", p.RegularPrice}, {"for", p.IntroDuration}, {"after", p.PriceAfter}, {"unit", p.Unit},
		{"billed", p.Billed}, {"term", p.MinimumTerm}, {"notice", p.NoticePeriod}, {"?", p.Unknown}, {"doubt", string(p.Doubt)},
	} {
		if field[1] != "" {
			parts = append(parts, field[0]+"="+field[1])
		}
	}
	for _, fee := range p.Fees {
		parts = append(parts, "["+fee.Name+" "+fee.Price+"]")
	}
	for i, flag := range []bool{p.FromPrice, p.Free, p.Once, p.FeeWaived} {
		if flag {
			parts = append(parts, [...]string{"from", "free", "once", "waived"}[i])
		}
	}
	if p.VATIncluded != nil {
		parts = append(parts, fmt.Sprint("vat=", *p.VATIncluded))
	}
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
}

var phrases = map[string]map[string]string{
	"introductions": {
		"CHF 19.95/Mt. während 12 Monaten statt 59.–":                 "19.95 CHF P1M regular=59.00 for=P12M after=59.00",
		"29.90/Mt. im ersten Jahr, danach 34.90":                      "29.90 P1M for=P12M after=34.90",
		"29.90/Mt. im 1. Jahr, ab dem 2. Jahr 34.90":                  "29.90 P1M for=P12M after=34.90",
		"9,99 € mtl., ab dem 7. Monat 39,99 € mtl.":                   "9.99 EUR P1M for=P6M after=39.99",
		"In den ersten sechs Monaten 9,99 €/Monat, danach 39,99 €":    "9.99 EUR P1M for=P6M after=39.99",
		"19.95/Mt., nach 12 Monaten 59.–":                             "19.95 P1M for=P12M after=59.00",
		"12 Monate 19.95/Mt., danach regulär 59.–":                    "19.95 P1M for=P12M after=59.00",
		"3 Monate gratis, danach CHF 19.90/Mt.":                       "0.00 CHF P1M for=P3M after=19.90 free",
		"29,90 €/mois la première année, puis 34,90 €":                "29.90 EUR P1M for=P12M after=34.90",
		"19,99 €/mois pendant les 6 premiers mois, puis 39,99 €":      "19.99 EUR P1M for=P6M after=39.99",
		"19€99/mois pendant un an puis 39€99/mois":                    "19.99 EUR P1M for=P12M after=39.99",
		"19,99 €/mois la 1ère année, 39,99 € ensuite":                 "19.99 EUR P1M for=P12M after=39.99",
		"19,99 € par mois, dès le 13e mois 39,99 €":                   "19.99 EUR P1M for=P12M after=39.99",
		"9,99 € al mese per i primi 6 mesi, poi 19,99 €":              "9.99 EUR P1M for=P6M after=19.99",
		"9,99 €/mese per il primo anno invece di 19,99 €":             "9.99 EUR P1M regular=19.99 for=P12M after=19.99",
		"9,99 €/mese, dal 13° mese 19,99 €":                           "9.99 EUR P1M for=P12M after=19.99",
		"£5/month for the first 3 months, then £10/month":             "5.00 GBP P1M for=P3M after=10.00",
		"£5 a month for a year, £10 thereafter":                       "5.00 GBP P1M for=P12M after=10.00",
		"£5/mo, from month 13 £10":                                    "5.00 GBP P1M for=P12M after=10.00",
		"£5/mo for 6 months (£10/mo after 6 months)":                  "5.00 GBP P1M for=P6M after=10.00",
		"First month free, then £10 per month":                        "0.00 GBP P1M for=P1M after=10.00 free",
		"CHF 30 für 3 Monate":                                         "30.00 CHF P3M",
		"19.95/Mt. für 6 Monate, danach 1.015":                        "19.95 P1M for=P6M doubt=ambiguous_amount",
		"9.95/Mt. für 3 Monate, danach 19.95 für 9 Monate, dann 30.–": "P1M for=P3M ?=danach, für 9 Monate, dann doubt=ambiguous_amount",
	},
	"fees": {
		"Aktivierungsgebühr CHF 59.–":                       "CHF [Aktivierungsgebühr 59.00]",
		"Aufschaltpauschale (einmalig): 59.–":               "[Aufschaltpauschale 59.00]",
		"CHF 39.90/Mt. zzgl. einmalig CHF 59.–":             "39.90 CHF P1M [einmalig 59.00]",
		"CHF 39.90/Mt. + CHF 59.– Aktivierung":              "39.90 CHF P1M [Aktivierung 59.00]",
		"59.– Aktivierung 39.90/Mt.":                        "39.90 P1M [Aktivierung 59.00]",
		"39.90 monatlich, einmalige Anschlussgebühr 49.–":   "39.90 P1M [Anschlussgebühr 49.00]",
		"Frais de mise en service : 49 €":                   "EUR [Frais de mise en service 49.00]",
		"29 €/mois + 49 € de frais d'activation":            "29.00 EUR P1M [frais d'activation 49.00]",
		"Costo di attivazione 39,90 € una tantum":           "EUR [Costo di attivazione 39.90]",
		"£20/month plus a one-time £35 set-up fee":          "20.00 GBP P1M [set-up fee 35.00]",
		"Aktivierung CHF 0.– statt CHF 59.–":                "CHF [Aktivierung 0.00]",
		"20/Mt., Aktivierung 1.200":                         "20.00 P1M doubt=ambiguous_amount [Aktivierung ]",
		"Aktivierungsgebühr CHF 59.– geschenkt":             "CHF waived",
		"Aktivierung gratis statt CHF 59.–":                 "CHF waived",
		"39.90/Mt., keine Aktivierungsgebühr":               "39.90 P1M waived",
		"39.90/Mt. inkl. Aktivierung":                       "39.90 P1M waived",
		"Frais d'activation de 49 € offerts":                "EUR waived",
		"sans frais d'inscription":                          "waived",
		"Attivazione gratuita":                              "waived",
		"£35 setup fee waived":                              "GBP waived",
		"No setup fee":                                      "waived",
		"Aktivierung 59.–, gratis Router":                   "?=gratis Router [Aktivierung 59.00]",
		"Aktivierung 59.– (entfällt bei Online-Bestellung)": "?=bei Online-Bestellung waived",
		"39.90/Mt. zzgl. Aktivierungsgebühr":                "39.90 P1M ?=zzgl. Aktivierungsgebühr",
		"Monthly fee: £20":                                  "20.00 GBP P1M",
		"einmalig 199.–":                                    "199.00 once",
		"39.90/Mt. zzgl. 5.–/Mt. Servicegebühr":             "P1M ?=zzgl., Servicegebühr doubt=ambiguous_amount",
		"19,95 € inkl. MwSt., zzgl. Versandkosten":          "19.95 EUR vat=true",
		"19,95 € zzgl. 4,95 € Versand":                      "19.95 EUR",
		"29.95 statt 49.95, Sie sparen 20.–":                "29.95 regular=49.95",
		"29.95 (20% Rabatt)":                                "29.95",
	},
	"terms": {
		"Keine Mindestlaufzeit, 2 Monate Kündigungsfrist":       "term=P0M notice=P2M",
		"12 Monate Mindestlaufzeit 2 Monate Kündigungsfrist":    "term=P12M notice=P2M",
		"Mindestvertragsdauer: 2 Jahre Kündigungsfrist 1 Monat": "term=P24M notice=P1M",
		"Mindestlaufzeit: keine":                                "term=P0M",
		"Mindestlaufzeit 12 Monate, danach monatlich kündbar":   "billed=P1M term=P12M",
		"19.95/Mt. bei 24 Monaten Laufzeit":                     "19.95 P1M term=P24M",
		"19.95/Mt., jederzeit kündbar":                          "19.95 P1M term=P0M",
		"120.–/Jahr, monatlich kündbar":                         "120.00 P1Y billed=P1M term=P1M",
		"12 oder 24 Monate Mindestlaufzeit":                     "?=12 oder 24 Monate Mindestlaufzeit",
		"Sans engagement, préavis de 2 mois":                    "term=P0M notice=P2M",
		"Durée minimale d'engagement de 12 mois":                "term=P12M",
		"Senza vincoli, 30 giorni di preavviso":                 "term=P0M notice=P30D",
		"Durata minima 24 mesi":                                 "term=P24M",
		"No minimum term, 1 month's notice":                     "term=P0M notice=P1M",
		"£20/month on a 24-month contract":                      "20.00 GBP P1M term=P24M",
		"Cancel at any time":                                    "term=P0M",
		"$10/month, billed annually":                            "10.00 P1M billed=P1Y term=P12M",
		"$10 per month billed annually":                         "10.00 P1M billed=P1Y term=P12M",
		"$120 billed annually":                                  "120.00 P1Y billed=P1Y",
	},
	"lines": {
		"pro Monat": "P1M", "£10/mo after 6 months": "GBP P1M for=P6M after=10.00",
		"inkl. MwSt.": "vat=true", "TVA non comprise": "vat=false", "statt CHF 59.–": "CHF regular=59.00",
		"danach 39.–": "after=39.00", "ab dem 13. Monat 39.–": "for=P12M after=39.00", "die ersten 12 Monate": "for=P12M",
		"Gratis": "0.00 free", "Free forever": "0.00 free", "gratis statt 59.–": "0.00 regular=59.00 free",
		"Free shipping": "", "Free trial": "?=Free trial", "30 Tage gratis": "?=30 Tage gratis", "20 GB": "",
	},
	"units": {
		"CHF 19.95/M.": "19.95 CHF P1M", "CHF 199/J.": "199.00 CHF P1Y", "CHF 19.95/m": "19.95 CHF unit=m",
		"CHF 19.95/M": "19.95 CHF unit=m ?=/m", "19,95 €/m.": "19.95 EUR unit=m ?=/m", "$8 per user per month": "8.00 P1M unit=user",
	},
	"unknown words": {
		"Unser Preis: nur CHF 19.95":            "19.95 CHF",
		"Our price: $19.95 each":                "19.95",
		"GA CHF 10.–":                           "10.00 CHF ?=GA",
		"Abo CHF 10.–":                          "10.00 CHF",
		"CHF 10.– mit Abo":                      "10.00 CHF ?=mit Abo",
		"99,90 TL":                              "99.90",
		"CHF 19.95/Mt. nur mit Internet-Abo":    "19.95 CHF P1M ?=nur mit Internet-Abo",
		"CHF 19.95 für Personen unter 26":       "19.95 CHF ?=für Personen unter 26",
		"Studenten CHF 10":                      "10.00 CHF ?=Studenten",
		"Kinder bis 12 Jahre CHF 10":            "10.00 CHF ?=Kinder bis 12 Jahre",
		"ab 10 Stück 4.50":                      "4.50 ?=ab 10 Stück",
		"24 x 19.95":                            "19.95 ?=24 x",
		"19.90/Mt., erster Monat gratis":        "19.90 P1M ?=erster Monat gratis",
		"19.95 bis 31.12.2027":                  "19.95 ?=bis 31.12.2027",
		"19,99 € pour les nouveaux clients":     "19.99 EUR ?=pour les nouveaux clients",
		"9,99 € al mese solo con carta fedeltà": "9.99 EUR P1M ?=solo con carta fedeltà",
	},
}

func TestPhrases(t *testing.T) {
	for kind, cases := range phrases {
		t.Run(kind, func(t *testing.T) {
			for written, want := range cases {
				assert.Equal(t, want, ReadPhrase(written, "").summary(), written)
			}
		})
	}
}

func TestLinesMakeOneOffer(t *testing.T) {
	offerOf := func(name string, lines ...string) string {
		p := ReadPhrase(lines[0], "")
		for _, line := range lines[1:] {
			p = p.With(ReadPhrase(line, ""))
		}
		return published(Keyed([]Offer{p.Offer(name, Source{Syntax: extract.Selector})}))
	}
	require.Equal(t, "name:M,price:19.95,regular_price:59.00,currency:CHF,period:P1M,intro_duration:P12M,price_after:59.00,"+
		"minimum_term:P24M,fees:[{name:Aktivierung,price:49.00}],vat_included:true",
		offerOf("M", "CHF 19.95", "einmalige Aktivierung 49.–", "pro Monat", "während 12 Monaten", "statt 59.–", "24 Monate Laufzeit", "inkl. MwSt."))
	require.Equal(t, "name:M,price:10.00,currency:EUR,period:P1M,minimum_term:P12M", offerOf("M", "10 €", "billed annually", "per month"))
	require.Equal(t, "name:M,price:10.00 no_currency", offerOf("M", "$10"))
	require.Equal(t, "name:Mobile 5G,price:10.00,currency:CHF", offerOf("Mobile 5G", "Mobile 5G CHF 10.–"))
	require.Equal(t, "name:M,price:10.00,currency:CHF,terms:{price_condition:mit Kundenkarte} unknown_condition", offerOf("M", "CHF 10.– mit Kundenkarte"))
	require.Equal(t, []Field{"fees.Aktivierung"}, ReadPhrase("CHF 10/Mt.", "").With(ReadPhrase("Aktivierung 1.200", "")).Offer("M", Source{}).Open())
}

func TestKeyedKeepsTheOrderAndIgnoresIt(t *testing.T) {
	var offers []Offer
	for _, line := range [][2]string{{"M", "CHF 100/Jahr"}, {"M", "CHF 10/Mt."}, {"L", "CHF 20/Mt."}} {
		offers = append(offers, ReadPhrase(line[1], "").Offer(line[0], Source{}))
	}
	keyed := Keyed(offers)
	require.Equal(t, []string{"name:m#" + keyed[0].Traits(), "name:m", "name:l"}, []string{keyed[0].Key, keyed[1].Key, keyed[2].Key})
	slices.Reverse(offers)
	slices.Reverse(keyed)
	require.Equal(t, keyed, Keyed(offers))
}

func allPhrases() (all []string) {
	for _, cases := range phrases {
		all = slices.AppendSeq(all, maps.Keys(cases))
	}
	slices.Sort(all)
	return all
}

// Words in any order must give well-formed values, and leave the shared empty token alone.
func TestShuffledPhrases(t *testing.T) {
	words, random := strings.Fields(strings.Join(allPhrases(), " ")), rand.New(rand.NewPCG(5, 6))
	for range 20_000 {
		var text strings.Builder
		for range 1 + random.IntN(8) {
			text.WriteString(words[random.IntN(len(words))] + " ")
		}
		p := ReadPhrase(text.String(), "")
		for _, amount := range []string{p.Price, p.PriceAfter, p.RegularPrice, p.HighPrice} {
			require.True(t, canonicalAmount.MatchString(amount), text.String())
		}
		ParseDuration(text.String())
		ParsePeriod(text.String())
		require.False(t, outside.used, text.String())
	}
}

func BenchmarkReadPhrase(b *testing.B) {
	for name, texts := range map[string][]string{
		"plain": {"CHF 19.95", "1'299.00", "29,90 €/Mt."}, "wordy": allPhrases(),
		"hostile": {strings.Repeat("1 fee ", 33), strings.Repeat("1mo min ", 25), strings.Repeat("1/mo off ", 22)},
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				ReadPhrase(texts[i%len(texts)], "")
			}
		})
	}
}
