package offer

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// summary prints what is known of a price, as the tables below spell it.
func (p priceText) summary() string {
	parts := []string{p.amount, p.currency, p.period}
	for _, field := range [][2]string{{"high", p.high}, {"regular", p.regular}, {"after", p.after}, {"for", p.introDuration}, {"unit", p.unit}, {"or", p.rival}} {
		if field[1] != "" {
			parts = append(parts, field[0]+"="+field[1])
		}
	}
	if p.from {
		parts = append(parts, "from")
	}
	if p.vat != nil {
		parts = append(parts, fmt.Sprint("vat=", *p.vat))
	}
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
}

var clearPrices = map[string]string{
	"19.9": "19.90", "19,90": "19.90", "179,95": "179.95", "0": "0.00", "10.1400": "10.14", "0.015": "0.015", "1299.000": "1299.00",
	"1'299.00": "1299.00", "1’290.–": "1290.00", "1.299,-": "1299.00", "1.299.–": "1299.00", "1,299.50": "1299.50",
	"1.234.567": "1234567.00", "1,23,456": "123456.00", "1'299": "1299.00", "1\u202f299,5": "1299.50", "1 299 Kč": "1299.00 CZK",
	"CHF 49.–": "49.00 CHF", "CHF 49.-": "49.00 CHF", "Fr. 49.--": "49.00 CHF", "Fr.50": "50.00 CHF", "Fr. –.50": "0.50 CHF",
	"1.299,00 €": "1299.00 EUR", "19€90": "19.90 EUR", "£115.00": "115.00 GBP", "$60": "60.00", "US$ 5": "5.00 USD",
	"99 SEK": "99.00 SEK", "99 kr": "99.00", "TOP Preis 9.90": "9.90", "Gratis": "0.00", "109€ 109€ 109": "109.00 EUR",

	"19,90/Mt.": "19.90 P1M", "CHF 19.90 al mese": "19.90 CHF P1M", "19,90 € par mois": "19.90 EUR P1M",
	"mtl. 9,99 €": "9.99 EUR P1M", "CHF 20 Monat": "20.00 CHF P1M", "€ 120 all'anno": "120.00 EUR P1Y",
	"120.– pro Jahr": "120.00 P1Y", "30 € / 3 Monate": "30.00 EUR P3M", "£9 p.m.": "9.00 GBP P1M", "£9 a month": "9.00 GBP P1M",
	"5 € pro Nutzer und Monat": "5.00 EUR P1M unit=nutzer", "2.50/100 g": "2.50 unit=100 g", "CHF 0.29/Min.": "0.29 CHF PT1M",
	"9,99 € al mese per 12 mesi": "9.99 EUR P1M for=P12M", "20 GB für CHF 19.95/Monat": "19.95 CHF P1M", "CHF 19.95 mtl.": "19.95 CHF P1M",

	"ab CHF 9.90": "9.90 CHF from", "à partir de 9,90 €": "9.90 EUR from", "10 – 20 €": "10.00 EUR high=20.00 from",
	"CHF 29.95 statt 49.95": "29.95 CHF regular=49.95", "statt 49.95 nur 29.95": "29.95 regular=49.95",
	"CHF 19.95/Mt. für 12 Monate, danach CHF 39.95/Mt.": "19.95 CHF P1M after=39.95 for=P12M",
	"49.– inkl. 8.1% MwSt.":                             "49.00 vat=true", "49 € HT": "49.00 EUR vat=false", "49 € IVA esclusa": "49.00 EUR vat=false",
	"19.90¹ ja\u0308hrlich": "19.90 P1Y",
	"10,75 € 11,95 €":       "10.75 EUR or=11.95",
}

func TestPricesAsSitesWriteThem(t *testing.T) {
	for written, want := range clearPrices {
		p, ok := readPrice(written, "")
		require.True(t, ok, written)
		assert.Equal(t, want, p.summary(), written)
	}
}

func TestAmbiguousPricesHaveNoAmount(t *testing.T) {
	for _, written := range []string{
		"1.015", "1,299", "€ 12.500", "CHF 19 90", "19.90 1", "1.2.3", "12,34,5", "19'90", "-5", "CHF -5.00", "–CHF 5", "1,2 Mio", "5k",
		"19⁹⁰", "19.⁹⁰", "2½", "90 Rp.", "20%", "2 x 5 3", "CHF 10 / EUR 9", "10/Mt. 100/Jahr", "bis zu 50 €", "CHF 10 Rabatt", "statt 49.95", "1e5",
		strings.Repeat("9", 40), "9.90 " + strings.Repeat("und so weiter ", 20),
	} {
		p, ok := readPrice(written, "")
		require.True(t, ok, written)
		assert.Empty(t, p.amount, written)
	}
}

