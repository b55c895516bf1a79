package gcp

import (
	"context"
	"errors"
	"testing"

	"google.golang.org/api/option"

	"github.com/dflineage/dflineage/internal/errclass"
)

func TestClientIsMadeOnceAndAFailureIsNotKept(t *testing.T) {
	attempts := 0
	client := lazy[int]{create: func(context.Context, ...option.ClientOption) (*int, error) {
		if attempts++; attempts == 1 {
			return nil, errors.New("no credentials")
		}
		return new(attempts), nil
	}}
	if _, err := client.get(); !errors.Is(err, errclass.ErrSetup) {
		t.Errorf("got error %v, want %v", err, errclass.ErrSetup)
	}
	for range 2 {
		if made, err := client.get(); err != nil || *made != 2 {
			t.Fatalf("got error %v after %d attempts, want the client of the second", err, attempts)
		}
	}
}
