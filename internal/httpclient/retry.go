package httpclient

import (
	"crypto/tls"
	"errors"
	"math/rand/v2"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/dflineage/dflineage/internal/errclass"
)

// retry makes attempts until one succeeds, or another would not help.
func (c *Client) retry(req *http.Request, once bool) ([]byte, error) {
	var last error
	attempt := func() ([]byte, error) {
		hungBefore := errors.Is(last, ErrNoReply)
		body, err := c.attempt(req)
		last = err
		switch {
		case err == nil:
			return body, nil
		case !transient(err), once && mayHaveActed(err), errors.Is(err, ErrNoReply) && hungBefore:
			// Each silence costs a whole timeout, so the second in a row is reported.
			return nil, backoff.Permanent(err)
		}
		if wait, ok := retryAfter(err); ok {
			wait = max(wait, c.options.MinWait) // jitter goes only upwards, so that a retry is never early
			return nil, &backoff.RetryAfterError{Duration: min(wait+rand.N(wait/2+1), c.options.MaxWait)}
		}
		return nil, err
	}
	// Each wait lies between 1 and 1.5 times MinWait, doubled for each attempt.
	longest := c.options.MaxWait * 5 / 6
	waits := &backoff.ExponentialBackOff{
		InitialInterval: min(c.options.MinWait*5/4, longest), MaxInterval: longest,
		Multiplier: 2, RandomizationFactor: 0.2,
	}
	body, err := backoff.Retry(req.Context(), attempt,
		backoff.WithBackOff(waits), backoff.WithMaxTries(uint(c.options.Attempts)))
	if err != nil && req.Context().Err() == nil {
		err = last // without the library's wrappers
	}
	return body, err
}

// transient reports whether the same request may fare better.
func transient(err error) bool {
	if status := Status(err); status != 0 {
		return errclass.OfStatus(status) == nil
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return !untrusted && !errors.Is(err, ErrRedirect) && !errors.Is(err, ErrWebPage) &&
		!errors.Is(err, errTooLarge) && !errors.Is(err, errNoTurn)
}

// mayHaveActed reports whether the server may have carried out a request that failed.
func mayHaveActed(err error) bool {
	if status := Status(err); status != 0 {
		// Even a 503 is unsure: a gateway sends one when the service dies after its write.
		return status >= http.StatusInternalServerError
	}
	e, ok := errors.AsType[*net.OpError](err)
	neverConnected := ok && (e.Op == "dial" || e.Op == "proxyconnect")
	return !neverConnected && !errors.Is(err, errNoTurn)
}

// retryAfter returns the wait that a reply asked for, in seconds or as a date.
func retryAfter(err error) (time.Duration, bool) {
	reply, ok := errors.AsType[*StatusError](err)
	if !ok {
		return 0, false
	}
	if seconds, err := strconv.ParseInt(reply.retryAfter, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	date, err := http.ParseTime(reply.retryAfter)
	return min(time.Until(date), 24*time.Hour), err == nil
}
