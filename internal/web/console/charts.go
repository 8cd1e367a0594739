package console

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/galateo-crawler/galateo/internal/app"
	"github.com/galateo-crawler/galateo/internal/excerpt"
	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/store"
)

// gap is the time from the end of a response to the next request.
type gap struct {
	next   store.LogEntry
	length time.Duration
}

// gapsBetween takes requests oldest first.
func gapsBetween(requests []store.LogEntry) (gaps []gap) {
	for i := 1; i < len(requests); i++ {
		if ended := requests[i-1].EndedAt; !ended.IsZero() {
			gaps = append(gaps, gap{next: requests[i], length: max(requests[i].At.Sub(ended), 0)})
		}
	}
	return gaps
}

// plotGaps draws one dot a request, in order. The axis is scaled to the pace,
// so that the hours between crawls do not flatten the rest.
func plotGaps(gaps []gap) *plot {
	if len(gaps) == 0 {
		return nil
	}
	var xs, lengths, pacedXs, paces, delays []float64
	width := 100 / float64(len(gaps))
	for i, g := range gaps {
		xs, lengths = append(xs, rounded(float64(i)*width)), append(lengths, g.length.Seconds())
		if pace := g.next.Pace; pace != nil {
			pacedXs, paces, delays = append(pacedXs, xs[i]), append(paces, pace.Std().Seconds()), append(delays, g.next.CrawlDelay.Std().Seconds())
		}
	}
	median := slices.Sorted(slices.Values(lengths))[(len(lengths)-1)/2]
	floor := slices.Max(slices.Concat(paces, delays, []float64{0}))
	if len(paces) == 0 {
		floor = median
	}
	p := newPlot("The gap before each request, against the pace", 0, 2*max(floor, min(median, 5*floor+1)), 0.001, seconds)
	p.span(gaps[0].next.At, gaps[len(gaps)-1].next.At)
	p.steps("pace", pacedXs, paces)
	if slices.ContainsFunc(delays, func(delay float64) bool { return delay > 0 }) {
		p.steps("delay", pacedXs, delays)
	}
	for i, g := range gaps {
		dot := shape{X: rounded(xs[i] + width/2), Y: p.y(lengths[i]), Class: tone(g.next),
			Title: fmt.Sprintf("%s, after %s: %s (%s)", when(g.next.At), g.length, excerpt.Of(g.next.URL, 120), g.next.Reason.Explain())}
		if lengths[i] > p.high {
			dot.Class += " beyond"
		}
		p.Dots = append(p.Dots, dot)
	}
	return p
}

// plotHours draws a day's requests, a bar an hour.
func plotHours(counts [24]int) *plot {
	most := slices.Max(counts[:])
	if most == 0 {
		return nil
	}
	p := newPlot("Requests per hour", 0, float64(most), 1, plain)
	p.XAxis = []tick{{0, "00:00", "start"}, {25, "06:00", "middle"}, {50, "12:00", "middle"}, {75, "18:00", "middle"}, {100, "24:00", "end"}}
	const width = 100.0 / 24
	for hour, n := range counts {
		if top := p.y(float64(n)); n > 0 {
			p.Bars = append(p.Bars, shape{X: rounded((float64(hour) + 0.1) * width), Y: top, DX: rounded(0.8 * width), DY: rounded(100 - top),
				Title: fmt.Sprintf("%s from %02d:00", count(n, "request"), hour)})
		}
	}
	return p
}

// plotPrices draws the verified price over time, with a dot for every reading.
// Readings in another currency, period or unit than the last verified one are not
// comparable, and are left to the table.
func plotPrices(history []facts.Step, now time.Time) *plot {
	var measure facts.Step
	for _, step := range history {
		if step.Price != "" && (step.Status == facts.Verified || measure.Status != facts.Verified) {
			measure = step
		}
	}
	var readings []facts.Step
	var amounts []float64
	for _, reading := range history {
		amount, err := strconv.ParseFloat(reading.Price, 64)
		if err == nil && reading.Currency == measure.Currency && reading.Period == measure.Period && reading.Unit == measure.Unit {
			readings, amounts = append(readings, reading), append(amounts, amount)
		}
	}
	if readings == nil {
		return nil
	}
	p := newPlot("Price history in "+cmp.Or(measure.Currency, "no currency")+app.Per(measure.Offer), 0, 1.1*slices.Max(amounts), 0.01, plain)
	first := readings[0].At
	span := max(now.Sub(first), readings[len(readings)-1].At.Sub(first), time.Second)
	p.span(first, first.Add(span))
	var xs, verified []float64
	for i, reading := range readings {
		x := rounded(100 * float64(reading.At.Sub(first)) / float64(span))
		p.Dots = append(p.Dots, shape{X: x, Y: p.y(amounts[i]), Class: string(reading.Status),
			Title: fmt.Sprintf("%s: %s, %s", when(reading.At), app.Price(reading.Offer), reading.Status)})
		if reading.Status == facts.Verified {
			xs, verified = append(xs, x), append(verified, amounts[i])
		}
	}
	p.steps("price", xs, verified)
	return p
}
