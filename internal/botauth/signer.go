package botauth

import (
	"cmp"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/dunglas/httpsfv"
	"golang.org/x/net/http/httpguts"

	"github.com/galateo-crawler/galateo/internal/profile"
)

const (
	requestLabel    = "sig1"
	requestLifetime = time.Minute
	nonceSize       = 64
)

// Signer signs for one agent with a keyring as it was loaded: after a rotation,
// make a new one. It is safe for concurrent use.
type Signer struct {
	keys   *Keyring
	origin *url.URL
	// agentHeader is the value of Signature-Agent, and agent the part of it that is signed.
	agentHeader string
	agent       component
}

// NewSigner returns a signer that signs requests with the active key.
func NewSigner(keys *Keyring, signing profile.Signing) (*Signer, error) {
	if keys == nil || keys.active() == nil {
		return nil, errors.New("signing needs an active key")
	}
	origin, err := AgentOrigin(signing)
	if err != nil {
		return nil, err
	}
	s := &Signer{keys: keys, origin: origin}
	switch signing.Form {
	case profile.CloudflareForm, "":
		s.agentHeader, err = httpsfv.Marshal(httpsfv.NewItem(origin.String()))
		s.agent = cover("signature-agent", s.agentHeader)
	case profile.WorkingGroupForm:
		var member string
		member, err = httpsfv.Marshal(httpsfv.NewItem(origin.String() + DirectoryPath))
		s.agentHeader = requestLabel + "=" + member
		s.agent = cover("signature-agent", member).with("key", requestLabel)
	default:
		return nil, fmt.Errorf("signing.form: %q is unknown", signing.Form)
	}
	if err != nil {
		return nil, fmt.Errorf("signing.agent_url: %w", err)
	}
	return s, nil
}

// String keeps the private keys out of a log line that prints the signer.
func (s *Signer) String() string { return s.origin.String() + " " + s.keys.String() }

// AgentOrigin returns the origin of signing.AgentURL, where verifiers look for
// DirectoryPath. The URL's own path does not count.
func AgentOrigin(signing profile.Signing) (*url.URL, error) {
	agent, err := url.Parse(strings.TrimSpace(signing.AgentURL))
	if err != nil || agent.Scheme != "https" || agent.Hostname() == "" {
		return nil, errors.New("signing.agent_url: must look like https://HOST")
	}
	host, err := authority(agent.Scheme, agent.Host)
	if err != nil {
		return nil, fmt.Errorf("signing.agent_url: %w", err)
	}
	return &url.URL{Scheme: agent.Scheme, Host: host}, nil
}

// Sign sets Signature-Agent, Signature-Input and Signature, replacing earlier
// ones. The signature expires a minute after now, so sign just before sending.
func (s *Signer) Sign(req *http.Request, now time.Time) error {
	covered, err := requestComponents(req)
	if err != nil {
		return fmt.Errorf("sign request: %w", err)
	}
	nonce := make([]byte, nonceSize)
	rand.Read(nonce)
	key := s.keys.active()
	params := signatureParams(key, "web-bot-auth", now, requestLifetime)
	params.Add("nonce", base64.StdEncoding.EncodeToString(nonce))

	if req.Header == nil {
		req.Header = http.Header{}
	}
	if err := setSignatures(req.Header, signature{requestLabel, key, append(covered, s.agent), params}); err != nil {
		return fmt.Errorf("sign request: %w", err)
	}
	req.Header.Set("Signature-Agent", s.agentHeader)
	return nil
}

// requestComponents returns the request line and host as net/http will send them.
func requestComponents(req *http.Request) ([]component, error) {
	host, err := authority(req.URL.Scheme, cmp.Or(req.Host, req.URL.Host))
	if err != nil {
		return nil, err
	}
	// An opaque URL can make the request line absolute.
	target := strings.TrimPrefix(req.URL.RequestURI(), req.URL.Scheme+"://"+req.URL.Host)
	path, query, _ := strings.Cut(target, "?")
	covered := []component{cover("@authority", host), cover("@method", cmp.Or(req.Method, http.MethodGet)), cover("@path", path)}
	// Verifiers disagree on an empty query: "?" by the RFC, "" in Cloudflare's library.
	if query != "" {
		covered = append(covered, cover("@query", "?"+query))
	}
	return covered, nil
}

var defaultPorts = map[string]string{"http": ":80", "https": ":443"}

// authority spells a host as RFC 9421, 2.2.3 demands.
func authority(scheme, host string) (string, error) {
	ascii, err := httpguts.PunycodeHostPort(strings.ToLower(host))
	return strings.TrimSuffix(ascii, defaultPorts[scheme]), err
}
