package robots

import (
	"math/bits"
	"strings"
)

// pathIndex matches many patterns against one ASCII path, at 64 positions a
// step. A whole file costs at most its bytes × the path's bytes / 64 steps,
// whatever a site puts in either.
type pathIndex struct {
	text string
	// Bit i of places[c] is set if text[i] is c. Built on first use.
	places *[128][]uint64
}

// fits matches a pattern that has a star, and whose first piece starts the path.
func (path *pathIndex) fits(p *pattern) bool {
	at, middle := len(p.pieces[0]), p.pieces[1:]
	tail := ""
	if p.toEnd {
		middle, tail = middle[:len(middle)-1], middle[len(middle)-1]
	}
	if !strings.HasSuffix(path.text, tail) {
		return false
	}
	// The earliest place for each piece leaves the most room for the rest.
	for _, piece := range middle {
		if at = path.find(piece, at); at < 0 {
			return false
		}
		at += len(piece)
	}
	return at <= len(path.text)-len(tail)
}

// find returns the first position of piece at or after from, or -1.
func (path *pathIndex) find(piece string, from int) int {
	if path.places == nil {
		path.build()
	}
	for word := from / 64; max(from, word*64)+len(piece) <= len(path.text); word++ {
		starts := ^uint64(0) << max(0, from-word*64)
		for i := uint(0); i < uint(len(piece)) && starts != 0; i++ {
			places, shift := path.places[piece[i]][uint(word)+i/64:], i%64
			starts &= places[0]>>shift | places[1]<<1<<(63-shift)
		}
		if starts != 0 {
			return word*64 + bits.TrailingZeros64(starts)
		}
	}
	return -1
}

func (path *pathIndex) build() {
	path.places = new([128][]uint64)
	words := len(path.text)/64 + 2
	all := make([]uint64, len(path.places)*words)
	for c := range path.places {
		path.places[c] = all[c*words : (c+1)*words]
	}
	for i := range len(path.text) {
		path.places[path.text[i]][i/64] |= 1 << (i % 64)
	}
}
