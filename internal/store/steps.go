package store

// steps commits a long piece of work in transactions of a bounded size, so that
// other writers get their turn.
type steps struct {
	run  func(func(*tx)) error
	size int

	waiting []func(*tx)
	weight  int
	err     error
}

// add takes a part that touches about so many rows.
func (s *steps) add(rows int, part func(*tx)) {
	if s.waiting, s.weight = append(s.waiting, part), s.weight+rows; s.weight >= s.size {
		s.commit()
	}
}

func (s *steps) commit() {
	if s.err == nil && len(s.waiting) > 0 {
		s.err = s.run(func(t *tx) {
			for _, part := range s.waiting {
				part(t)
			}
		})
	}
	s.waiting, s.weight = nil, 0
}

// finish commits what is left, and returns the first error.
func (s *steps) finish() error {
	s.commit()
	return s.err
}
