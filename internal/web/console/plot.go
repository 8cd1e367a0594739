package console

import (
	"math"
	"strconv"
	"time"
)

// plot is an SVG chart. Its coordinates are percentages from the top left, so
// it fills any width while its text keeps its size.
type plot struct {
	Label        string
	YAxis, XAxis []tick
	Lines, Bars  []shape
	Dots         []shape

	low, high float64
}

type tick struct {
	At           float64
	Text, Anchor string
}

// shape is a dot at X and Y, or a line or bar that reaches on by DX and DY.
type shape struct {
	X, Y, DX, DY float64
	Class, Title string
}

// X2 returns where a line ends.
func (s shape) X2() float64 { return rounded(s.X + s.DX) }

// Y2 returns where a line ends.
func (s shape) Y2() float64 { return rounded(s.Y + s.DY) }

// newPlot returns a plot whose y axis covers low to high in round steps of at
// least leastStep.
func newPlot(label string, low, high, leastStep float64, format func(float64) string) *plot {
	step := max((high-low)/4, leastStep)
	magnitude := math.Pow(10, math.Floor(math.Log10(step)))
	for _, factor := range []float64{1, 2, 5, 10} {
		if factor*magnitude >= step {
			step = factor * magnitude
			break
		}
	}
	p := &plot{Label: label, low: math.Floor(low/step) * step}
	steps := max(1, int(math.Ceil((high-p.low)/step)))
	p.high = p.low + float64(steps)*step
	for i := range steps + 1 {
		value := p.low + float64(i)*step
		p.YAxis = append(p.YAxis, tick{At: p.y(value), Text: format(value)})
	}
	return p
}

// y places a value; what is above the axis lies on its top.
func (p *plot) y(value float64) float64 {
	return rounded(100 * (p.high - min(value, p.high)) / (p.high - p.low))
}

// span labels the ends with dates, or with times within one day: both would not fit a phone.
func (p *plot) span(from, to time.Time) {
	layout := time.DateOnly
	if date(from) == date(to) {
		layout = time.TimeOnly
	}
	p.XAxis = []tick{{0, from.UTC().Format(layout), "start"}, {100, to.UTC().Format(layout), "end"}}
}

// steps draws values as a staircase: each lasts from its x to the next, and the
// last to the right edge.
func (p *plot) steps(class string, xs, values []float64) {
	for i := 0; i < len(values); {
		next, end := i+1, 100.0
		for next < len(values) && values[next] == values[i] {
			next++
		}
		if next < len(values) {
			end = xs[next]
			p.Lines = append(p.Lines, shape{X: end, Y: p.y(values[i]), DY: p.y(values[next]) - p.y(values[i]), Class: class})
		}
		p.Lines = append(p.Lines, shape{X: xs[i], Y: p.y(values[i]), DX: end - xs[i], Class: class})
		i = next
	}
}

func rounded(x float64) float64 { return math.Round(x*1000) / 1000 }

func plain(x float64) string { return strconv.FormatFloat(rounded(x), 'f', -1, 64) }

func seconds(x float64) string { return plain(x) + " s" }
