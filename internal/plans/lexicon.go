package plans

import (
	"maps"
	"slices"
	"strings"

	"github.com/galateo-crawler/galateo/internal/offer"
	"github.com/galateo-crawler/galateo/internal/wordmap"
)

// sense is a set of things that a word may say about its line's part in a layout.
// What a price's words mean for the offer is for offer.ReadPhrase to say.
type sense uint64

const (
	filler    sense = 1 << iota // articles and prepositions
	leadIn                      // "ab", "only": leads up to a price
	per                         // the next word is a unit
	timeUnit                    // "Monat"
	adverb                      // "monatlich"
	billing                     // "billed", "inkl. MwSt.", "einmalig"
	currency                    // "CHF"
	priceNoun                   // "Preis": names no plan
	selling                     // "Tickets", "Abos": says that prices follow
	former                      // "statt"
	later                       // "danach"
	fee                         // "Aktivierung"
	saving                      // "Rabatt", "Gutschein", "Total": an amount that is no price
	restating                   // "entspricht": the same price, told otherwise
	audience                    // "Kinder"
	action                      // "Bestellen"
	badge                       // "Beliebt"
	pitch                       // "your", "wählen": speaks to the reader, as no name does
	costs                       // "kostet"
	free                        // "gratis"
	contract                    // "Mindestlaufzeit", "kündbar"
	denial                      // "keine"
	rubric                      // "Features": a heading within a plan
	purpose                     // "für", "ideal": opens a description
	every                       // "alle": opens a note on all prices
	article                     // "blog": a page that tells of prices and sets none
	numeral                     // any number
	yearly                      // "Jahreskarte"
	monthly                     // "Monatsabo"
	addOn                       // "zusätzlich"
	standard                    // "Normalpreis": a former price, or the ticket beside a reduced one
	slogan                      // "transparent": praises the prices in a heading
	asking                      // "wie"
	proviso                     // "nur": opens a condition
	unsold                      // "jobs": a page or part whose amounts are no prices

	// qualifying words may all stand beside a price without naming it.
	qualifying = filler | leadIn | per | timeUnit | adverb | billing | currency | priceNoun | former | later | restating | every | numeral
)

