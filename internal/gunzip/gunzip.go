// Package gunzip reads gzip as browsers do: what follows a whole stream, such as
// a cache's comment or padding, is no error.
package gunzip

import (
	"bufio"
	"errors"
	"io"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
)

// Reader reads one member after another, up to the first bytes that begin none.
// Its zero value needs a Reset.
type Reader struct {
	member gzip.Reader
	source flate.Reader
	ended  bool
}

// Reset starts on a new stream, and fails if that does not begin as gzip.
func (r *Reader) Reset(source io.Reader) error {
	var exact bool
	// Given any other reader, the library would read past the member's end.
	if r.source, exact = source.(flate.Reader); !exact {
		r.source = bufio.NewReader(source)
	}
	return r.nextMember()
}

func (r *Reader) nextMember() error {
	err := r.member.Reset(r.source)
	r.member.Multistream(false)
	r.ended = err != nil
	return err
}

func (r *Reader) Read(p []byte) (n int, err error) {
	for !r.ended {
		if n, err = r.member.Read(p); !errors.Is(err, io.EOF) {
			return n, err
		}
		if err = r.nextMember(); err != nil && !isNoMember(err) || n > 0 && err == nil {
			return n, err
		}
	}
	return n, io.EOF
}

func isNoMember(err error) bool {
	return err == io.EOF || err == io.ErrUnexpectedEOF || err == gzip.ErrHeader //nolint:errorlint // the library returns them bare
}
