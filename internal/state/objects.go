package state

import (
	"context"
	"errors"
	"io"
)

// Objects is a flat store of named objects with compare-and-swap: a Cloud Storage
// bucket, or a [Folder]. Names are slash-separated. A generation is any non-zero
// number that changes when the object's content does.
type Objects interface {
	// Get returns an object, or an error that is [io/fs.ErrNotExist].
	Get(ctx context.Context, name string) (data []byte, generation int64, err error)
	// Put writes an object, whatever it held.
	Put(ctx context.Context, name string, data []byte) error
	// Download and Upload are Get and Put for an object that is too large to hold. They may call
	// the function again after a fault. An upload whose function fails leaves the object as it was.
	Download(ctx context.Context, name string, read func(io.Reader) error) error
	Upload(ctx context.Context, name string, write func(io.Writer) error) error
	// Swap writes an object if it is still at the generation, where 0 means absent,
	// and returns the new one. Otherwise it returns [ErrConflict].
	Swap(ctx context.Context, name string, data []byte, generation int64) (int64, error)
	// Delete removes an object; an absent one is no error. With a generation other
	// than 0 it returns [ErrConflict] if the object is at another.
	Delete(ctx context.Context, name string, generation int64) error
	// List returns the names of all objects below a prefix that ends in a slash.
	List(ctx context.Context, prefix string) ([]string, error)
}

// ErrConflict says that an object is not at the expected generation. A write that
// succeeded, lost its reply and was sent again meets it too.
var ErrConflict = errors.New("the object was changed by another writer")
