package handlers

import (
	"errors"
	"fmt"
	"log/slog"

	"github.com/dflineage/dflineage/internal/errclass"
	"github.com/dflineage/dflineage/internal/parallel"
)

var (
	errOutOfTime = fmt.Errorf("the deadline came first (%w)", errclass.ErrSetup)
	errStalled   = fmt.Errorf("runs keep ending at the deadline with nothing done: "+
		"raise the deadline, or the sinks' rate limits (%w)", errclass.ErrSetup)
)

// guard turns a panic into an error, and logs the stack of any panic behind the error.
func guard(log *slog.Logger, do func() error) error {
	err := parallel.Guard(do)
	if panicked, ok := errors.AsType[*parallel.PanicError](err); ok {
		log.Error("recovered from a panic", "error", panicked, "stack", panicked.Stack)
	}
	return err
}
