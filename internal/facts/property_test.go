package facts

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/reason"
)

// plan is what a site sells. It stays the same plan under any name.
type plan struct {
	name  string
	price float64
	// published is the price that was last verified for it, or 0.
	published float64
}

// world is a site that misbehaves at random, and a person who decides at random.
type world struct {
	*testing.T
	*book
	random *rand.Rand
	path   string
	plans  []*plan
	names  int
	// lastRead is when the page was last read whole.
	lastRead time.Time
	log      []string
}

func TestRandomSitesAndDecisions(t *testing.T) {
	jumps := 0
	for seed := range uint64(200) {
		w := &world{T: t, book: newBook(), random: rand.New(rand.NewPCG(seed, 10)), path: "/0", log: []string{fmt.Sprint("seed ", seed)}}
		w.plans = []*plan{{name: w.newName(), price: 10}, {name: w.newName(), price: 40}}
		// Less time passes than a withdrawn offer is remembered for.
		for range 50 {
			w.now = w.now.Add(12 * time.Hour)
			[]func(){w.change, w.change, w.change, w.fail, w.forbid, w.decide, w.move}[w.random.IntN(7)]()
			require.Equal(t, w.current(), w.replayed, "replaying the feed gives the current data: %q", w.log)
			jumps += w.checkPrices()
		}
		w.apply(w.visit(w.path).Skipped(reason.OptedOut))
		require.Empty(t, onPage(w.offers, keyOf(w.path)))
		require.Empty(t, w.current(), "%q", w.log)
	}
	require.Greater(t, jumps, 100, "too few jumps were approved to tell")
}

func (w *world) newName() string {
	w.names++
	return "Plan" + strconv.Itoa(w.names)
}

func (w *world) change() {
	i := w.random.IntN(len(w.plans))
	p := w.plans[i]
	switch w.random.IntN(6) {
	case 0:
		p.name = w.newName()
	case 1:
		p.name += " " + w.newName()
	case 2:
		w.plans = append(w.plans, &plan{name: w.newName(), price: float64(1 + w.random.IntN(80))})
	case 3:
		if len(w.plans) > 1 {
			w.plans = slices.Delete(w.plans, i, i+1)
		}
	}
	p.price = max(1, math.Round(p.price*[]float64{1, 1, 1.1, 0.9, 0.1, 3}[w.random.IntN(6)]))
	w.show()
}

func (w *world) show() {
	var plans []string
	for _, p := range w.plans {
		plans = append(plans, fmt.Sprintf("%s=%.2f", p.name, p.price))
	}
	w.log, w.lastRead = append(w.log, fmt.Sprint(w.path, plans)), w.now
	w.read(w.path, plans...)
}

func pick(random *rand.Rand, reasons ...reason.Reason) reason.Reason {
	return reasons[random.IntN(len(reasons))]
}

func (w *world) fail() {
	before, why := w.current(), pick(w.random, reason.ServerError, reason.Unreadable, reason.Challenge, reason.NoData, reason.Redirected)
	w.log = append(w.log, string(why))
	switch {
	case why == reason.Redirected:
		w.apply(w.visit(w.path).Redirected(Redirect{Permanent: true, End: keyOf("/loop")}))
		w.apply(w.visit("/loop").Unread(reason.BadRedirect, ""))
	case why != reason.NoData:
		w.apply(w.visit(w.path).Unread(why, ""))
	case w.now.Sub(w.lastRead) <= 7*day && !slices.ContainsFunc(onPage(w.offers, keyOf(w.path)), func(o Offer) bool { return o.Missing }):
		w.read(w.path)
	default:
		return // it has lasted too long to count as passing
	}
	require.Equal(w, before, w.current(), "no passing failure removes a fact: %q", w.log)
	require.Equal(w, w.pages[keyOf(w.path)].HasData, w.pages[keyOf(w.path)].Problem.Kind != "", "what is kept is reported: %q", w.log)
}

func (w *world) forbid() {
	v, why := w.visit(w.path), pick(w.random, reason.NoIndex, reason.TDMReserved, reason.Disallowed, reason.Gone)
	w.log = append(w.log, string(why))
	switch why {
	case reason.Disallowed:
		w.apply(v.Skipped(why))
	case reason.Gone:
		w.apply(v.Unread(why, ""))
	default:
		w.apply(v.Forbidden(v.NewPage(why), ""))
	}
	require.Empty(w, w.current(), "nothing withdrawn shows: %q", w.log)
}

func (w *world) move() {
	to := "/" + w.newName()
	w.apply(w.visit(w.path).Redirected(Redirect{Permanent: true, End: keyOf(to)}))
	w.path = to
	w.change()
}

func (w *world) decide() {
	for _, o := range onPage(w.offers, keyOf(w.path)) {
		if views := o.Views(w.now, 7*day); o.Held != "" && !o.Hidden() {
			review := Review{By: "staff", Approve: w.random.IntN(3) > 0, Reading: views[len(views)-1].Reading}
			if ruling, err := review.Decide(Case{Offer: o, History: w.history[o.ID], Now: w.now, MaxAge: 7 * day}); err == nil {
				w.log = append(w.log, fmt.Sprint(Describe(ruling.Subject), " approved: ", review.Approve))
				w.edit(ruling.Edit)
			}
		}
	}
}

// checkPrices requires a person behind each jump in a plan's published price, and counts those.
func (w *world) checkPrices() (jumps int) {
	for _, o := range onPage(w.offers, keyOf(w.path)) {
		shown := decode(o.Shown)
		i := slices.IndexFunc(w.plans, func(p *plan) bool { return shown != nil && p.name == shown.Name })
		if i < 0 || o.Hidden() {
			continue
		}
		p := w.plans[i]
		price, err := strconv.ParseFloat(shown.Price, 64)
		require.NoError(w, err)
		if p.published > 0 && math.Abs(price-p.published) > 0.2*p.published+1e-9 {
			require.NotEqual(w, Automatic, o.VerifiedBy, "%s went from %.2f to %.2f without a person: %q", p.name, p.published, price, w.log)
			jumps++
		}
		p.published = price
	}
	return jumps
}
