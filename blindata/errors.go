package blindata

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/blindata/api"
	"github.com/dflineage/dflineage/blindata/plan"
	"github.com/dflineage/dflineage/internal/errclass"
	"github.com/dflineage/dflineage/internal/httpclient"
)

// errorClass says how much a failed request costs.
type errorClass int

const (
	transient   errorClass = iota // its row, until a later run
	uncertain                     // the write may have happened, so the row is read again
	conflict                      // the row's key is in use, or others still point at the row
	rejected                      // the server will not take this row
	denied                        // a right is missing: the rows that need it stop
	unsupported                   // this Blindata is not as we assumed: the kind of row stops
	fatal                         // the run cannot go on
)

var (
	errChanged  = errors.New("someone else changed or deleted it in the meantime")
	errReadBack = errors.New("did not read back as sent")
)

func classify(err error) errorClass {
	switch status := httpclient.Status(err); {
	case status == http.StatusUnauthorized, wrongAddress(err), errors.Is(err, context.DeadlineExceeded),
		errors.Is(err, errclass.ErrInternal):
		return fatal
	case errors.Is(err, errclass.ErrNotFound), errors.Is(err, errclass.ErrSetup),
		errors.Is(err, api.ErrShape), errors.Is(err, errReadBack):
		return unsupported
	case errors.Is(err, errclass.ErrDenied):
		return denied
	case status == http.StatusConflict, errors.Is(err, plan.Taken), errors.Is(err, plan.OtherRegion):
		return conflict
	case errors.Is(err, httpclient.ErrUnsure), errors.Is(err, errChanged):
		return uncertain
	case errors.Is(err, errclass.ErrInvalid):
		return rejected
	}
	return transient
}

func wrongAddress(err error) bool {
	return errors.Is(err, httpclient.ErrRedirect) || errors.Is(err, httpclient.ErrWebPage)
}

// permanent reports an error that no retry can fix, and that the rest of the run can do without.
func permanent(err error) bool {
	class := classify(err)
	return class == unsupported || class == denied || class == rejected
}

// area is what a permanent error stops: a whole kind of row or, with a name, the rows of it that need the same
// permission. See [plan.Step.Area].
type area struct{ kind, name string }

// failures collects the errors that did not end the run.
type failures struct {
	// stopped holds why no more is written in an area.
	stopped map[area]error
	// postponed holds the errors of the writes that a later run may get through.
	postponed []error
	// streak counts the failed writes since the last success.
	streak int
}

// countTransient records a write that failed and may yet succeed, and returns the streak.
func (f *failures) countTransient(err error, retried bool) int {
	if !retried {
		f.postponed = append(f.postponed, err)
	}
	if errors.Is(err, httpclient.ErrNoReply) { // each takes most of a minute, so two in a row are enough
		f.streak += maxStreak / 2
	} else if !errors.Is(err, errChanged) {
		f.streak++
	}
	return f.streak
}

func (f *failures) stop(a area, err error) { f.stopped[a] = cmp.Or(f.stopped[a], err) }

// stopReason returns why an area, or its whole kind, was stopped.
func (f *failures) stopReason(a area) error {
	return cmp.Or(f.stopped[area{kind: a.kind}], f.stopped[a])
}

// kindStopped reports whether any of these kinds was stopped as a whole.
func (f *failures) kindStopped(kinds ...string) bool {
	return slices.ContainsFunc(kinds, func(kind string) bool { return f.stopReason(area{kind: kind}) != nil })
}

// takeDenial keeps a missing right for some kinds out of the run's error, for a gap to report it instead.
func (f *failures) takeDenial(kinds ...string) (denial error) {
	for a, err := range f.stopped {
		if slices.Contains(kinds, a.kind) && classify(err) == denied {
			denial = err
			delete(f.stopped, a)
		}
	}
	return denial
}

// afterRead returns the error of a read if it ends the run. A permanent one stops only its kind of row.
func (f *failures) afterRead(kind string, err error) error {
	if err == nil {
		return nil
	}
	if err = fmt.Errorf("reading each %s: %w", kind, err); !permanent(err) {
		return err
	}
	f.stop(area{kind: kind}, err)
	return nil
}

// conclude returns the error of a run that has ended with err.
func (f *failures) conclude(err error) error {
	switch {
	case httpclient.Status(err) == http.StatusUnauthorized:
		return fmt.Errorf("%w: Blindata does not accept the user, key and tenant; %w", err, errclass.ErrSetup)
	case wrongAddress(err):
		return fmt.Errorf("%w: BLINDATA_URL %w", err, errclass.ErrSetup)
	case err == nil && len(f.postponed) > 0:
		err = fmt.Errorf("%d of the writes failed, first %w", len(f.postponed), f.postponed[0])
	}
	var reasons []string
	for _, reason := range f.stopped {
		reasons = append(reasons, reason.Error())
	}
	slices.Sort(reasons)
	stopped := "stopped " + strings.Join(slices.Compact(reasons), "; ") + ". Run `dflineage check`"
	switch {
	case len(reasons) == 0:
		return err
	case err != nil: // which may be transient, and so must not become a matter of set-up
		return fmt.Errorf("%w; also %s", err, stopped)
	}
	return fmt.Errorf("%s: Blindata %w", stopped, errclass.ErrSetup)
}
