package parallel_test

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/dflineage/dflineage/internal/errclass"
	"github.com/dflineage/dflineage/internal/parallel"
)

func TestMapKeepsOrderAndLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		got, err := parallel.Map(t.Context(), 2, []int{1, 2, 3, 4, 5}, func(n int) (int, error) {
			time.Sleep(time.Second)
			return n * n, nil
		})
		if err != nil || !slices.Equal(got, []int{1, 4, 9, 16, 25}) || time.Since(start) != 3*time.Second {
			t.Errorf("got %v and %v after %s", got, err, time.Since(start))
		}
	})
}

func TestForEachStartsNoMore(t *testing.T) {
	ended, cancel := context.WithCancelCause(t.Context())
	cancel(io.ErrClosedPipe)
	for name, test := range map[string]struct {
		ctx   context.Context
		fail  func() error
		want  error
		calls int32
	}{
		"after an error":      {t.Context(), func() error { return io.EOF }, io.EOF, 1},
		"after a panic":       {t.Context(), func() error { panic("SELECT secret") }, errclass.ErrInternal, 1},
		"after a context end": {ended, func() error { return nil }, io.ErrClosedPipe, 0},
	} {
		var calls atomic.Int32
		err := parallel.ForEach(test.ctx, 1, make([]int, 10), func(int) error {
			calls.Add(1)
			return test.fail()
		})
		if !errors.Is(err, test.want) || calls.Load() != test.calls {
			t.Fatalf("%s: %d calls, and the error %v", name, calls.Load(), err)
		}
		if p, ok := errors.AsType[*parallel.PanicError](err); ok && strings.Contains(p.Error()+p.Stack, "secret") {
			t.Errorf("the panic's value is in %v or its stack", p)
		}
	}
}
