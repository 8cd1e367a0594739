package console

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

const (
	sessionCookie = "galateo_session"
	sessionLife   = 12 * time.Hour
	nameCookie    = "galateo_name"
)

func (c *console) sign(text string) []byte {
	mac := hmac.New(sha256.New, []byte(c.Token))
	mac.Write([]byte(text))
	return mac.Sum(nil)
}

// session is an expiry and a random name, signed with the token, so it holds on
// every worker and ends when the token changes.
func (c *console) session(expiry int64, id string) string {
	text := strconv.FormatInt(expiry, 10) + "." + id
	return text + "." + hex.EncodeToString(c.sign("session "+text))
}

// sessionOf returns the request's session, with an empty id unless it is ours and has not expired.
func (c *console) sessionOf(r *http.Request) (id string, expiry time.Time) {
	cookie, err := r.Cookie(sessionCookie)
	if err != nil {
		return "", expiry
	}
	text, rest, _ := strings.Cut(cookie.Value, ".")
	id, _, _ = strings.Cut(rest, ".")
	seconds, _ := strconv.ParseInt(text, 10, 64)
	if time.Now().Unix() >= seconds || !hmac.Equal([]byte(cookie.Value), []byte(c.session(seconds, id))) {
		return "", expiry
	}
	return id, time.Unix(seconds, 0)
}

func (c *console) loggedIn(r *http.Request) (bool, error) {
	id, _ := c.sessionOf(r)
	if id == "" {
		return false, nil
	}
	ended, err := c.Store.Settings.LoginEnded(r.Context(), id)
	return !ended && err == nil, err
}

func (c *console) requireLogin(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		loggedIn, err := c.loggedIn(r)
		if loggedIn {
			next.ServeHTTP(w, r)
			return
		}
		c.serve(func(r *http.Request) (page, error) {
			if r.Method != http.MethodGet {
				return loginPage(http.StatusUnauthorized, "/", "Nothing was changed. Log in, and then do it again."), err
			}
			return loginPage(http.StatusUnauthorized, r.URL.RequestURI(), ""), err
		}).ServeHTTP(w, r)
	})
}

func loginPage(status int, next, problem string) page {
	return page{template: "login", status: status, Title: "Log in", Problem: problem, Data: next}
}

func loginForm(*http.Request) (page, error) { return loginPage(http.StatusOK, "/", ""), nil }

func (c *console) login(r *http.Request) (page, error) {
	next := ownPath(r.PostFormValue("next"))
	// Signatures are compared, so that the time taken does not tell the length.
	if !hmac.Equal(c.sign(r.PostFormValue("token")), c.sign(c.Token)) {
		c.Logger.Warn("wrong console token", "from", r.RemoteAddr)
		return loginPage(http.StatusUnauthorized, next, "That is not the console's token."), nil
	}
	return page{redirect: next, cookie: newCookie(r, sessionCookie, c.session(time.Now().Add(sessionLife).Unix(), rand.Text()), sessionLife)}, nil
}

func (c *console) logout(r *http.Request) (page, error) {
	if id, expiry := c.sessionOf(r); id != "" {
		if err := c.Store.Settings.EndLogin(r.Context(), id, expiry); err != nil {
			return page{}, err
		}
	}
	return page{redirect: "/login", cookie: newCookie(r, sessionCookie, "", -time.Second)}, nil
}

// ownPath returns next if it stays on the console, and else the first page.
func ownPath(next string) string {
	u, err := url.ParseRequestURI(next)
	if err != nil || !strings.HasPrefix(next, "/") || strings.HasPrefix(next, "//") || strings.Contains(next, `\`) {
		return "/"
	}
	return u.RequestURI()
}

func newCookie(r *http.Request, name, value string, life time.Duration) *http.Cookie {
	return &http.Cookie{
		Name: name, Value: value, Path: "/", MaxAge: int(life.Seconds()), HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: strings.HasPrefix(r.Header.Get("Origin"), "https://"),
	}
}

// rememberName saves staff from typing their name for each decision.
func rememberName(r *http.Request, name string) *http.Cookie {
	return newCookie(r, nameCookie, url.QueryEscape(name), 90*24*time.Hour)
}

func rememberedName(r *http.Request) (name string) {
	if cookie, err := r.Cookie(nameCookie); err == nil {
		name, _ = url.QueryUnescape(cookie.Value)
	}
	return name
}
