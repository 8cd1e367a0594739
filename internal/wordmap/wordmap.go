// Package wordmap looks words up in fixed lists. Most words of a page are in no
// list, and those it turns away without hashing them.
package wordmap

import (
	"strings"
	"unicode/utf8"
)

const outlines = 1 << 12

// Map leads from words to values. It is safe for concurrent use.
type Map[V any] struct {
	values map[string]V
	// taken has a bit for the outline of each word.
	taken [outlines / 64]uint64
}

// New returns a Map of values, which must not be changed afterwards.
func New[V any](values map[string]V) *Map[V] {
	m := &Map[V]{values: values}
	for word := range values {
		o := outline(word)
		m.taken[o/64] |= 1 << (o % 64)
	}
	return m
}

// Set returns a Map that is true for the words of a list, which spaces separate.
func Set(list string) *Map[bool] {
	members := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		members[word] = true
	}
	return New(members)
}

// Flags returns a Map from each word to the flags of all lists that have it.
func Flags[F ~uint8 | ~uint16 | ~uint32 | ~uint64](lists map[F]string) *Map[F] {
	flags := map[string]F{}
	for flag, list := range lists {
		for word := range strings.FieldsSeq(list) {
			flags[word] |= flag
		}
	}
	return New(flags)
}

// outline mixes a word's length with three of its bytes.
func outline(word string) uint {
	if word == "" {
		return 0
	}
	n := uint(len(word))
	return (n*1021 + uint(word[0])*211 + uint(word[n/2])*29 + uint(word[n-1])) % outlines
}

// Find returns a word's value, and whether it has one.
func (m *Map[V]) Find(word string) (value V, ok bool) {
	if o := outline(word); m.taken[o/64]&(1<<(o%64)) != 0 {
		value, ok = m.values[word]
	}
	return value, ok
}

// Get returns a word's value, or the zero value.
func (m *Map[V]) Get(word string) V {
	value, _ := m.Find(word)
	return value
}

// FindLower is Find for the word in lower case.
func (m *Map[V]) FindLower(word string) (V, bool) {
	var lower [32]byte
	for i := range len(word) {
		c := word[i]
		if c >= utf8.RuneSelf || i == len(lower) {
			return m.Find(strings.ToLower(word))
		}
		if 'A' <= c && c <= 'Z' {
			c |= 0x20
		}
		lower[i] = c
	}
	return m.Find(string(lower[:len(word)]))
}

// GetLower is Get for the word in lower case.
func (m *Map[V]) GetLower(word string) V {
	value, _ := m.FindLower(word)
	return value
}