// The words of German, French, Italian and English, and a few of Dutch and Spanish.
var wordsBySense = map[sense]string{
	filler: `the a an of for in on at to and or with is are as if when der die das den dem des ein eine einen für im am bei mit und oder zum zur
		von vom le la les l un une de du d en et ou pour avec au aux à il lo i gli di del della e o con per al all voor el y p m s`,
	leadIn: `from starting starts start only just now today ab nur jetzt schon bereits neu dès partir seulement partire da solo soli vanaf desde
		ca approx environ circa first erste ersten erstes premier première premiers primo primi während pendant aktion aktionspreis promo`,
	per: "per pro par je each every x por ogni",
	billing: `billed billing paid pay payable payment charged upfront zahlung zahlbar zahlweise abgerechnet abrechnung facturé facturés facturation paiement payé
		fatturato fatturati fatturazione pagamento vat tax taxes mwst mwhst ust mehrwertsteuer tva iva btw ht ttc htva netto brutto gesetzl
		incl including included exclude inkl inklusive inclusa incluse inclus comprise compresa excl ex excluding exkl exklusive zzgl plus hors esclusa ohne
		once one time off onetime einmalig einmalige einmalzahlung unique una tantum unico forever pp pers person personne persona user users seat nutzer benutzer utilisateur utente`,
	currency: "chf fr sfr franken francs franchi eur euro euros usd gbp cad aud",
	priceNoun: `price prices pricing cost costs rate rates fee fees amount preis preise kosten tarif tarife gebühr gebühren betrag grundgebühr grundpreis
		monatspreis jahrespreis abopreis monatsgebühr jahresgebühr preisliste prix tarifs tarification coût montant prezzo prezzi costo costi tariffa tariffe
		importo canone investition investment honorar listino prijs prijzen tarieven precio precios`,
	selling: `plans plan packages subscription subscriptions membership memberships tickets ticket admission admissions passes fares abo abos abonnement abonnemente
		abonnements pakete mitgliedschaft mitgliedschaften beiträge eintritt eintritte angebote konditionen billette formule formules forfaits offres billets billetterie entrées
		adhésion cotisation cotisations piani pacchetti abbonamenti abbonamento biglietti biglietteria ingressi offerte quote tariffs
		services leistungen angebot prestations servizi`,
	former:    "was instead rrp regularly normally statt anstatt uvp vorher bisher listenpreis lieu invece anziché",
	standard:  "regular regulär regulärer normalpreis normal",
	slogan:    "simple simples transparent transparente transparents trasparenti flexible faire fair einfache clairs chiari semplici right compare vergleich comparez confronta select",
	asking:    "how what why wie warum wieviel kostet combien pourquoi quanto perché",
	later:     "then thereafter afterwards renews renewal danach dann anschliessend anschließend puis ensuite poi successivamente",
	fee:       "setup activation joining enrolment enrollment initiation deposit shipping depot pfand kaution versand frais caution attivazione cauzione spedizione",
	restating: "equivalent equals entspricht entsprechend effektiv soit équivaut équivalent pari equivale ovvero cioè",
	saving: `save saves saving savings discount rebate cashback bonus worth value subtotal total raised donated revenue salary sparen spare sparst spart ersparnis rabatt
		gutschrift wert gespart geschenkt preisvorteil summe gesamt zwischensumme umsatz économisez économie économies économise remise rabais réduction valeur offerts crédités
		risparmi risparmia risparmio sconto valore totale`,
	audience: `adult adults child children kids kid youth teen teens junior juniors senior seniors student students concession concessions family families group groups
		infant infants toddler toddlers member members reduced under couple couples people persons players erwachsene erwachsener kind kinder kleinkinder jugendliche jugend schüler
		studenten studierende lernende lehrlinge senioren rentner ahv familie familien gruppe gruppen schulen schulklassen ermässigt ermäßigt ermäßigte mitglieder paare personen
		adulte adultes enfant enfants jeune jeunes étudiant étudiants apprentis avs famille familles groupe groupes réduit plein membres personnes joueurs adulto adulti bambino bambini
		ragazzi giovani studenti anziani famiglia famiglie gruppi scuole intero ridotto soci persone volwassenen kinderen`,
	action: `buy order book subscribe choose select get try sign signup join contact learn add upgrade register request view see read continue kaufen bestellen buchen wählen auswählen
		abonnieren testen starten anfragen anfordern kontakt kontaktieren erfahren registrieren abschliessen abschließen weiter loslegen acheter commander réserver choisir choisissez
		souscrire abonner commencer essayer essayez contacter contactez découvrir savoir voir demander acquista ordina prenota scegli abbonati attiva inizia scopri contattaci richiedi`,
	badge: `popular recommended bestseller best most new favourite favorite beliebt beliebteste beliebtester beliebtesten empfohlen empfehlung tipp topseller neu aktion meistgewählt meistverkauft
		populaire recommandé conseillé nouveau meilleur meilleure popolare consigliato consigliata novità migliore venduto scelto richiesto promo`,
	pitch: `you your we choose find fits ready sie ihr ihre ihren ihrem dein deine deinen dich wir wähle wählen finde passende passenden
		vous votre vos nous choisissez trouvez tuo tua tuoi scegli trova`,
	costs: "costs cost is are be kostet kosten beträgt betragen zahlen bezahlen coûte coûtent est élève fixé fixée paient costa costano è ammonta pagano",
	free:  "free gratis kostenlos kostenfrei frei gratuit gratuite gratuito gratuita",
	contract: `contract commitment term notice cancel cancellation minimum vertrag bindung kündbar engagement résiliable résiliation préavis durée vincolo vincoli durata disdetta
		disdici preavviso contratto`,
	denial: "no without kein keine keinen ohne sans aucun aucune pas senza nessun nessuna",
	rubric: `features includes included include benefits details overview leistungen enthalten inklusive inbegriffen vorteile funktionen übersicht überblick inclus comprend
		avantages fonctionnalités détails incluso caratteristiche vantaggi dettagli faq our unsere unser nos notre nostri nostre öffnungszeiten horaires orari info infos informationen list liste`,
	purpose:  "for ideal perfect great best everything für perfekt alles pour idéal idéale parfait tout per ideale perfetto tutto",
	every:    "all alle sämtliche tous toutes tutti tutte",
	article:  "blog blogs news article articles artikel post posts magazin magazine ratgeber actualites actualités actualite notizie articolo presse press wiki forum stories",
	unsold:   "vs versus competitors konkurrenz concurrents concorrenti jobs job careers career karriere stellen emploi emplois lavoro concours wettbewerb gewinnspiel concorso contest checkout cart warenkorb panier carrello",
	proviso:  "only nur seulement uniquement réservé solo soltanto riservato requires voraussetzung",
	timeUnit: "night nights nacht nächte nuit nuits notte notti journée giornata",
	yearly:   "jährlich jahrespreis jahresgebühr annual yearly annuel annuelle annuels annuale annuali annua annuo",
	monthly:  "monatlich mtl monatspreis monatsgebühr monthly mensuel mensuelle mensuels mensile mensili",
	addOn:    "additional extra weitere weiterer weiteres zusätzlich zusätzliche zusätzlicher supplémentaire supplémentaires aggiuntivo aggiuntiva aggiuntivi",
}

