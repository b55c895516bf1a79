// Package parallel runs work on a bounded number of goroutines, and keeps a panic in
// any of them from ending the process.
package parallel

import (
	"context"
	"fmt"
	"runtime/debug"

	"golang.org/x/sync/errgroup"

	"github.com/dflineage/dflineage/internal/errclass"
)

// ForEach calls do for each item, in order, and at most limit at once. After the first
// error, or once ctx has ended, it starts no more. It waits for the calls under way, and
// returns that error or the context's cause. A panic is a [PanicError].
func ForEach[T any](ctx context.Context, limit int, items []T, do func(T) error) error {
	_, err := Map(ctx, limit, items, func(item T) (struct{}, error) { return struct{}{}, do(item) })
	return err
}

// Map is [ForEach] with a result for each item. That of an item that never started is zero.
func Map[T, R any](ctx context.Context, limit int, items []T, do func(T) (R, error)) ([]R, error) {
	results := make([]R, len(items))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(max(limit, 1))
	for i, item := range items {
		stopped := ctx.Err() != nil
		group.Go(func() error {
			if ctx.Err() != nil { // also if it ended while this waited for a goroutine
				return context.Cause(ctx)
			}
			return Guard(func() (err error) {
				results[i], err = do(item)
				return err
			})
		})
		if stopped {
			break
		}
	}
	return results, group.Wait()
}

// Guard calls do, and returns a [PanicError] if it panics. Every goroutine runs under it.
func Guard(do func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = &PanicError{Type: fmt.Sprintf("%T", value), Stack: string(debug.Stack())}
		}
	}()
	return do()
}

// PanicError is a panic without its value, which may hold SQL or a secret.
type PanicError struct {
	Type  string // of the value
	Stack string // for the log
}

func (e *PanicError) Error() string {
	return fmt.Sprintf("%v: a panic with a %s", errclass.ErrInternal, e.Type)
}

// Unwrap makes a panic permanent.
func (*PanicError) Unwrap() error { return errclass.ErrInternal }
