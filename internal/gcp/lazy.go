package gcp

import (
	"context"
	"fmt"
	"io"
	"sync"

	"google.golang.org/api/option"

	"github.com/dflineage/dflineage/internal/errclass"
)

// lazy makes a client once. Unlike [sync.OnceValues] it does not remember a failure.
type lazy[T any] struct {
	create  func(context.Context, ...option.ClientOption) (*T, error)
	options []option.ClientOption

	mu     sync.Mutex
	client *T
}

func (l *lazy[T]) get() (*T, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.client == nil {
		// A client keeps this context to refresh its tokens, long after the first request.
		client, err := l.create(context.Background(), l.options...)
		if err != nil {
			return nil, fmt.Errorf("connecting to Google %w: %w", errclass.ErrSetup, err)
		}
		l.client = client
	}
	return l.client, nil
}

func (l *lazy[T]) close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if closer, ok := any(l.client).(io.Closer); ok && l.client != nil {
		return closer.Close()
	}
	return nil
}
