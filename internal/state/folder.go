package state

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"hash/crc64"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// Folder keeps [Objects] as files that several processes may share. A file is
// replaced by renaming, so a killed writer leaves the old content or the new, and
// under a lock on the folder, as Windows cannot replace a file that is being read.
// A generation is a checksum of the content.
type Folder struct{ dir string }

// NewFolder returns the store in a folder, which the first write creates.
func NewFolder(dir string) *Folder { return &Folder{dir} }

// Names that start with a dot are the folder's own, and no object has one.
const (
	lockFile    = ".lock"
	partialFile = ".partial"
	holdersDir  = ".holders"
)

// Get implements [Objects].
func (f *Folder) Get(ctx context.Context, name string) (data []byte, generation int64, err error) {
	err = f.shared(ctx, func() (err error) {
		data, generation, err = f.read(name)
		return err
	})
	return data, generation, err
}

// Download implements [Objects].
func (f *Folder) Download(ctx context.Context, name string, read func(io.Reader) error) error {
	var file *os.File
	open := func() (err error) {
		if file, err = os.Open(f.path(name)); err == nil && runtime.GOOS == "windows" {
			defer file.Close()
			err, file = read(file), nil
		}
		return err
	}
	// Elsewhere an open file outlasts its replacement, so a long read need keep no lease from being renewed.
	if err := f.shared(ctx, open); err != nil || file == nil {
		return err
	}
	defer file.Close()
	return read(file)
}

// Upload implements [Objects]. It writes beside the object, and locks the folder only to rename.
func (f *Folder) Upload(ctx context.Context, name string, write func(io.Writer) error) error {
	path := f.path(name)
	// Leftovers of a killed writer may be large. Only a lease's holder uploads, so no other has one under way.
	dir := filepath.Dir(path)
	leftovers, _ := fs.Glob(os.DirFS(dir), partialFile+"-*")
	for _, leftover := range leftovers {
		_ = os.Remove(filepath.Join(dir, leftover))
	}
	partial := filepath.Join(dir, partialFile+"-"+rand.Text())
	defer os.Remove(partial) //nolint:errcheck // it is gone if all went well
	if err := create(partial, write); err != nil {
		return err
	}
	return f.locked(ctx, func() error { return os.Rename(partial, path) })
}

func (f *Folder) shared(ctx context.Context, do func() error) error {
	// A reader creates nothing. With no lock file, nobody has written yet.
	lock := flock.New(filepath.Join(f.dir, lockFile), flock.SetFlag(os.O_RDONLY))
	if _, err := lock.TryRLockContext(ctx, time.Millisecond); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("locking the state folder: %w", err)
	}
	defer lock.Close()
	return do()
}

// Put implements [Objects].
func (f *Folder) Put(ctx context.Context, name string, data []byte) error {
	return f.locked(ctx, func() error { return f.write(name, data) })
}

// Swap implements [Objects].
func (f *Folder) Swap(ctx context.Context, name string, data []byte, generation int64) (int64, error) {
	return checksum(data), f.locked(ctx, func() error {
		_, current, err := f.read(name)
		switch {
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			return err
		case current != generation:
			return ErrConflict
		}
		return f.write(name, data)
	})
}

// Delete implements [Objects].
func (f *Folder) Delete(ctx context.Context, name string, generation int64) error {
	return f.locked(ctx, func() error {
		_, current, err := f.read(name)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case generation != 0 && current != generation:
			return ErrConflict
		}
		return os.Remove(f.path(name))
	})
}

// List implements [Objects].
func (f *Folder) List(_ context.Context, prefix string) ([]string, error) {
	var names []string
	err := fs.WalkDir(os.DirFS(f.path(prefix)), ".", func(path string, entry fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if err != nil || entry.IsDir() || strings.HasPrefix(entry.Name(), ".") {
			return err
		}
		if name, err := url.PathUnescape(path); err == nil {
			names = append(names, prefix+name)
		}
		return nil
	})
	return names, err
}

// path escapes the colon of a project such as example.com:shop, which Windows refuses.
func (f *Folder) path(name string) string {
	return filepath.Join(f.dir, filepath.FromSlash(strings.ReplaceAll(name, ":", "%3A")))
}

func (f *Folder) locked(ctx context.Context, do func() error) error {
	if err := os.MkdirAll(f.dir, 0o777); err != nil {
		return fmt.Errorf("creating the state folder: %w", err)
	}
	lock := flock.New(filepath.Join(f.dir, lockFile), flock.SetPermissions(0o666))
	if _, err := lock.TryLockContext(ctx, time.Millisecond); err != nil {
		return fmt.Errorf("locking the state folder: %w", err)
	}
	defer lock.Close()
	return do()
}

func (f *Folder) read(name string) ([]byte, int64, error) {
	data, err := os.ReadFile(f.path(name))
	if err != nil {
		return nil, 0, err
	}
	return data, checksum(data), nil
}

func (f *Folder) write(name string, data []byte) error {
	path := f.path(name)
	partial := filepath.Join(filepath.Dir(path), partialFile)
	if err := create(partial, func(w io.Writer) error { _, err := w.Write(data); return err }); err != nil {
		return err
	}
	return os.Rename(partial, path)
}

func create(path string, write func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Sync(), file.Close())
}

// checksum is never 0, which stands for an absent object.
func checksum(data []byte) int64 { return int64(crc64.Checksum(data, crc64.MakeTable(crc64.ECMA)) | 1) }

// markAlive locks a file for as long as a lease's holder lives. The system unlocks it if the process is killed.
func (f *Folder) markAlive(owner string) (unmark func(), err error) {
	lock := flock.New(f.holderFile(owner), flock.SetPermissions(0o666))
	err = os.MkdirAll(filepath.Dir(lock.Path()), 0o777)
	if err == nil {
		err = lock.Lock()
	}
	if err != nil {
		return nil, fmt.Errorf("writing to the state folder: %w", err)
	}
	return func() { discard(lock) }, nil
}

func (f *Folder) isDead(owner string) bool {
	lock := flock.New(f.holderFile(owner), flock.SetFlag(os.O_RDONLY))
	free, err := lock.TryRLock()
	if free {
		discard(lock)
	}
	return free || errors.Is(err, fs.ErrNotExist)
}

func (f *Folder) holderFile(owner string) string {
	return filepath.Join(f.dir, holdersDir, url.QueryEscape(owner)+".lock")
}

func discard(lock *flock.Flock) {
	_ = lock.Close()
	_ = os.Remove(lock.Path()) // a file that is left over is empty, and harms nothing
}
