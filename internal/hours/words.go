package hours

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// kind is what a token means, in whichever language.
type kind int

const (
	unknownWord kind = iota
	end
	number      // 9
	clockTime   // 9:30, 9.30, 9h30
	numericDate // 24.12., 24.12.2027, 2027-12-24
	weekday     // a set of them, in value
	month
	publicHoliday
	from
	to
	and
	colon
	dot
	except
	closed
	allDay
	oClock
	meridiem  // value is 0 or 12
	namedTime // noon, midnight
	filler
)

type token struct {
	kind  kind
	text  string
	value int
}

// dialect settles the abbreviations that languages share: Di and Do are Tuesday
// and Thursday in German, and Sunday in French and Italian.
type dialect int

const (
	undecided dialect = iota
	germanic
	romance
)

type meaning struct {
	token
	dialect dialect
}

// vocabulary has each word in lower case and without accents. A row's columns
// are the words that tell nothing, the German and English, and the French and Italian.
var vocabulary = sync.OnceValue(func() map[string]meaning {
	words := map[string]meaning{}
	add := func(k kind, value int, row string) {
		for column, list := range strings.Split(row, "|") {
			for word := range strings.FieldsSeq(list) {
				words[word] = meaning{token{k, word, value}, dialect(column)}
			}
		}
	}
	for day, row := range []string{
		"| su sun sunday sundays so son sonn sonntag sonntags | dim dimanche dimanches dom domenica domeniche",
		"| mo mon monday mondays montag montags | lu lun lundi lundis lunedi",
		"di | tu tue tues tuesday tuesdays die dienstag dienstags | ma mardi mardis martedi",
		"| we wed wednesday wednesdays mi mittwoch mittwochs | me mer mercredi mercredis mercoledi",
		"do | th thu thur thurs thursday thursdays don donnerstag donnerstags | je jeu jeudi jeudis gi gio giovedi",
		"| fr fri friday fridays fre freitag freitags | ve ven vendredi vendredis venerdi",
		"sa sam | sat saturday saturdays samstag samstags sonnabend | samedi samedis sab sabato",
	} {
		add(weekday, 1<<day, row)
	}
	add(weekday, int(everyDay), "daily everyday | taglich tgl taeglich | tlj")
	add(weekday, 0b0111110, "| weekdays wochentags") // werktags and feriali may include Saturday
	add(weekday, 0b1000001, "weekend weekends | wochenende wochenenden")
	for i, row := range []string{
		"jan | january januar janner | janv janvier gen gennaio", "feb | february februar | fev fevr fevrier febbraio",
		"mar | march marz maerz mrz | mars marzo", "apr | april | avr avril aprile", "mai | may | mag maggio",
		"jun | june juni | juin giu giugno", "jul | july juli | juil juillet lug luglio", "aug | august | aout ago agosto",
		"sep sept | september | septembre set settembre", "oct | october okt oktober | octobre ott ottobre",
		"nov | november | novembre", "dec | december dez dezember | decembre dic dicembre",
	} {
		add(month, i+1, row)
	}
	add(publicHoliday, 0, "ph | holidays feiertag feiertage feiertagen feiertags | ferie feries festivi")
	add(from, 0, "| from von vom | de du da dal dalla dalle dall")
	add(to, 0, "- a | to till until through thru bis | au al alla alle all")
	add(and, 0, ", & + / | and und sowie u | et e")
	add(colon, 0, ":")
	add(dot, 0, ".")
	add(except, 0, "| except ausser | sauf tranne eccetto escluso")
	add(closed, 0, "off | closed geschlossen ruhetag ruhetage | ferme fermee fermeture chiuso chiusa chiusura")
	add(allDay, 0, "allday | ganztags ganztagig")
	add(oClock, 0, "h | uhr hrs | heures")
	add(meridiem, 0, "am")
	add(meridiem, 12, "pm")
	add(namedTime, 12*60, "| noon midday | midi mezzogiorno")
	add(namedTime, 0, "| midnight mitternacht | minuit mezzanotte")
	add(filler, 0, "| open opening hours on the every st nd rd geoffnet offen offnungszeiten jeweils jeden an den zum durchgehend "+
		"| ouvert ouverte horaires le les la er jours aperto aperta orari orario ore il i giorni continuato")
	return words
})

// phrases turns what takes several words, or looks like a time, into one word.
var phrases = strings.NewReplacer(
	"24/7", " daily allday ", "24h/24", " allday ", "24 ore su 24", " allday ", "24 hours", " allday ", "24 stunden", " allday ",
	"rund um die uhr", " allday ", "all day", " allday ", "7j/7", " tlj ", "7/7", " daily ", "7 days a week", " daily ",
	"every day", " daily ", "jeden tag", " taglich ", "tous les jours", " tlj ", "tutti i giorni", " tlj ", "ogni giorno", " tlj ",
	"week-end", "weekend", "fine settimana", "weekend", "public holidays", "ph", "bank holidays", "ph", "sonn- ", "sonntag ",
	"a.m.", "am", "p.m.", "pm", "jusqu'au", "au", "jusqu'a", "a", "dall'", "dall ", "all'", "all ", "ß", "ss", "|", ",", "°", "",
)

var tokenPattern = regexp.MustCompile(`(\d{4}-\d\d-\d\d|\d\d?\.(?:0?[1-9]|1[0-2])\.(?:\d{4})?|\d\d?/\d\d?/\d{4})` +
	`|(\d\d?(?::\d\d(?::\d\d)?|\.\d\d|,(?:00|30|45)| h (?:00|30|45)\b|h\d\d))|(\d+)(?:th\b)?|\pL+|\S`)

func fold(text string) string {
	return phrases.Replace(strings.Map(func(r rune) rune {
		switch {
		case unicode.In(r, unicode.Mn, unicode.Cf):
			return -1
		case unicode.Is(unicode.Pd, r) || r == '−':
			return '-'
		case r == '’':
			return '\''
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(text)))
}

// dialectOf goes by the words of all of an item's texts, and else by its page's language.
func dialectOf(texts []string, language string) dialect {
	votes, has := map[dialect]int{}, map[string]bool{}
	for _, text := range texts {
		for word := range strings.FieldsFuncSeq(fold(text), func(r rune) bool { return !unicode.IsLetter(r) }) {
			votes[vocabulary()[word].dialect]++
			has[word] = has[word] || word == "di" || word == "do"
		}
	}
	language, _, _ = strings.Cut(language, "-")
	switch lead := votes[germanic] - votes[romance]; {
	case lead > 0 || lead == 0 && (language == "de" || has["di"] && has["do"]):
		return germanic
	case lead < 0 || language == "fr" || language == "it":
		return romance
	}
	return undecided
}

func tokenize(text string, d dialect) (tokens []token) {
	for _, match := range tokenPattern.FindAllStringSubmatch(fold(text), -1) {
		t := vocabulary()[match[0]].token
		t.text = match[0]
		afterNumber := len(tokens) > 0 && tokens[len(tokens)-1].kind == number
		switch {
		case match[1] != "":
			t.kind = numericDate
		case match[2] != "":
			t.kind = clockTime
		case match[3] != "" && len(match[3]) <= 4:
			t.kind = number
			t.value, _ = strconv.Atoi(match[3])
		case t.kind == filler, t.kind == dot && !afterNumber:
			continue
		case t.text == "di" || t.text == "do":
			switch d {
			case romance:
				t.value = 1 << time.Sunday
			case undecided:
				t.kind = unknownWord
			}
		}
		tokens = append(tokens, t)
	}
	return tokens
}
