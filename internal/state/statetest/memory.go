// Package statetest holds a state store in memory, for tests.
package statetest

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/dflineage/dflineage/internal/state"
)

// Memory implements [state.Objects]. The zero value is empty.
type Memory struct {
	// Intercept, if set, stands around each call. It may fail it before or after calling do.
	Intercept func(ctx context.Context, method, name string, do func() error) error

	mu      sync.Mutex
	objects map[string]object
	last    int64
}

type object struct {
	data       []byte
	generation int64
}

func (m *Memory) call(ctx context.Context, method, name string, do func() error) error {
	locked := func() error {
		m.mu.Lock()
		defer m.mu.Unlock()
		return do()
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if m.Intercept != nil {
		return m.Intercept(ctx, method, name, locked)
	}
	return locked()
}

func (m *Memory) write(name string, data []byte) int64 {
	if m.objects == nil {
		m.objects = map[string]object{}
	}
	m.last++
	m.objects[name] = object{slices.Clone(data), m.last}
	return m.last
}

// Get implements [state.Objects].
func (m *Memory) Get(ctx context.Context, name string) (data []byte, generation int64, err error) {
	err = m.call(ctx, "Get", name, func() error {
		stored, ok := m.objects[name]
		if !ok {
			return fs.ErrNotExist
		}
		data, generation = slices.Clone(stored.data), stored.generation
		return nil
	})
	return data, generation, err
}

// Put implements [state.Objects].
func (m *Memory) Put(ctx context.Context, name string, data []byte) error {
	return m.call(ctx, "Put", name, func() error { m.write(name, data); return nil })
}

// Download implements [state.Objects], as a Get.
func (m *Memory) Download(ctx context.Context, name string, read func(io.Reader) error) error {
	data, _, err := m.Get(ctx, name)
	if err != nil {
		return err
	}
	return read(bytes.NewReader(data))
}

// Upload implements [state.Objects], as a Put.
func (m *Memory) Upload(ctx context.Context, name string, write func(io.Writer) error) error {
	var data bytes.Buffer
	if err := write(&data); err != nil {
		return err
	}
	return m.Put(ctx, name, data.Bytes())
}

// Swap implements [state.Objects].
func (m *Memory) Swap(ctx context.Context, name string, data []byte, generation int64) (next int64, err error) {
	err = m.call(ctx, "Swap", name, func() error {
		if m.objects[name].generation != generation {
			return state.ErrConflict
		}
		next = m.write(name, data)
		return nil
	})
	return next, err
}

// Delete implements [state.Objects].
func (m *Memory) Delete(ctx context.Context, name string, generation int64) error {
	return m.call(ctx, "Delete", name, func() error {
		if current, ok := m.objects[name]; ok && generation != 0 && current.generation != generation {
			return state.ErrConflict
		}
		delete(m.objects, name)
		return nil
	})
}

// List implements [state.Objects].
func (m *Memory) List(ctx context.Context, prefix string) (names []string, err error) {
	err = m.call(ctx, "List", prefix, func() error {
		names = slices.DeleteFunc(slices.Sorted(maps.Keys(m.objects)), func(name string) bool {
			return !strings.HasPrefix(name, prefix)
		})
		return nil
	})
	return names, err
}
