package gate

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"time"

	"github.com/galateo-crawler/galateo/internal/profile"
)

const proxyCheckTime = 5 * time.Second

func proxyURL(network profile.Network) (*url.URL, error) {
	proxy, err := url.Parse(network.Proxy)
	if user := os.Getenv("GALATEO_PROXY_USER"); err == nil && user != "" {
		proxy.User = url.UserPassword(user, os.Getenv("GALATEO_PROXY_PASSWORD"))
	}
	return proxy, err
}

// tunnelRefusal names the proxy, since net/http's bare "Forbidden" reads as the site's.
func tunnelRefusal(_ context.Context, _ *url.URL, _ *http.Request, answer *http.Response) error {
	switch answer.StatusCode {
	case http.StatusOK:
		return nil
	case http.StatusProxyAuthRequired:
		return errProxyLogin
	}
	return fmt.Errorf("the proxy answered %d %s", answer.StatusCode, http.StatusText(answer.StatusCode))
}

// checkProxy goes as far with the proxy as is possible without naming a site.
func checkProxy(ctx context.Context, network profile.Network) error {
	proxy, err := proxyURL(network)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, proxyCheckTime)
	defer cancel()
	conn, err := dial(ctx, net.Dialer{}, proxy.Host, sourcesFor("", network.SourceAddresses))
	if err != nil {
		return fmt.Errorf("network.proxy cannot be reached: %w", err)
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Now()) })()
	switch proxy.Scheme {
	case "https":
		err = tls.Client(conn, &tls.Config{ServerName: proxy.Hostname()}).HandshakeContext(ctx)
	case "socks5":
		err = logInToSOCKS(conn, proxy.User)
	}
	if err != nil {
		return fmt.Errorf("network.proxy cannot be used: %w", err)
	}
	return nil
}

// logInToSOCKS does the greeting of RFC 1928 and the login of RFC 1929.
func logInToSOCKS(conn net.Conn, user *url.Userinfo) error {
	const version, loginVersion, noLogin, byPassword, success = 5, 1, 0, 2, 0
	var answer [2]byte
	exchange := func(message []byte) error {
		_, err := conn.Write(message)
		if err == nil {
			_, err = io.ReadFull(conn, answer[:])
		}
		return err
	}
	greeting := []byte{version, 1, noLogin}
	if user != nil {
		greeting = []byte{version, 2, noLogin, byPassword}
	}
	switch err := exchange(greeting); {
	case err != nil:
		return fmt.Errorf("no SOCKS5 greeting: %w", err)
	case answer[0] != version:
		return errors.New("it does not speak SOCKS5")
	case answer[1] == noLogin:
		return nil
	case answer[1] != byPassword || user == nil:
		return errors.New("it wants another login: see GALATEO_PROXY_USER and GALATEO_PROXY_PASSWORD")
	}
	password, _ := user.Password()
	login := []byte{loginVersion}
	for _, field := range []string{user.Username(), password} {
		if len(field) > 255 {
			return errors.New("SOCKS5 takes a user and a password of at most 255 bytes")
		}
		login = append(append(login, byte(len(field))), field...)
	}
	if err := exchange(login); err != nil {
		return fmt.Errorf("no answer to the login: %w", err)
	}
	if answer[1] != success {
		return errors.New("it refuses GALATEO_PROXY_USER and GALATEO_PROXY_PASSWORD")
	}
	return nil
}
