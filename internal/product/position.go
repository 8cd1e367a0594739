package product

import (
	"math"

	"github.com/galateo-crawler/galateo/internal/visible"
)

// This file has the features that come from where an amount stands.

// besideText is how many bytes apart two amounts stand in one display of a price.
const besideText = 60

func (c *candidate) isBeside(other *candidate) bool {
	return c.box == other.box || max(c.Start-other.End, other.Start-c.End) <= besideText && (c.path != other.path || math.Abs(other.value-c.partner) < 0.005)
}

// compare adds what the other amounts say about c.
func compare(c *candidate, all []candidate) {
	var same, alike int
	var replacesOne, isUndercut, isDifference, isFraction bool
	var higher []float64
	for i := range all {
		switch other := &all[i]; {
		case other == c:
		case other.value == c.value:
			if other.path != c.path {
				same++
			}
		case other.path == c.path && other.box != c.box && math.Abs(other.value-c.partner) > 0.005:
			alike++
		case !c.isBeside(other):
		case other.value > c.value:
			replacesOne = replacesOne || other.isFormer() && other.value < 5*c.value
			isFraction = isFraction || other.value >= 4*c.value && other.isPlain()
			higher = append(higher, other.value)
		default:
			isUndercut = isUndercut || other.isPlain() && 3*other.value > c.value && other.marks&visible.Hidden == 0
		}
	}
	for i := 1; i < len(higher); i++ {
		isDifference = isDifference || math.Abs(math.Abs(higher[i]-higher[i-1])-c.value) < 0.005
	}
	c.add(copies, logOf(min(same, 4)))
	c.add(siblings, logOf(min(alike, 8)))
	c.flag(replaces, replacesOne)
	c.flag(undercut, isUndercut)
	c.flag(difference, isDifference)
	c.flag(fraction, isFraction)
}

// locate adds where each amount stands from the title and from the button that buys.
func (l *layout) locate(all []candidate) {
	title, button := &l.Nodes[l.title], l.mainButton()
	first := 0
	for first < len(all) && all[first].Start < title.Start {
		first++
	}
	for _, step := range []int{1, -1} {
		passed, last := 0, 0.0
		for i := first + min(step, 0); 0 <= i && i < len(all); i += step {
			c := &all[i]
			if c.isPlain() && c.value != last {
				if last != 0 {
					passed++
				}
				last = c.value
			}
			c.flag(beforeTitle, step < 0)
			c.flag(firstPrice, step > 0 && passed == 0 && c.isPlain())
			c.add(titleAmounts, logOf(passed))
		}
	}
	titles := l.titleCopies()
	for i := range all {
		c := &all[i]
		text, box, far := 2000, len(l.Text), 2000
		if l.title > 0 {
			text = len(l.Text)
		}
		for _, n := range titles {
			common := &l.Nodes[l.Common(c.Node, n)]
			text, box = min(text, max(c.Start-l.Nodes[n].End, l.Nodes[n].Start-c.End)), min(box, common.End-common.Start)
		}
		if button > 0 {
			far = max(c.Start-l.Nodes[button].End, l.Nodes[button].Start-c.End)
			c.flag(buttonBox, l.title > 0 && l.Contains(l.Common(l.title, button), c.Node))
		}
		c.add(titleText, logOf(text/40))
		c.add(titleBox, logOf(box/200))
		c.add(buttonText, logOf(min(far, 2000)/40))
	}
}

// mainButton returns the first button after the title, or else the last before it.
func (l *layout) mainButton() (main int) {
	for _, button := range l.buttons {
		if l.around(button, l.title)&(related|frame) != 0 {
			continue
		}
		if main = button; button > l.title {
			break
		}
	}
	return main
}
