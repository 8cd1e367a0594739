package testsite

import (
	"context"
	"encoding/binary"
	"io"
	"net"
	"net/netip"
	"strings"

	"golang.org/x/net/dns/dnsmessage"
)

// Names gives sites host names, in lower case and punycode.
type Names map[string]*Site

// URL returns the address of a path on a named site.
func (n Names) URL(name, path string) string {
	return strings.Replace(n[name].Origin, n[name].Host, name, 1) + path
}

// Resolver returns one that knows these names and no others, and asks no server.
func (n Names) Resolver() *net.Resolver {
	return &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		client, server := net.Pipe()
		go n.answer(server)
		return client, nil
	}}
}

// answer serves one query, framed as over TCP. On any error it hangs up, which fails the look-up.
func (n Names) answer(conn net.Conn) {
	defer conn.Close()
	var length uint16
	if binary.Read(conn, binary.BigEndian, &length) != nil {
		return
	}
	var m dnsmessage.Message
	query, err := io.ReadAll(io.LimitReader(conn, int64(length)))
	if err != nil || m.Unpack(query) != nil || len(m.Questions) != 1 {
		return
	}
	m.Response, m.Authoritative, m.Additionals = true, true, nil
	question := m.Questions[0]
	if site := n[strings.TrimSuffix(question.Name.String(), ".")]; site == nil {
		m.RCode = dnsmessage.RCodeNameError
	} else if question.Type == dnsmessage.TypeA {
		m.Answers = []dnsmessage.Resource{{Header: dnsmessage.ResourceHeader{Name: question.Name, Class: question.Class},
			Body: &dnsmessage.AResource{A: netip.MustParseAddr(site.Host).As4()}}}
	}
	if reply, err := m.Pack(); err == nil {
		_, _ = conn.Write(append(binary.BigEndian.AppendUint16(nil, uint16(len(reply))), reply...))
	}
}
