// Package sitemap reads the URLs in sitemaps, sitemap indexes and feeds, as a
// stream and within fixed limits.
package sitemap

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/galateo-crawler/galateo/internal/gunzip"
)

// The limits of the Sitemaps protocol.
const (
	MaxSize    = 50 << 20 // bytes, after decompression
	MaxEntries = 50_000
)

const (
	maxGzipLayers = 2       // a .gz file that a server compresses again
	maxPartSize   = 1 << 20 // one line, tag or run of text
	maxDepth      = 64
)

// Why a file was not read to its end.
var (
	ErrTooLarge   = errors.New("sitemap is too large")
	ErrTooMany    = errors.New("sitemap has more than 50,000 entries")
	ErrNotSitemap = errors.New("not a sitemap or feed")

	errFileTooLarge = fmt.Errorf("%w: over 50 MiB decoded", ErrTooLarge)
	errPartTooLarge = fmt.Errorf("%w: a line, tag or text of over 1 MiB", ErrTooLarge)
)

var gzipMagic = []byte{0x1f, 0x8b}

// Entry is one URL of a sitemap or feed.
type Entry struct {
	URL      string    // as written; parse it and check its scope before use
	Modified time.Time // zero if absent or unreadable
	Index    bool      // the URL is another sitemap
}

// Read calls visit for each entry of an XML or text sitemap, an index, or an RSS
// or Atom feed, gzipped or not. The entries visited before an error are sound.
func Read(r io.Reader, visit func(Entry)) error {
	text, first, err := open(r)
	if err != nil {
		return err
	}
	count := 0
	emit := func(e Entry) error {
		if count++; count > MaxEntries {
			return ErrTooMany
		}
		visit(e)
		return nil
	}
	if first == '<' {
		return readXML(text, emit)
	}
	return readText(text, emit)
}

// open undoes gzip, a byte order mark and leading space, and peeks at the first byte.
func open(r io.Reader) (text *bufio.Reader, first byte, err error) {
	for layer := 0; ; layer++ {
		text = bufio.NewReader(&limitedReader{r, MaxSize, errFileTooLarge})
		magic, err := text.Peek(len(gzipMagic))
		if err != nil {
			return nil, 0, orEmpty(err)
		}
		if !bytes.Equal(magic, gzipMagic) || layer == maxGzipLayers {
			break
		}
		inflated := new(gunzip.Reader)
		if r, err = inflated, inflated.Reset(text); err != nil {
			return nil, 0, fmt.Errorf("sitemap gzip: %w", err)
		}
	}
	text = bufio.NewReader(transform.NewReader(text, unicode.BOMOverride(transform.Nop)))
	for {
		if first, err = text.ReadByte(); err != nil {
			return nil, 0, orEmpty(err)
		}
		if first > ' ' {
			return text, first, text.UnreadByte()
		}
	}
}

func orEmpty(err error) error {
	if errors.Is(err, io.EOF) {
		return fmt.Errorf("%w: no content", ErrNotSitemap)
	}
	return err
}

// readText reads one URL a line. The first line must be one; later ones that
// are not are skipped.
func readText(text *bufio.Reader, emit func(Entry) error) error {
	var line []byte
	for first := true; ; {
		c, err := text.ReadByte()
		switch {
		case err != nil && !errors.Is(err, io.EOF):
			return err // and the line, which may be cut, is not used
		case len(line) > maxPartSize:
			return errPartTooLarge
		case err == nil && c != '\n' && c != '\r':
			line = append(line, c)
			continue
		}
		if url := bytes.TrimSpace(line); isURL(url) {
			if err := emit(Entry{URL: strings.ToValidUTF8(string(url), "\uFFFD")}); err != nil {
				return err
			}
		} else if first {
			return ErrNotSitemap
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		line, first = line[:0], false
	}
}

func isURL(line []byte) bool {
	scheme, _, ok := bytes.Cut(line, []byte("://"))
	return ok && (bytes.EqualFold(scheme, []byte("http")) || bytes.EqualFold(scheme, []byte("https"))) &&
		bytes.IndexByte(line, 0) < 0
}

// limitedReader fails past its limit, where io.LimitReader would end quietly.
type limitedReader struct {
	r        io.Reader
	left     int
	tooLarge error
}

func (l *limitedReader) Read(p []byte) (int, error) {
	if l.left < 0 {
		return 0, l.tooLarge
	}
	n, err := l.r.Read(p[:min(len(p), l.left+1)])
	if l.left -= n; l.left < 0 {
		return n - 1, l.tooLarge
	}
	return n, err
}
