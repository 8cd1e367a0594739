package offer

// The words of price texts in English, German, French and Italian, and the
// most common ones in Spanish, Portuguese and Dutch. All are in lower case.
var (
	wordsByClass = map[class]string{
		neutral: "price prices priced pricing cost costs now only just our your sale special offer deal promo today new total each ea " +
			"at of for with and is are on in to as low you pay buy online current final top best unit amount plan subscription forever s " +
			"preis preise kosten kostet jetzt nur schon bereits unser ihr dein aktion aktionspreis angebot angebotspreis sonderpreis verkaufspreis " +
			"endpreis gesamt gesamtpreis einzelpreis stückpreis aktueller aktuell neu heute sofort für mit bei und von zum zu sie du abo abonnement " +
			"grundpreis grundgebühr jeweils je lediglich gesetzl gesetzlicher gesetzliche gesetzlichen beträgt " +
			"prix tarif seulement maintenant notre votre offre spécial actuel soit pour avec et de d du des à a au en sur vous " +
			"prezzo costo solo soli soltanto ora adesso offerta speciale attuale totale con e di da dal del al per abbonamento " +
			"precio ahora sólo oferta por preço apenas agora prijs nu voor slechts pris hinta cena ár preț pret fiyat fiyatı harga giá " +
			"цена ціна стоимость τιμή 価格 价格 가격 " +
			// Names of money that give no code.
			"dollar dollars pound pounds rupee rupees inr kroner kronor yen yuan rmb peso pesos reais lira leva din ksh dhs rub грн тг тенге " +
			"рублей рубля рубль ریال تومان ريال جنيه บาท vnđ 円 元 원",
		withWord:    "with mit im bei avec con in",
		planWord:    "plan subscription abo abonnement abbonamento",
		article:     "the an der die das den dem im la le les l il lo i gli el los",
		fromWord:    "from starting starts ab dès partir partire da dal desde vanaf od от fra från",
		rangeWord:   "- to bis à a",
		ceiling:     "up max bis jusqu fino",
		regularWord: "was instead rrp msrp regular regularly normally usually previously originally statt anstatt anstelle uvp vorher bisher regulär regulärer normalpreis listenpreis lieu invece anziché antes",
		afterWord:   "then thereafter afterwards afterward renews danach dann anschliessend anschließend nachher puis ensuite poi successivamente después daarna",
		pastWord:    "after nach après dopo",
		freeWord:    "free gratis kostenlos kostenlose kostenloser kostenfrei gratuit gratuite gratuits gratuites gratuito gratuita gratuiti offert grátis",
		waiver:      "waived geschenkt entfällt entfallen erlassen offert offerte offerts offertes omaggio regalo azzerato",
		noneWord:    "no none without keine kein keinen ohne sans aucun aucune pas nessuna nessuno nessun senza zero",
		onceWord:    "once onetime einmalig einmalige einmaliger einmal einm unique uniques tantum eenmalig",
		discount:    "save saving savings off discount rabatt sparen spare sparst ersparnis rabais remise réduction économisez sconto risparmi risparmia",
		shipping:    "shipping delivery postage versand versandkosten lieferung porto livraison port spedizione",
		scale:       "k m mio mln mrd million millions millionen milioni tsd mila mil lakh lac crore rp rappen c ct cts cent cents centimes centesimi p pence",
		quantity:    "% x × gb mb tb go mbit gbit mbps gbps g kg l ml cl sms stk stück pcs",
		perWord:     "/ per pro par por a al all au im je the every each alle jeden jedes les ogni",
		unitWord:    "/ per pro par por",
		billedWord: "billed paid payable charged invoiced billing payment abgerechnet abrechnung zahlung zahlbar zahlweise bezahlt verrechnet " +
			"facturé facturés facturée facturation paiement payé fatturato fatturati fatturazione pagamento addebito",
		vatWord:    "vat tax taxes gst mwst ust mehrwertsteuer tva iva btw",
		included:   "incl inc include included including includes inclusive inkl inklusive inbegriffen compris comprise comprises inclus incluse incluses inclusa incluso compresa incluido",
		excluded:   "excl ex exclude excludes excluded excluding exclusive plus + exkl exklusive zzgl zuzüglich ohne hors non esclusa escluso più",
		firstWord:  "first initial erste ersten erster erstes premier première premiers premières primo prima primi prime primer primeros eerste",
		duringWord: "for during für während pendant durant pour per durante",
		ordinalEnd: ". st nd rd th e er re ère ème eme ° º",
		orWord:     "or oder ou o oppure",
		termWord: "minimum min term contract commitment mindestens mind mindestdauer vertrag engagement durée minimale minimal contrat " +
			"durata minima minimo vincolo vincoli impegno contratto contrattuale permanenza permanencia looptijd",
		noticeWord: "notice kündigungsfrist frist préavis preavviso opzegtermijn",
		cancelWord: "cancel cancellable cancelable cancellation kündbar kündigen kündigung résiliable résiliez résiliation annulable disdici disdicibile disdetta annulla",
		anytime:    "anytime any jederzeit moment momento quando",
		setupWord: "setup activation installation connection joining enrollment enrolment registration signup onboarding " +
			"aktivierung aufschaltung einrichtung bereitstellung anschlusspreis bereitstellungspreis " +
			"inscription dossier raccordement ouverture adhésion attivazione installazione iscrizione allacciamento",
		feeWord: "fee fees charge frais contributo quota",
	}

	// fixedPhrases are runs of words that count as one.
	fixedPhrases = map[[2]string]string{
		{"one", "time"}: "onetime", {"one", "off"}: "onetime", {"set", "up"}: "setup", {"sign", "up"}: "signup",
		{"una", "tantum"}: "tantum", {"any", "time"}: "anytime", {"tout", "moment"}: "anytime", {"qualsiasi", "momento"}: "anytime",
		{"quando", "vuoi"}: "anytime", {"mise", "en"}: "mise", {"mise", "service"}: "activation", {"notice", "period"}: "notice",
		{"after", "that"}: "then", {"low", "as"}: "from", {"list", "price"}: "regular", {"lock", "in"}: "commitment",
		{"tous", "les"}: "every", {"par", "la"}: "parla", {"parla", "suite"}: "then", {"in", "seguito"}: "then",
	}

	feeEndings = []string{"gebühr", "gebühren", "pauschale", "kosten", "entgelt"}
	setupStems = set("aktivierung aufschalt aufschaltung einrichtung anschluss bereitstellung anmelde aufnahme einschreibe einschreib " +
		"installation bearbeitung start setup einmal")

	timeUnits = table(map[string]string{
		"Y":  "ann year years yr yrs annum jahr jahre jahren jahres an ans année années anno anni año años ano anos jaar",
		"M":  "mon month months mo mos mth mths mt mte mts monat monate monaten monats mois mese mesi mes meses mês maand maanden mnd",
		"W":  "wee week weeks wk woche wochen semaine semaines settimana settimane semana semanas",
		"D":  "day days tag tage tagen jour jours giorno giorni día días dia dias dag",
		"TH": "hur hour hours hr stunde stunden std heure heures ora ore",
		"TM": "min minute minutes minuten minuto minuti",
		"Q":  "qan quarter quartal trimestre",
		"S":  "san halbjahr semester semestre",
	})
	periodAdverbs = table(map[string]string{
		"P1Y": "yearly annual annually jährlich jährliche jährlicher jaehrlich jährl jahrespreis jahresgebühr jahresbeitrag " +
			"annuel annuelle annuellement annuale annualmente annuo annua annui anual jaarlijks",
		"P6M": "semiannual semiannually halbjährlich halbjährliche halbjährlicher semestriel semestrielle semestrale",
		"P3M": "quarterly vierteljährlich vierteljährliche vierteljährlicher quartalsweise trimestriel trimestrielle trimestrale",
		"P1M": "monthly pcm monatlich monatliche monatlicher monatl mtl monatspreis monatsgebühr monatsbeitrag " +
			"mensuel mensuelle mensuellement mensile mensili mensilmente mensual mensal maandelijks",
		"P1W":  "weekly wöchentlich hebdomadaire settimanale semanal",
		"PT1H": "hourly stündlich",
		"P1D":  "daily täglich quotidien giornaliero",
	})
	// numberWords count time units. A point marks an ordinal.
	numberWords = table(map[string]string{
		"1": "one ein eine einen einem eines un une uno una", "2": "two zwei deux due", "3": "three drei trois tre",
		"4": "four vier quatre quattro", "5": "five fünf cinq cinque", "6": "six sechs sei", "9": "nine neun neuf nove",
		"12": "twelve zwölf douze dodici",
		"2.": "second zweiten deuxième seconde secondo", "3.": "third dritten troisième terzo", "4.": "fourth vierten quatrième quarto",
		"7.": "seventh siebten septième settimo",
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
