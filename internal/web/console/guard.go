package console

import (
	"fmt"
	"net"
	"net/http"

	"github.com/galateo-crawler/galateo/internal/web"
)

// TokenVariable is the environment variable that holds the console's token.
const TokenVariable = "GALATEO_CONSOLE_TOKEN"

const largestForm = 512 << 10

// Listen takes the console's port. An address without a host means loopback,
// and any other than loopback needs a token.
func Listen(address, token string) (net.Listener, error) {
	if token != "" && len(token) < web.ShortestToken {
		return nil, fmt.Errorf("%s must have at least %d characters", TokenVariable, web.ShortestToken)
	}
	address = web.OrLoopback(address)
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, err
	}
	if !resolved.IP.IsLoopback() && token == "" {
		return nil, fmt.Errorf("%s is not a loopback address, so the console needs a login: set %s", address, TokenVariable)
	}
	return net.Listen("tcp", resolved.String())
}

// guard refuses writes from other sites, and tells browsers to run and load nothing.
func guard(next http.Handler) http.Handler {
	next = http.NewCrossOriginProtection().Handler(http.MaxBytesHandler(next, largestForm))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("X-DNS-Prefetch-Control", "off")
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		// With no-referrer, forms would send "Origin: null" and fail over plain HTTP.
		h.Set("Referrer-Policy", "same-origin")
		h.Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}

// loopbackOnly is for a console without a login. With one, a page of another name lacks the cookie.
func loopbackOnly(next http.Handler) http.Handler {
	return web.LoopbackOnly(next, "The console answers to localhost and loopback addresses only. For another name, set "+TokenVariable+".")
}
