package httpclient

import (
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

const maxRedirects = 5

// ParseURL parses the address of a service: https, or
// plain http on this machine. Its errors never repeat the text, which may hold a secret.
func ParseURL(text string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSpace(text))
	switch {
	case err != nil, u.Hostname() == "", u.Scheme != "https" && u.Scheme != "http":
		return nil, errors.New("must be a URL such as https://host/path")
	case u.User != nil:
		return nil, errors.New("must not hold a user name or password")
	case u.Scheme == "http" && !IsLoopback(u.Hostname()):
		return nil, errors.New("must use https, unless the host is localhost")
	}
	return u, nil
}

// IsLoopback reports whether a host's name or address is this machine's.
func IsLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && ip.IsLoopback()
}

// checkRedirect is stricter than net/http, which forwards headers that it does not
// know to be secret to any host, and turns a redirected POST into a GET that succeeds.
func checkRedirect(next *http.Request, via []*http.Request) error {
	first := via[0]
	switch {
	case next.URL.Scheme != first.URL.Scheme || !strings.EqualFold(next.URL.Host, first.URL.Host):
		return fmt.Errorf("%w to %s://%s: credentials go only to the configured address",
			ErrRedirect, next.URL.Scheme, next.URL.Host)
	case next.Method != first.Method:
		return fmt.Errorf("%w that would turn the %s into a %s", ErrRedirect, first.Method, next.Method)
	case len(via) > maxRedirects:
		return fmt.Errorf("%w after %d others", ErrRedirect, maxRedirects)
	}
	return nil
}
