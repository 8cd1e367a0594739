package web

import (
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// LoopbackOnly stops DNS rebinding, for what has no login: a page whose name was
// pointed at this machine still sends that name.
func LoopbackOnly(next http.Handler, refusal string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := (&url.URL{Host: r.Host}).Hostname()
		if ip, _ := netip.ParseAddr(name); !ip.IsLoopback() && !strings.EqualFold(name, "localhost") {
			http.Error(w, refusal, http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}
