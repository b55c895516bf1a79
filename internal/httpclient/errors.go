package httpclient

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/dflineage/dflineage/internal/errclass"
)

var (
	// ErrUnsure marks the failure of a [Request.Once] that the server may have carried out.
	ErrUnsure = errors.New("the request may have taken effect")
	// ErrRedirect marks a redirect that was not followed.
	ErrRedirect = errors.New("refused a redirect")
	// ErrWebPage marks a 2xx reply that is HTML, as from a proxy that wants a person to sign in.
	ErrWebPage = errors.New("the reply is a web page, such as a sign-in page, and not the service's answer")
	// ErrNoReply marks an attempt that got no whole reply within [Options.Timeout].
	ErrNoReply = errors.New("no reply")

	errTooLarge = fmt.Errorf("the reply is larger than %d MiB", maxReply>>20)
	errNoTurn   = fmt.Errorf("waiting for the rate limit: %w", context.DeadlineExceeded)
)

// StatusError is a reply outside 2xx, after any retries.
type StatusError struct {
	Status int
	// Body is left out of the message, as servers echo SQL and credentials.
	Body []byte

	retryAfter string
}

func (e *StatusError) Error() string {
	return fmt.Sprintf("HTTP %d %s", e.Status, http.StatusText(e.Status))
}

// Unwrap returns the status's class, which is nil for a transient one.
func (e *StatusError) Unwrap() error { return errclass.OfStatus(e.Status) }

// Status returns the HTTP status behind err, or 0 if there was no reply.
func Status(err error) int {
	if e, ok := errors.AsType[*StatusError](err); ok {
		return e.Status
	}
	return 0
}
