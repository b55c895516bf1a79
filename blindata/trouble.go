package blindata

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/dflineage/dflineage/blindata/api"
	"github.com/dflineage/dflineage/blindata/plan"
	"github.com/dflineage/dflineage/internal/errclass"
	"github.com/dflineage/dflineage/internal/httpclient"
)

// trouble is how far a failed request reaches.
type trouble int

const (
	fatal    trouble = iota // the run cannot go on
	mismatch                // this Blindata is not as we assumed: the kind of row stops
	denied                  // a right is missing: the rows that need it stop
	refused                 // the server will not take this row
	taken                   // the row's key is in use, or others still point at the row
	unsure                  // the write may have happened
	passing                 // a later run may do better
)

var (
	errLookAgain = errors.New("the row has to be read again")
	errReadBack  = errors.New("did not read back as sent")
)

// retryLater is when to try again what only a person can put right.
const retryLater = 15 * time.Minute

func classify(err error) trouble {
	switch status := httpclient.Status(err); {
	case status == http.StatusUnauthorized, errors.Is(err, httpclient.ErrRedirect),
		errors.Is(err, context.DeadlineExceeded):
		return fatal
	case status == http.StatusNotFound, status == http.StatusMethodNotAllowed, status == http.StatusNotImplemented,
		status == http.StatusUnsupportedMediaType, errors.Is(err, api.ErrShape), errors.Is(err, errReadBack):
		return mismatch
	case status == http.StatusForbidden:
		return denied
	case status == http.StatusConflict, errors.Is(err, plan.ErrTaken):
		return taken
	case errors.Is(err, httpclient.ErrUnsure), errors.Is(err, errLookAgain):
		return unsure
	case status/100 == 4 && status != http.StatusTooManyRequests && status != http.StatusRequestTimeout:
		return refused
	}
	return passing
}

// lasting reports whether no retry can mend an error.
func lasting(err error) bool {
	t := classify(err)
	return t == mismatch || t == denied || t == refused
}

// troubles is what went wrong in a run that went on.
type troubles struct {
	// stopped holds why no more is written of a kind, or of one [plan.Goal.Area] in it.
	stopped map[string]error
	// faults counts the writes that a later run may get through. streak counts those since the last success.
	faults, streak int
	firstFault     error
}

func area(kind, name string) string { return kind + " " + name }

// stop ends the work on a kind of row, or on an area of it. The caller holds the lock.
func (t *troubles) stop(what string, err error) {
	if t.stopped[what] == nil {
		t.stopped[what] = err
	}
}

// halted reports whether a kind of row was stopped as a whole.
func (t *troubles) halted(kind string) bool { return t.stopped[kind] != nil }

// excuse keeps a missing right for a kind out of the run's error, as a gap reports it. It returns that refusal.
func (t *troubles) excuse(kind string) (refusal error) {
	maps.DeleteFunc(t.stopped, func(what string, err error) bool {
		excused := classify(err) == denied && (what == kind || strings.HasPrefix(what, area(kind, "")))
		if excused {
			refusal = err
		}
		return excused
	})
	return refusal
}

// doubtMemory has the next run read everything, since a write that is turned down
// may have pointed at a row that someone deleted. The caller holds the lock.
func (r *run) doubtMemory() {
	if r.memory.Full {
		r.memory.Refused = true
	} else if !r.memory.Refused {
		r.memory.Doubted = true
		r.revisit(0)
	}
}

// afterRead turns the error of a read into that of the run. What no retry can mend stops only that kind of row.
func (r *run) afterRead(kind string, err error) error {
	if err == nil {
		return nil
	}
	err = fmt.Errorf("reading each %s: %w", kind, err)
	if !lasting(err) {
		return err
	}
	r.locked(func() { r.stop(kind, err) })
	return nil
}

// conclude returns the error of a run that has ended with err.
func (r *run) conclude(err error) error {
	switch {
	case httpclient.Status(err) == http.StatusUnauthorized:
		return fmt.Errorf("%w: Blindata does not accept the user, key and tenant; %w", err, errclass.ErrSetup)
	case errors.Is(err, httpclient.ErrRedirect):
		return fmt.Errorf("%w: BLINDATA_URL %w", err, errclass.ErrSetup)
	case err == nil && r.faults > 0:
		err = fmt.Errorf("%d of the writes failed, first %w", r.faults, r.firstFault)
	}
	var reasons []string
	for _, what := range slices.Sorted(maps.Keys(r.stopped)) {
		reasons = append(reasons, r.stopped[what].Error())
	}
	if len(reasons) == 0 {
		return err
	}
	stopped := "stopped " + strings.Join(reasons, "; ") + ". Run `dflineage check`"
	if err != nil { // which may pass, and so must be retried
		return fmt.Errorf("%w; also %s", err, stopped)
	}
	return fmt.Errorf("%s: Blindata %w", stopped, errclass.ErrSetup)
}
