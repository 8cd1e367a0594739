package offer

import "github.com/galateo-crawler/galateo/internal/extract"

// Read returns the offers in the records of one page or file, ordered by Key.
func Read(records []extract.Record, origin Origin) []Offer { return nil }

// Trim keeps only offers and what names them.
func Trim(records []extract.Record) []extract.Record { return nil }
