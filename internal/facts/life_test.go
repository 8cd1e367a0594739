package facts

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/reason"
)

func TestOnlyTheSitesOrTheOperatorsWordRemoves(t *testing.T) {
	for fate, reasons := range map[Fate][]reason.Reason{
		Erase: {reason.OptedOut, reason.Forgotten},
		Hide:  {reason.Gone, reason.NoIndex, reason.NoAI, reason.TDMReserved, reason.UsageReserved, reason.Disallowed, reason.HasInterface},
		Keep: {reason.ServerError, reason.Timeout, reason.Refused, reason.Challenge, reason.Throttled, reason.Unreadable, reason.TooLarge,
			reason.NotHTML, reason.BadRedirect, reason.RobotsUnreachable, reason.Cooldown, reason.Excluded, reason.OverBudget},
	} {
		for _, why := range reasons {
			b := newBook()
			b.read("/", "M=20")
			b.apply(b.visit("/").Unread(why, ""))
			want := map[Fate][]string{Keep: {"M 20.00 verified"}, Hide: {"M lost"}}[fate]
			if why == reason.HasInterface {
				want = nil // the operator's own doing
			}
			require.Equal(t, want, b.lines("/"), why)
			require.Equal(t, fate == Erase, len(b.offers) == 0, why)
			require.Equal(t, fate == Keep, b.pages[keyOf("/")].Problem.Kind == Failed, "%s is reported", why)
		}
	}
}

func TestAMoveWithdrawsOnceItArrives(t *testing.T) {
	for end, want := range map[reason.Reason]string{
		"": "M 20.00 verified", reason.BadRedirect: "M 20.00 verified", reason.ServerError: "M 20.00 verified", reason.Excluded: "M 20.00 verified",
		reason.NoData: "M lost", reason.Gone: "M lost", reason.Disallowed: "M lost",
	} {
		b := newBook()
		b.read("/", "M=20")
		b.apply(b.visit("/").Redirected(Redirect{Permanent: true, End: keyOf("/new"), Outcome: end}))
		require.Equal(t, []string{want}, b.lines("/"), end)
	}
}

func TestAnOfferInAVanishedOnesPlaceIsJudgedAgainstIt(t *testing.T) {
	for name, test := range map[string]struct {
		days [][]string
		want []string
	}{
		"a word more":       {[][]string{{"Mobile M=24.90", "S=9"}, {"Mobile M Aktion=2.49", "S=9"}}, []string{"Mobile M Aktion 2.49 held price_jump", "S 9.00 verified"}},
		"a new name":        {[][]string{{"M=24.90", "S=9"}, {"Flat=2.49", "S=9"}}, []string{"Flat 2.49 held price_jump", "S 9.00 verified"}},
		"only a new name":   {[][]string{{"M=25", "S=9"}, {"Flat=26", "Mini=9"}}, []string{"Flat 26.00 verified", "Mini 9.00 verified"}},
		"another's price":   {[][]string{{"M=25", "S=9"}, {"Flat=9.50", "Mini=9"}}, []string{"Flat 9.50 held price_jump", "Mini 9.00 verified"}},
		"a day later":       {[][]string{{"M=25", "S=9"}, {"S=9"}, {"Flat=2", "S=9"}}, []string{"Flat 2.00 held price_jump", "S 9.00 verified"}},
		"changed once more": {[][]string{{"M=25"}, {"Flat=2"}, {"Flat=2.10"}}, []string{"Flat 2.10 held price_jump"}},
		"renamed once more": {[][]string{{"M=25"}, {"Flat=2"}, {"Top=2"}}, []string{"Top 2.00 held price_jump"}},
		"no place is free":  {[][]string{{"M=25"}, {"M=25", "Data=2"}}, []string{"M 25.00 verified", "Data 2.00 verified"}},
		"it is taken once":  {[][]string{{"M=25"}, {"Flat=25"}, {"Flat=25", "Data=2"}}, []string{"Flat 25.00 verified", "Data 2.00 verified"}},
		"other products":    {[][]string{{"Hat=25=1", "Cap=9=2"}, {"Sock=2=3", "Cap=9=2"}}, []string{"Sock 2.00 verified", "Cap 9.00 verified"}},
		"only a new code":   {[][]string{{"Hat=25=1", "Cap=9=2"}, {"Hat=2=3", "Cap=9=2"}}, []string{"Hat 2.00 held price_jump", "Cap 9.00 verified"}},
		"half go":           {[][]string{{"M=25", "S=9"}, {"S=9"}}, []string{"S 9.00 verified"}},
		"most go":           {[][]string{{"L=50", "M=25", "S=9"}, {"S=9"}}, []string{"L lost", "M lost", "S 9.00 verified"}},
		"and come back":     {[][]string{{"L=50", "M=25", "S=9"}, {"S=9"}, {"L=50", "M=2", "S=9"}}, []string{"L 50.00 verified", "M 2.00 held price_jump", "S 9.00 verified"}},
	} {
		b := newBook()
		for _, plans := range test.days {
			b.now = b.now.Add(day)
			b.read("/", plans...)
		}
		require.ElementsMatch(t, test.want, b.lines("/"), name)
	}
}

func TestAForbiddenPageKeepsItsIDsFromANamesake(t *testing.T) {
	b := newBook()
	b.read("/mobile", "Basic=20")
	before := b.current()
	b.apply(b.visit("/mobile").Skipped(reason.Disallowed))
	b.read("/tv", "Basic=5")
	b.apply(b.visit("/tv").Skipped(reason.OptedOut))
	b.read("/mobile", "Basic=20")
	require.Equal(t, before, b.current())
}

func BenchmarkRenameEveryOffer(b *testing.B) {
	for _, size := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				book := newBook()
				for _, word := range []string{"Plan", "Offer"} {
					var plans []string
					for i := range size {
						plans = append(plans, fmt.Sprintf("%s %s%d=%d", word, word, i, 10+i))
					}
					book.read("/", plans...)
				}
			}
		})
	}
}
