package facts

import "time"

// Proof names the response that a reading came from.
type Proof struct {
	FetchedAt time.Time `json:"fetched_at"`
	Status    int       `json:"status,omitempty"`
	// SHA256 is that of the decoded body, or of the DOM if the page was Rendered.
	SHA256   string `json:"sha256,omitempty"`
	Rendered bool   `json:"rendered,omitempty"`
}

// Prove gives the proof to the steps that the diff adds to offers' histories, and
// reports whether there are any.
func (d Diff) Prove(proof Proof) (needed bool) {
	for i := range d.Edits {
		if len(d.Edits[i].Prices) > 0 {
			d.Edits[i].Proof, needed = proof, true
		}
	}
	return needed
}
