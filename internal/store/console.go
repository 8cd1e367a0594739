package store

import "context"

// Scopes returns a host's scope in each of the crawls that the store still
// knows. Of several in one crawl, the first counts.
func (s *Store) Scopes(ctx context.Context, host string, crawls []string) (scopes map[string]Scope, err error) {
	scopes = map[string]Scope{}
	if len(crawls) == 0 {
		return scopes, nil
	}
	err = s.read(ctx, func(t *Tx) {
		for scan := range t.rows(`SELECT crawl, scope FROM shares WHERE crawl IN (?) AND host = ? ORDER BY id DESC`, crawls, host) {
			var crawl string
			var scope Scope
			scan(&crawl, asJSON{&scope})
			scopes[crawl] = scope
		}
	})
	return scopes, err
}
