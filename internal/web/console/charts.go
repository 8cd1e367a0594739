package console

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/galateo-crawler/galateo/internal/excerpt"
	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/store"
)

// plotGaps draws one dot a request, in order. The axis is scaled to the pace,
// so that the hours between crawls do not flatten the rest.
func plotGaps(gaps []gap, crawlDelay time.Duration) *plot {
	var xs, lengths, paces []float64
	width := 100 / float64(len(gaps))
	for i, g := range gaps {
		xs, lengths, paces = append(xs, rounded(float64(i)*width)), append(lengths, g.length.Seconds()), append(paces, g.pace.Seconds())
	}
	median := slices.Sorted(slices.Values(lengths))[(len(lengths)-1)/2]
	floor := max(slices.Max(paces), crawlDelay.Seconds())
	p := newPlot("The gap before each request, against the pace", 0, 2*max(floor, min(median, 5*floor+1)), 0.001, seconds)
	p.span(gaps[0].next.At, gaps[len(gaps)-1].next.At)
	p.steps("pace", xs, paces)
	if crawlDelay > 0 {
		p.steps("delay", []float64{0}, []float64{crawlDelay.Seconds()})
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

var barUnits = []struct {
	length time.Duration
	name   string
}{
	{time.Second, "second"}, {10 * time.Second, "10 seconds"}, {time.Minute, "minute"}, {10 * time.Minute, "10 minutes"},
	{time.Hour, "hour"}, {6 * time.Hour, "6 hours"}, {24 * time.Hour, "day"}, {7 * 24 * time.Hour, "week"},
}

// plotTraffic counts requests, oldest first, in bars of a round length of time.
func plotTraffic(requests []store.LogEntry) *plot {
	if len(requests) == 0 {
		return nil
	}
	const fewestBars, mostBars = 12, 72
	first, last := requests[0].At, requests[len(requests)-1].At
	unit := barUnits[0]
	for _, unit = range barUnits {
		if last.Sub(first)/unit.length < mostBars {
			break
		}
	}
	first = first.Truncate(unit.length)
	counts := make([]int, max(fewestBars, last.Sub(first)/unit.length+1))
	for _, request := range requests {
		counts[request.At.Sub(first)/unit.length]++
	}
	p := newPlot("Requests per "+unit.name, 0, float64(slices.Max(counts)), 1, plain)
	p.span(first, first.Add(time.Duration(len(counts))*unit.length))
	width := 100 / float64(len(counts))
	for i, n := range counts {
		if top := p.y(float64(n)); n > 0 {
			p.Bars = append(p.Bars, shape{X: rounded((float64(i) + 0.1) * width), Y: top, DX: rounded(0.8 * width), DY: rounded(100 - top),
				Title: count(n, "request") + " from " + when(first.Add(time.Duration(i)*unit.length))})
		}
	}
	return p
}

// plotPrices draws the verified price over time, with a dot for every reading.
// Readings in another currency or period than the latest are not comparable,
// and are left to the table.
func plotPrices(history []facts.Step, now time.Time) *plot {
	var readings []facts.Step
	var amounts []float64
	for _, reading := range slices.Backward(history) {
		amount, err := strconv.ParseFloat(reading.Price, 64)
		if err == nil && (readings == nil || reading.Currency == readings[0].Currency && reading.Period == readings[0].Period) {
			readings, amounts = append(readings, reading), append(amounts, amount)
		}
	}
	if readings == nil {
		return nil
	}
	slices.Reverse(readings)
	slices.Reverse(amounts)
	p := newPlot("The price over time", 0, 1.1*slices.Max(amounts), 0.01, plain)
	first := readings[0].At
	span := max(now.Sub(first), readings[len(readings)-1].At.Sub(first), time.Second)
	p.span(first, first.Add(span))
	var xs, verified []float64
	for i, reading := range readings {
		x := rounded(100 * float64(reading.At.Sub(first)) / float64(span))
		p.Dots = append(p.Dots, shape{X: x, Y: p.y(amounts[i]), Class: string(reading.Status),
			Title: fmt.Sprintf("%s: %s, %s", when(reading.At), price(reading.Offer), reading.Status)})
		if reading.Status == facts.Verified {
			xs, verified = append(xs, x), append(verified, amounts[i])
		}
	}
	p.steps("price", xs, verified)
	return p
}
