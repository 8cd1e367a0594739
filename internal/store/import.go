package store

import (
	"bytes"
	"context"
	"encoding/gob"
	"encoding/json"
	"slices"
	"time"

	"github.com/klauspost/compress/s2"

	"github.com/galateo-crawler/galateo/internal/facts"
)

// importRows is how many facts one commit stores at most.
const importRows = 2000

// Imports holds what is left to store of diffs that are too large for one commit.
type Imports struct{ *core }

// Import is such a diff, in steps. The facts that it adds show together, once all
// are stored; only then does the page count as read, and what it lacks go.
type Import struct {
	id    string
	page  facts.Address
	steps [][]byte
	// adding counts the steps up to the one that shows the new facts.
	adding int
}

// importStep is how a step is stored. Rest is the JSON of the crawl's ID and of a
// Diff without edits.
type importStep struct {
	Edits []facts.Edit
	Rest  []byte
}

type importRest struct {
	Crawl string
	Diff  facts.Diff
}

// SetFacts puts a reading's diff into the commit, as an Import if it is large.
func (c *Commit) SetFacts(d facts.Diff, r facts.Reading) error {
	if c.Facts, c.Import = d, nil; len(d.Edits) <= importRows {
		return nil
	}
	c.Facts, c.Import = r.BeginImport(d), &Import{id: newID(), page: r.Next.Address()}
	var adding, removing []facts.Edit
	for _, edit := range d.Edits {
		if edit.Removes() {
			removing = append(removing, edit)
		} else {
			adding = append(adding, edit)
		}
	}
	retired := d.Retired
	d.Edits, d.Retired, d.Scrub = nil, nil, facts.Address{}
	err := c.Import.add(adding, importRest{c.HostCrawl.Crawl, d})
	if c.Import.adding = len(c.Import.steps); err == nil {
		err = c.Import.add(removing, importRest{Diff: facts.Diff{Retired: retired}})
	}
	return err
}

// add appends the steps for some edits, and one for what follows them.
func (i *Import) add(edits []facts.Edit, rest importRest) error {
	var steps []importStep
	for chunk := range slices.Chunk(edits, importRows) {
		steps = append(steps, importStep{Edits: chunk})
	}
	last, err := json.Marshal(rest)
	for _, step := range append(steps, importStep{Rest: last}) {
		var body bytes.Buffer
		if err == nil {
			err = gob.NewEncoder(&body).Encode(step)
		}
		i.steps = append(i.steps, s2.Encode(nil, body.Bytes()))
	}
	return err
}

func (i *Import) save(t *tx) {
	for n, body := range i.steps {
		t.exec(`INSERT INTO import_steps (import, step, host, page, removes, body) VALUES (?, ?, ?, ?, ?, ?)`,
			i.id, n, i.page.Host, i.page.Page, n >= i.adding, body)
	}
}

// Finish stores what is left of a host's imports. Any number of processes may do
// so at once. The import of a page that is withdrawn is left to its sweep.
func (s Imports) Finish(ctx context.Context, host string) error {
	for {
		var id, page string
		var n int
		var body []byte
		var found bool
		err := s.read(ctx, func(t *tx) {
			found = t.row(`SELECT import, step, page FROM import_steps i WHERE host = ?
				AND NOT EXISTS (SELECT 1 FROM hidden WHERE key IN (i.page, i.host)) ORDER BY import, step LIMIT 1`, host)(&id, &n, &page) &&
				t.row(`SELECT body FROM import_steps WHERE import = ? AND step = ?`, id, n)(&body)
		})
		if err != nil || id == "" {
			return err
		}
		if !found {
			continue // another process has taken it
		}
		rest, err := decodeStep(body)
		if err != nil {
			return err
		}
		began := time.Now()
		err = s.write(ctx, func(t *tx) {
			lockHost(t, host)
			if t.row(`DELETE FROM import_steps WHERE import = ? AND step = ? AND NOT EXISTS (SELECT 1 FROM hidden WHERE key IN (?)) RETURNING step`,
				id, n, []string{page, host})(new(int)) {
				applyDiff(t, rest.Diff, rest.Crawl, id)
			}
		})
		if err != nil {
			return err
		}
		s.standBack(time.Since(began) / 10)
	}
}

func decodeStep(body []byte) (rest importRest, err error) {
	var step importStep
	if body, err = s2.Decode(nil, body); err == nil {
		err = gob.NewDecoder(bytes.NewReader(body)).Decode(&step)
	}
	if err == nil && step.Rest != nil {
		err = json.Unmarshal(step.Rest, &rest)
	}
	rest.Diff.Edits = step.Edits
	return rest, err
}

// standBack lets other processes write between two steps. They cannot queue for
// a SQLite file, and only try again from time to time.
func (c *core) standBack(d time.Duration) {
	if _, local := c.db.(*sqlite); local {
		time.Sleep(d)
	}
}
