// Package errclass answers one question about an error: can a retry help?
//
// An error is transient unless it wraps one of the classes below. Whoever talks to a
// service adds the class with %w, and everything above asks [Retryable].
package errclass

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
)

// The classes of permanent error.
var (
	// ErrNotFound says that the thing asked for does not exist.
	ErrNotFound = errors.New("not found")
	// ErrDenied says that the caller lacks a permission.
	ErrDenied = errors.New("access denied")
	// ErrInvalid says that one input or request will never be accepted. Others may be.
	ErrInvalid = errors.New("invalid input")
	// ErrSetup says that nothing will work until someone changes a setting or a grant.
	ErrSetup = errors.New("needs a change of set-up")
	// ErrInternal says that this program has a bug.
	ErrInternal = errors.New("internal error")
)

var classes = []error{ErrNotFound, ErrDenied, ErrInvalid, ErrSetup, ErrInternal}

// Retryable reports whether err is an error that may go away when the work is tried again.
func Retryable(err error) bool {
	return err != nil && !slices.ContainsFunc(classes, func(class error) bool { return errors.Is(err, class) })
}

// OfStatus returns the class of an HTTP status outside 2xx, or nil if the status is transient.
func OfStatus(status int) error {
	switch status {
	case http.StatusRequestTimeout, http.StatusTooManyRequests:
		return nil
	case http.StatusNotFound:
		return ErrNotFound
	case http.StatusForbidden:
		return ErrDenied
	case http.StatusUnauthorized, http.StatusMethodNotAllowed, http.StatusUnsupportedMediaType,
		http.StatusNotImplemented:
		return ErrSetup
	}
	switch status / 100 {
	case 3: // a redirect that was not followed
		return ErrSetup
	case 4:
		return ErrInvalid
	}
	return nil
}

// Summarize returns one error that stands for several, or nil for none. It prefers a
// retryable one. With [errors.Join], one permanent error would cancel the retry of all.
func Summarize(errs ...error) error {
	errs = slices.DeleteFunc(slices.Clone(errs), func(err error) bool { return err == nil })
	if len(errs) == 0 {
		return nil
	}
	err := errs[max(slices.IndexFunc(errs, Retryable), 0)]
	if len(errs) > 1 {
		return fmt.Errorf("%w (and %d more failures)", err, len(errs)-1)
	}
	return err
}
