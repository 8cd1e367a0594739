// Package web serves HTTP; its sub-packages are the public pages, the staff console and the API.
package web

import (
	"net"
	"net/http"
	"strings"
	"time"
)

// ShortestToken puts guessing out of reach without locking anyone out.
const ShortestToken = 16

// OrLoopback completes an address that names only a port.
func OrLoopback(address string) string {
	if port := strings.TrimPrefix(address, ":"); !strings.Contains(port, ":") {
		return "127.0.0.1:" + port
	}
	return address
}

// Serve serves handler in the background until the server is closed. Its
// timeouts keep slow clients from holding connections.
func Serve(listener net.Listener, handler http.Handler) *http.Server {
	server := &http.Server{
		Handler: handler, MaxHeaderBytes: 64 << 10,
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 30 * time.Second, WriteTimeout: 2 * time.Minute, IdleTimeout: time.Minute,
	}
	go server.Serve(listener) //nolint:errcheck // it ends only when closed
	return server
}
