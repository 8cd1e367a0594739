package offer

import (
	"strings"

	"golang.org/x/text/currency"
)

// The words of price texts in English, German, French and Italian, and the
// most common ones in Spanish, Portuguese and Dutch. All are in lower case.
var (
	fromWords    = set("from starting ab dès partir partire da desde vanaf od")
	rangeWords   = set("- to bis à a")
	regularWords = set("was instead rrp statt anstatt uvp vorher bisher lieu invece anziché antes")
	afterWords   = set("then thereafter afterwards danach dann anschliessend anschließend puis ensuite poi después daarna")
	freeWords    = set("free gratis kostenlos kostenfrei gratuit gratuite gratuito gratuita offert grátis")
	noneWords    = set("no none keine kein ohne sans aucun aucune nessuna nessuno senza")
	onceWords    = set("once onetime one-time one-off einmalig einmal unique tantum eenmalig")

	discountWords = set("save off discount rabatt sparen spare rabais remise sconto risparmi")
	ceilingWords  = set("up max bis jusqu fino")
	// scaleWords give an amount another magnitude than its digits say.
	scaleWords = set("k m mio mln mrd million millions millionen milioni tsd mila mil lakh lac crore rp rappen c ct cts cent cents centimes centesimi p pence")
	// quantityWords follow a number that is not an amount.
	quantityWords = set("% x × gb mb tb go mbit gbit mbps gbps g kg l ml cl sms stk stück pcs")

	// perWords stand before a period. Those in unitWords may also stand before another unit.
	perWords  = set("/ per pro par por a al all au im je the every each alle jeden jedes les ogni")
	unitWords = set("/ per pro par por")

	vatWords      = set("vat tax mwst ust mehrwertsteuer tva iva btw")
	includedWords = set("incl inc included including inkl inklusive comprise incluse inclusa compresa incluido")
	excludedWords = set("excl ex excluded excluding plus + exkl exklusive zzgl ohne hors non esclusa")

	timeUnits = table(map[string]string{
		"Y":  "ann year years yr yrs jahr jahre jahren jahres an ans année années anno anni año años ano anos jaar",
		"M":  "mon month months mo mos mth mths mt mte mts monat monate monaten monats mois mese mesi mes meses mês maand maanden mnd",
		"W":  "wee week weeks wk woche wochen semaine semaines settimana settimane semana semanas",
		"D":  "day days tag tage tagen jour jours giorno giorni día días dia dias dag",
		"TH": "hur hour hours hr stunde stunden std heure heures ora ore",
		"TM": "min minute minutes minuten minuto minuti",
		"Q":  "qan quarter quartal trimestre",
		"S":  "san halbjahr semester semestre",
	})
	periodAdverbs = table(map[string]string{
		"P1Y": "yearly annual annually jährlich jaehrlich jährl annuel annuelle annuellement annuale annuo annui anual jaarlijks",
		"P6M": "semiannual semiannually halbjährlich semestriel semestrale",
		"P3M": "quarterly vierteljährlich quartalsweise trimestriel trimestrale",
		"P1M": "monthly monatlich monatl mtl mensuel mensuelle mensuellement mensile mensili mensilmente mensual mensal maandelijks",
		"P1W": "weekly wöchentlich hebdomadaire settimanale semanal",
		"P1D": "daily täglich quotidien giornaliero",
	})

	// currencySigns maps to "" the signs that several currencies share.
	currencySigns = table(map[string]string{
		"CHF": "chf fr sfr frs franken franchi", "EUR": "€ eur euro euros", "GBP": "£ gbp", "USD": "usd",
		"PLN": "zł pln", "CZK": "kč", "HUF": "ft", "BGN": "лв", "UAH": "₴ грн", "TRY": "₺", "RUB": "₽",
		"ILS": "₪", "INR": "₹", "KZT": "₸", "": "$ ¥ kr rs lei руб francs",
	})
	dollars = map[string]string{"us": "USD", "ca": "CAD", "au": "AUD", "nz": "NZD", "hk": "HKD", "r": "BRL"}
	// recentCurrencies are ISO 4217 codes that x/text's table lacks.
	recentCurrencies = set("mru sle ved ves xcg zwg")

	flags = table(map[string]string{
		"true":  "true yes y 1 x ja wahr oui vrai sì si vero incl inkl included",
		"false": "false no n 0 nein falsch non faux falso excl exkl excluded",
	})
)

func set(words string) map[string]bool {
	members := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		members[word] = true
	}
	return members
}

// table inverts lists of words, so that each word leads to its meaning.
func table(wordsByMeaning map[string]string) map[string]string {
	meanings := map[string]string{}
	for meaning, words := range wordsByMeaning {
		for word := range strings.FieldsSeq(words) {
			meanings[word] = meaning
		}
	}
	return meanings
}

// currencyAt reports whether a currency is named at i, with its code if that is
// certain. Most codes count only in capitals, since "all" and "top" are words too.
func (ts tokens) currencyAt(i int) (code string, ok bool) {
	t := ts.at(i)
	if t.text == "$" {
		return dollars[ts.at(i-1).text], true
	}
	if code, ok := currencySigns[t.text]; ok {
		return code, true
	}
	if t.capital && len(t.text) == 3 {
		unit, err := currency.ParseISO(t.text)
		if (err == nil && unit != currency.XXX) || recentCurrencies[t.text] {
			return strings.ToUpper(t.text), true
		}
	}
	return "", false
}

// ParseCurrency reads a code or an unmistakable sign as an ISO 4217 code, or returns "".
func ParseCurrency(text string) string {
	ts := tokenize(strings.ToUpper(text))
	for i := range ts {
		if code, _ := ts.currencyAt(i); code != "" {
			return code
		}
	}
	return ""
}

// vat reads phrases such as "inkl. MwSt." and "HT". It returns nil if there is none.
func (ts tokens) vat() *bool {
	for i, t := range ts {
		if t.text == "ttc" || t.text == "ht" {
			return new(t.text == "ttc")
		}
		if !vatWords[t.text] {
			continue
		}
		for _, offset := range []int{-1, 1, -2, -3} { // "inkl. 8.1 % MwSt."
			if near := ts.at(i + offset).text; includedWords[near] || excludedWords[near] {
				return new(includedWords[near])
			}
		}
	}
	return nil
}

// ParseVAT reads whether VAT is included from a yes, a no or a phrase such as
// "inkl. MwSt.". It returns nil for anything else.
func ParseVAT(text string) *bool {
	if flag, ok := flags[strings.ToLower(strings.TrimSuffix(lastSegment(text), "."))]; ok {
		return new(flag == "true")
	}
	return tokenize(text).vat()
}

// lastSegment reduces "https://schema.org/InStock" and "schema:InStock" to "InStock".
func lastSegment(term string) string {
	return term[strings.LastIndexAny(term, "/:#")+1:]
}