func TestTextWithoutAPrice(t *testing.T) {
	for _, written := range []string{"", "auf Anfrage", "{{ p.price }}", "CHF", "Free shipping"} {
		require.False(t, HasAmount(written), written)
	}
}

func TestDecimalMarkSettlesAnAmount(t *testing.T) {
	for _, c := range [][3]string{{"1.015", ".", "1.015"}, {"1.015", ",", "1015.00"}, {"1,015", ",", "1.015"}, {"19.90", ",", ""}} {
		p, _ := readPrice(c[0], c[1])
		require.Equal(t, c[2], p.amount, c)
	}
}

func TestJSONNumbersAreExact(t *testing.T) {
	for number, want := range map[json.Number]string{
		"39.9": "39.90", "1.015": "1.015", "1e3": "1000.00", "12345678901234567.89": "12345678901234567.89", "-1": "", "1e999999999": "",
	} {
		p, _ := readPrice(number, "")
		require.Equal(t, want, p.amount, number)
	}
}

func TestEveryNotationGivesTheAmountBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		units, cents := fmt.Sprint(random.IntN(1<<random.IntN(30))), fmt.Sprintf("%02d", random.IntN(100))
		notation := [][2]string{{"'", "."}, {"’", "."}, {".", ","}, {",", "."}, {"\u00a0", ","}, {"", ","}}[random.IntN(6)]
		grouped := units
		for at := len(units) - 3; at > 0; at -= 3 {
			grouped = grouped[:at] + notation[0] + grouped[at:]
		}
		written := fmt.Sprintf([]string{"%s", "CHF %s", "%s €/Mt.", "Fr.%s"}[random.IntN(4)], grouped+notation[1]+cents)
		p, _ := readPrice(written, "")
		require.Equal(t, units+"."+cents, p.amount, written)
	}
}

func TestDurationsPeriodsAndDates(t *testing.T) {
	for written, want := range map[string]string{
		"P2Y": "P24M", "24 Monate": "P24M", "1 an": "P12M", "12-month contract": "P12M", "30 days": "P30D", "PT1M": "PT1M",
		"keine": "P0M", "sans engagement": "P0M", "12 oder 24 Monate": "", "12 Monate, danach 1 Monat": "", "soon": "",
		"Keine Mindestlaufzeit, 2 Monate Kündigungsfrist": "P0M", "keine, 2 Monate Kündigungsfrist": "P0M", "2 Monate Kündigungsfrist": "",
		"24 Monate, Kündigungsfrist 2 Monate": "P24M", "keine Kündigungsfrist": "", "im ersten Jahr": "P12M", "les 6 premiers mois": "P6M",
		"die ersten 12 Monate": "P12M", "min. 12 Monate": "P12M", "1 min": "PT1M", "1.5 years": "",
	} {
		require.Equal(t, want, ParseDuration(written), written)
	}
	for written, want := range map[string]string{"MON": "P1M", "p1m": "P1M", "P12M": "P1Y", "jährlich": "P1Y", "3 months": "P3M", "einmalig": ""} {
		period, ok := ParsePeriod(written)
		require.True(t, ok, written)
		require.Equal(t, want, period, written)
	}
	for _, written := range []string{"2027-12-31", "31.12.2027", "31.12.27", "31/12/2027", "12/31/2027", "2027/12/31", "20271231",
		"31. Dezember 2027", "Dec 31, 2027", "31-Dec-27", "2027-12-31 00:00:00"} {
		date, err := ParseDate(written)
		require.NoError(t, err, written)
		require.Equal(t, "2027-12-31", date, written)
	}
	for written, want := range map[string]error{"01/02/2027": errAmbiguousDate, "31.02.2027": errNotADate, "46387": errNotADate, "a b c": errNotADate} {
		_, err := ParseDate(written)
		require.ErrorIs(t, err, want, written)
	}
}

var canonicalAmount = regexp.MustCompile(`^((0|[1-9]\d*)\.\d\d(\d*[1-9])?)?$`)

func FuzzPriceText(f *testing.F) {
	for written := range clearPrices {
		f.Add(written)
	}
	for _, written := range allPhrases() {
		f.Add(written)
	}
	f.Add("31.12.2027")
	f.Fuzz(func(t *testing.T, written string) {
		p, _ := readPrice(written, "")
		for _, amount := range append(p.readings, p.amount, p.high, p.regular, p.after, p.rival) {
			require.Regexp(t, canonicalAmount, amount)
		}
		period, _ := ParsePeriod(written)
		for _, d := range []string{p.period, period, ParseDuration(written)} {
			require.True(t, d == "" || d[0] == 'P', d)
		}
		if date, err := ParseDate(written); err == nil {
			again, err := ParseDate(date)
			require.NoError(t, err)
			require.Equal(t, date, again)
		}
	})
}
