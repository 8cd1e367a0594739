// Package web serves HTTP; its sub-packages are the public pages and the staff console.
package web

import (
	"net"
	"net/http"
	"time"
)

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
