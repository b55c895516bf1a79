package httpclient_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/dflineage/dflineage/internal/httpclient"
)

func serve(t *testing.T, h http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	return server
}

func quick() *httpclient.Client {
	return httpclient.New(httpclient.Options{Attempts: 3, MaxWait: time.Millisecond})
}

// roundTripper is a server with no socket, for tests on a fake clock.
type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func answer(status int, retryAfter string) (*http.Response, error) {
	return &http.Response{StatusCode: status, Header: http.Header{"Retry-After": {retryAfter}}, Body: http.NoBody}, nil
}

func get(ctx context.Context, c *httpclient.Client) error {
	_, err := c.Do(ctx, httpclient.Request{Method: http.MethodGet, URL: "http://localhost/"})
	return err
}

func TestARequestStatesItsLength(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.ContentLength) })
	for body, length := range map[string]string{"": "0", "{}": "2"} {
		request := httpclient.Request{Method: http.MethodPost, URL: server.URL, Body: []byte(body)}
		got, err := quick().Do(t.Context(), request)
		if err != nil || string(got) != length {
			t.Errorf("the server saw a length of %s for %q, with the error %v", got, body, err)
		}
	}
}

func TestWhatIsRetried(t *testing.T) {
	const hangUp, cutShort = -1, -2
	for _, test := range []struct {
		fault           int
		once            bool
		retried, unsure bool
	}{
		{fault: 429, retried: true},
		{fault: 408, retried: true},
		{fault: 503, retried: true},
		{fault: hangUp, retried: true},
		{fault: cutShort, retried: true},
		{fault: 409},
		{fault: 429, once: true, retried: true},
		{fault: 400, once: true},
		{fault: 503, once: true, unsure: true},
		{fault: hangUp, once: true, unsure: true},
		{fault: cutShort, once: true, unsure: true},
	} {
		t.Run(fmt.Sprint(test), func(t *testing.T) {
			var attempts atomic.Int32
			server := serve(t, func(w http.ResponseWriter, r *http.Request) {
				body, _ := io.ReadAll(r.Body)
				switch {
				case attempts.Add(1) > 1:
					fmt.Fprintf(w, "%s", body)
				case test.fault == hangUp:
					panic(http.ErrAbortHandler)
				case test.fault == cutShort:
					w.Header().Set("Content-Length", "10")
				default:
					w.WriteHeader(test.fault)
				}
			})
			body, err := quick().Do(t.Context(), httpclient.Request{
				Method: http.MethodPost, URL: server.URL, Body: []byte("row"), Once: test.once,
			})
			if test.retried && (err != nil || string(body) != "row") {
				t.Errorf("got %q, %v; want the body to be sent again", body, err)
			}
			if !test.retried && (attempts.Load() != 1 || httpclient.Status(err) != max(test.fault, 0)) {
				t.Errorf("got %v after %d attempts", err, attempts.Load())
			}
			if errors.Is(err, httpclient.ErrUnsure) != test.unsure {
				t.Errorf("got %v; want unsure to be %t", err, test.unsure)
			}
		})
	}
}

func TestRequestThatNeverLeftIsRepeated(t *testing.T) {
	attempts := 0
	c := httpclient.New(httpclient.Options{
		Attempts: 3, MaxWait: time.Millisecond,
		Transport: roundTripper(func(*http.Request) (*http.Response, error) {
			attempts++
			return nil, &net.OpError{Op: "dial", Err: errors.New("connection refused")}
		}),
	})
	_, err := c.Do(t.Context(), httpclient.Request{Method: http.MethodPost, URL: "http://localhost/", Once: true})
	if attempts != 3 || err == nil || errors.Is(err, httpclient.ErrUnsure) {
		t.Errorf("got %v after %d attempts", err, attempts)
	}
}

func TestWaits(t *testing.T) {
	for retryAfter, want := range map[string][2]time.Duration{
		"":      {1500 * time.Millisecond, 2250 * time.Millisecond},
		"0":     {time.Second, 1500 * time.Millisecond},
		"7":     {14 * time.Second, 21 * time.Second},
		"86400": {time.Minute, time.Minute},
	} {
		synctest.Test(t, func(t *testing.T) {
			c := httpclient.New(httpclient.Options{
				Attempts:  3,
				Transport: roundTripper(func(*http.Request) (*http.Response, error) { return answer(429, retryAfter) }),
			})
			start := time.Now()
			err := get(t.Context(), c)
			if took := time.Since(start); httpclient.Status(err) != 429 || took < want[0] || took > want[1] {
				t.Errorf("Retry-After %q: got %v after %v; want two waits of %v in all", retryAfter, err, took, want)
			}
		})
	}
}

func TestRateLimitCountsAttemptsAndIsNoPartOfTheTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var attempts atomic.Int32
		c := httpclient.New(httpclient.Options{
			Attempts: 3, RequestsPerSecond: 10, MaxWait: time.Millisecond, Timeout: time.Millisecond,
			Transport: roundTripper(func(r *http.Request) (*http.Response, error) {
				if r.Context().Err() == nil {
					attempts.Add(1)
				}
				return answer(500, "")
			}),
		})
		start := time.Now()
		var group sync.WaitGroup
		for range 7 {
			group.Go(func() { _ = get(t.Context(), c) })
		}
		group.Wait()
		if took := time.Since(start).Round(time.Millisecond); attempts.Load() != 21 || took != 2*time.Second {
			t.Errorf("%d attempts took %v; want 21 in 2s", attempts.Load(), took)
		}
	})
}