// affix gives a sense to the compounds of German.
type affix struct {
	text  string
	sense sense
}

var (
	prefixes = []affix{
		{"aktivierung", fee}, {"aufschalt", fee}, {"einrichtungs", fee}, {"bereitstellung", fee}, {"anschlussp", fee}, {"anschlussg", fee}, {"aufnahmeg", fee},
		{"anmeldeg", fee}, {"startgeb", fee}, {"einschreibe", fee}, {"bearbeitungsg", fee}, {"versandk", fee}, {"jahres", yearly}, {"monats", monthly},
		{"mindestlauf", contract}, {"mindestvertrag", contract}, {"vertrags", contract}, {"kündigung", contract}, {"preisüber", priceNoun}, {"preisplän", priceNoun},
	}
	suffixes = []affix{
		{"preise", selling}, {"tarife", selling}, {"beiträge", selling}, {"gebühren", selling}, {"abos", selling}, {"karten", selling}, {"tickets", selling}, {"eintritte", selling},
		{"laufzeit", contract}, {"rabatt", saving}, {"guthaben", saving}, {"bonus", saving}, {"pfand", fee}, {"depot", fee},
	}
	lexicon = newLexicon()
)

func newLexicon() *wordmap.Map[sense] {
	lists := maps.Clone(wordsBySense)
	units, adverbs := offer.TimeWords()
	// A noun such as "Jahresbeitrag" is a name too.
	adverbs = slices.DeleteFunc(adverbs, func(word string) bool { return strings.HasPrefix(word, "jahres") || strings.HasPrefix(word, "monats") })
	lists[timeUnit] += " " + strings.Join(units, " ")
	lists[adverb] += " annuels mensuels annuali " + strings.Join(adverbs, " ")
	return wordmap.Flags(lists)
}

// senseOf looks up a word in lower case.
func senseOf(word []byte) sense {
	s, known := lexicon.Find(string(word))
	if known || len(word) < 7 {
		return s
	}
	for _, a := range prefixes {
		if len(word) >= len(a.text) && string(word[:len(a.text)]) == a.text {
			s |= a.sense
		}
	}
	for _, a := range suffixes {
		if len(word) >= len(a.text) && string(word[len(word)-len(a.text):]) == a.text {
			s |= a.sense
		}
	}
	return s
}
