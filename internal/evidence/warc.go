package evidence

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/nlnwa/gowarc"
)

// WriteWARC writes a kept page as one record of WARC 1.1. A rendered page never
// was a response, so it is a resource.
func WriteWARC(w io.Writer, p Page) error {
	body, err := p.Body()
	if err != nil {
		return err
	}
	kind, mediaType, head := gowarc.Resource, "text/html; charset=utf-8", new(bytes.Buffer)
	if !p.Rendered {
		kind, mediaType = gowarc.Response, "application/http; msgtype=response"
		fmt.Fprintf(head, "HTTP/1.1 %d %s\r\nContent-Length: %d\r\n", p.Status, http.StatusText(p.Status), len(body))
		_ = p.Header.Write(head) // to memory
		head.WriteString("\r\n")
	}
	builder := gowarc.NewRecordBuilder(kind, gowarc.WithVersion(gowarc.V1_1), gowarc.WithStrictValidation(),
		gowarc.WithDefaultDigestAlgorithm("sha256"), gowarc.WithDefaultDigestEncoding(gowarc.Base16),
		gowarc.WithBufferMaxMemBytes(int64(head.Len()+len(body)+1)))
	defer builder.Close()
	builder.AddWarcHeader(gowarc.WarcTargetURI, p.URL.String())
	builder.AddWarcHeader(gowarc.WarcDate, p.FetchedAt.UTC().Format(time.RFC3339Nano))
	builder.AddWarcHeader(gowarc.ContentType, mediaType)
	builder.AddWarcHeader(gowarc.WarcPayloadDigest, "sha256:"+p.SHA256) // which the library checks
	_, err = builder.Write(append(head.Bytes(), body...))
	record, _, buildErr := builder.Build()
	if err = errors.Join(err, buildErr); err != nil {
		return fmt.Errorf("the WARC record of %s: %w", p.URL, err)
	}
	_, _, err = gowarc.NewMarshaler().Marshal(w, record, 0)
	return err
}