func TestTimeouts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		attempts := 0
		c := httpclient.New(httpclient.Options{
			Attempts: 2,
			Transport: roundTripper(func(r *http.Request) (*http.Response, error) {
				attempts++
				<-r.Context().Done()
				return nil, context.Cause(r.Context())
			}),
		})
		err := get(t.Context(), c)
		if attempts != 2 || errors.Is(err, context.DeadlineExceeded) || !strings.Contains(err.Error(), "within 1m") {
			t.Errorf("a silent server gave %v after %d attempts", err, attempts)
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if err := get(ctx, c); attempts != 3 || !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("the caller's deadline gave %v after %d attempts in all", err, attempts)
		}
	})
}

func TestRedirects(t *testing.T) {
	other := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the request reached another host") })
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/away":
			http.Redirect(w, r, other.URL+"?key=secret", http.StatusTemporaryRedirect)
		case "/scheme":
			http.Redirect(w, r, "https://"+r.Host+"/here", http.StatusTemporaryRedirect)
		case "/as-get":
			http.Redirect(w, r, "/here", http.StatusFound)
		case "/loop":
			http.Redirect(w, r, "/loop", http.StatusTemporaryRedirect)
		case "/moved":
			http.Redirect(w, r, "/here", http.StatusPermanentRedirect)
		default:
			body, _ := io.ReadAll(r.Body)
			fmt.Fprintf(w, "%s %s %s", r.Method, r.Header.Get("X-Key"), body)
		}
	})
	post := func(path string) ([]byte, error) {
		return quick().Do(t.Context(), httpclient.Request{
			Method: http.MethodPost, URL: server.URL + path,
			Header: http.Header{"X-Key": {"secret"}}, Body: []byte("row"),
		})
	}
	for _, path := range []string{"/away", "/scheme", "/as-get", "/loop"} {
		if _, err := post(path); !errors.Is(err, httpclient.ErrRedirect) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: got %v", path, err)
		}
	}
	if body, err := post("/moved"); string(body) != "POST secret row" {
		t.Errorf("a move within the host gave %q, %v", body, err)
	}
}

func TestErrorsHoldNoSecret(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/gone" {
			panic(http.ErrAbortHandler)
		}
		http.Error(w, "secret", http.StatusBadRequest)
	})
	for _, r := range []httpclient.Request{
		{URL: server.URL + "/?key=secret"},
		{URL: server.URL + "/gone?key=secret"},
		{URL: server.URL + "/\n?key=secret"},
		{URL: server.URL, Header: http.Header{"X-Key": {"secret\n"}}},
	} {
		if _, err := quick().Do(t.Context(), r); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("got %v", err)
		}
	}
}

func TestConnectionsOutliveFailedRequests(t *testing.T) {
	const inFlight = 32
	var (
		arrived sync.WaitGroup
		mu      sync.Mutex
		clients = map[string]bool{}
	)
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		clients[r.RemoteAddr] = true
		arrived.Done()
		mu.Unlock()
		arrived.Wait()
		http.Error(w, "down", http.StatusInternalServerError)
	})
	c := httpclient.New(httpclient.Options{Attempts: 1})
	for range 3 {
		mu.Lock()
		arrived.Add(inFlight)
		mu.Unlock()
		var group sync.WaitGroup
		for range inFlight {
			group.Go(func() { _, _ = c.Do(t.Context(), httpclient.Request{URL: server.URL}) })
		}
		group.Wait()
	}
	if len(clients) != inFlight {
		t.Errorf("three rounds of %d requests used %d connections", inFlight, len(clients))
	}
}

func TestParseURL(t *testing.T) {
	for text, want := range map[string]string{
		"https://example.com/base\n":         "",
		"http://LOCALHOST:8080":              "",
		"http://127.0.0.2":                   "",
		"http://[::1]:80":                    "",
		"http://example.com/?key=secret":     "must use https",
		"http://localhost.example.com":       "must use https",
		"https://user:secret@example.com":    "must not hold a user name",
		"example.com/secret":                 "must be a URL",
		"ftp://example.com":                  "must be a URL",
		"https://example.com:secret/invalid": "must be a URL",
	} {
		_, err := httpclient.ParseURL(text)
		got := fmt.Sprint(err)
		if (err == nil) != (want == "") || !strings.Contains(got, want) || strings.Contains(got, "secret") {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestWebPageIsNoSuccess(t *testing.T) {
	for body, isPage := range map[string]bool{
		"<!DOCTYPE html><title>Sign in</title>": true, "\ufeff\r\n <meta http-equiv=refresh>": true,
		"": false, "OK": false, `{"note": "<html>"}`: false,
	} {
		var attempts atomic.Int32
		server := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			attempts.Add(1)
			w.Header().Set("Content-Type", "text/html")
			fmt.Fprint(w, body)
		})
		_, err := quick().Do(t.Context(), httpclient.Request{Method: http.MethodPost, URL: server.URL})
		if errors.Is(err, httpclient.ErrWebPage) != isPage || (err != nil) != isPage || attempts.Load() != 1 {
			t.Errorf("%q gave %v after %d attempts", body, err, attempts.Load())
		}
	}
}

func TestSecondSilenceIsReported(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := httpclient.New(httpclient.Options{
			Attempts: 7, Timeout: 10 * time.Second,
			Transport: roundTripper(func(r *http.Request) (*http.Response, error) {
				<-r.Context().Done()
				return nil, r.Context().Err()
			}),
		})
		start := time.Now()
		if err := get(t.Context(), c); !errors.Is(err, httpclient.ErrNoReply) || time.Since(start) > 21*time.Second {
			t.Errorf("got %v after %v", err, time.Since(start))
		}
	})
}
