package product

import (
	"math"
	"strconv"
	"strings"

	"github.com/galateo-crawler/galateo/internal/visible"
)

// pairUp finds the two amounts by which a page shows a sale where a style sheet
// alone strikes the higher: they follow each other, and no third one does.
func (l *layout) pairUp(all []candidate) {
	const gap, deepest = 16, 5
	follows := func(i int) bool {
		return i > 0 && i < len(all) && all[i].Start-all[i-1].End <= gap && all[i].marks&visible.Hidden == all[i-1].marks&visible.Hidden && all[i].mayBePaired() && all[i-1].mayBePaired()
	}
	for start := 0; start < len(all); {
		low, high, end := all[start].value, all[start].value, start+1
		for ; follows(end); end++ {
			low, high = min(low, all[end].value), max(high, all[end].value)
		}
		run := all[start:end]
		start = end
		isPair := low < high && high < deepest*low && !l.isRange(run)
		for i := range run {
			isPair = isPair && (run[i].value == low || run[i].value == high)
		}
		for i := 0; isPair && i < len(run); i++ {
			run[i].partner, run[i].percentFits = low+high-run[i].value, l.showsPercent(run, 100*(1-low/high))
		}
	}
}

func (c *candidate) mayBePaired() bool {
	return c.before&sideCost == 0 && (c.own|c.before|c.after)&(perUnit|instalment|untaxed) == 0
}

func (l *layout) isRange(run []candidate) bool {
	between := strings.TrimSpace(l.Text[min(run[0].End, run[1].Start):run[1].Start])
	return between == "-" || between == "–" || between == "to" || between == "bis" || between == "à" || between == "/" || between == "|"
}

// showsPercent reports whether a percentage stands beside some amounts.
func (l *layout) showsPercent(run []candidate, percent float64) bool {
	const reach = 24
	text := l.Text[max(0, run[0].Start-reach):min(len(l.Text), run[len(run)-1].End+reach)]
	for _, whole := range []float64{math.Floor(percent), math.Ceil(percent)} {
		if digits := strconv.Itoa(int(whole)); strings.Contains(text, digits+"%") || strings.Contains(text, digits+" %") {
			return true
		}
	}
	return false
}
