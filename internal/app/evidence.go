package app

import (
	"context"
	"io"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/galateo-crawler/galateo/internal/evidence"
	"github.com/galateo-crawler/galateo/internal/store"
)

// ExportWARC writes the kept pages behind some versions of an offer, and counts
// them. Compressed, each record is a gzip member of its own, as readers of WARC expect.
func ExportWARC(ctx context.Context, s *store.Store, id string, versions []evidence.Version, w io.Writer, compressed bool) (pages int, err error) {
	var last time.Time
	for _, v := range versions {
		if !v.PageKept || v.FetchedAt.Equal(last) {
			continue
		}
		page, err := s.Evidence.Page(ctx, id, v)
		if err == nil && compressed {
			member := gzip.NewWriter(w)
			if err = evidence.WriteWARC(member, page); err == nil {
				err = member.Close()
			}
		} else if err == nil {
			err = evidence.WriteWARC(w, page)
		}
		if err != nil {
			return pages, err
		}
		pages, last = pages+1, v.FetchedAt
	}
	return pages, nil
}
