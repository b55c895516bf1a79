package state

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"
)

func TestAHolderThatWakesAfterItsLeaseSendsNothing(t *testing.T) {
	var arrived atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { arrived.Add(1) }))
	defer server.Close()
	store := New(NewFolder(t.TempDir()))
	lease, err := store.Acquire(t.Context(), Entry{header: header{FormatVersion}, Name: "lease.json"}, Request{})
	if err != nil {
		t.Fatal(err)
	}
	defer lease.Close()

	err = lease.Do(t.Context(), func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, time.Minute) // as a sink's requests have
		defer cancel()
		for range 5 {
			request, _ := http.NewRequestWithContext(ctx, http.MethodPost, server.URL, nil)
			if reply, err := server.Client().Do(request); err == nil {
				reply.Body.Close()
			}
			lease.validUntil.Store(time.Now().UnixNano()) // the wall clock has moved on, and no timer has fired
		}
		return nil
	})
	if !errors.Is(err, ErrLeaseLost) || arrived.Load() != 1 {
		t.Errorf("%d requests arrived, and the error is %v", arrived.Load(), err)
	}
}
