package openlineage

import (
	"bufio"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/dflineage/dflineage/internal/errclass"
)

// file holds an event on each line. Like a catalog, it takes an event that it has already as a no-op.
type file struct {
	path string

	mu    sync.Mutex
	open  *os.File
	lines map[[sha256.Size]byte]bool
}

func (f *file) String() string { return f.path }

// One worker keeps the lines in a stable order.
func (*file) workers() int { return 1 }

func (f *file) send(ctx context.Context, event []byte) ([]byte, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if ctx.Err() != nil { // the lease may be lost
		return nil, context.Cause(ctx)
	}
	if f.open == nil {
		if err := f.load(); err != nil {
			return nil, fmt.Errorf("%w: check OPENLINEAGE_FILE: %w", err, errclass.ErrSetup)
		}
	}
	event = append(event, '\n')
	sum := sha256.Sum256(event)
	if f.lines[sum] {
		return nil, nil
	}
	_, err := f.open.Write(event)
	f.lines[sum] = err == nil
	return nil, err
}

// load opens the file and notes its lines.
func (f *file) load() error {
	if err := os.MkdirAll(filepath.Dir(f.path), 0o777); err != nil {
		return err
	}
	open, err := os.OpenFile(f.path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	if err := f.noteLines(open); err != nil {
		return errors.Join(err, open.Close())
	}
	f.open = open
	return nil
}

func (f *file) noteLines(open *os.File) error {
	f.lines = map[[sha256.Size]byte]bool{}
	info, err := open.Stat()
	if err != nil || !info.Mode().IsRegular() { // a pipe or a terminal has no past
		return err
	}
	for reader := bufio.NewReader(open); ; {
		line, err := reader.ReadBytes('\n')
		switch {
		case err == nil:
			f.lines[sha256.Sum256(line)] = true
		case !errors.Is(err, io.EOF):
			return err
		case len(line) > 0: // a killed run left half a line, which must not spoil the next
			_, err = open.WriteString("\n")
			return err
		default:
			return nil
		}
	}
}

func (f *file) flush() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	open := f.open
	f.open, f.lines = nil, nil
	if open == nil {
		return nil
	}
	return open.Close()
}
