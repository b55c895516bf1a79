package errclass_test

import (
	"errors"
	"fmt"
	"io"
	"testing"

	"github.com/dflineage/dflineage/internal/errclass"
)

func TestRetryable(t *testing.T) {
	denied := fmt.Errorf("reading: %w", errclass.ErrDenied)
	for name, test := range map[string]struct {
		err  error
		want bool
	}{
		"no error":             {nil, false},
		"no class":             {io.EOF, true},
		"wrapped class":        {denied, false},
		"summary of none":      {errclass.Summarize(nil, nil), false},
		"summary of both":      {errclass.Summarize(denied, nil, io.EOF), true},
		"summary of permanent": {errclass.Summarize(denied, errclass.ErrSetup), false},
	} {
		if got := errclass.Retryable(test.err); got != test.want {
			t.Errorf("%s: Retryable(%v) = %v", name, test.err, got)
		}
	}
}

func TestOfStatus(t *testing.T) {
	for status, want := range map[int]error{
		302: errclass.ErrSetup, 400: errclass.ErrInvalid, 401: errclass.ErrSetup, 403: errclass.ErrDenied,
		404: errclass.ErrNotFound, 408: nil, 409: errclass.ErrInvalid, 429: nil, 501: errclass.ErrSetup, 503: nil,
	} {
		if got := errclass.OfStatus(status); !errors.Is(got, want) {
			t.Errorf("OfStatus(%d) = %v, want %v", status, got, want)
		}
	}
}
