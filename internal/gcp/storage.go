package gcp

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"strings"

	"cloud.google.com/go/storage"
	"google.golang.org/api/iterator"
	"google.golang.org/api/option"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/dflineage/dflineage/internal/gcp/gcpcall"
	"github.com/dflineage/dflineage/internal/state"
)

// Storage opens buckets.
type Storage struct {
	client lazy[storage.Client]
	caller gcpcall.Caller
}

func newStorage(config Config, n *network) *Storage {
	create := func(ctx context.Context, options ...option.ClientOption) (*storage.Client, error) {
		client, err := storage.NewClient(ctx, append(options, storage.WithJSONReads())...)
		if err == nil {
			client.SetRetry(storage.WithPolicy(storage.RetryNever))
		}
		return client, err
	}
	return &Storage{
		client: lazy[storage.Client]{create: create, options: n.rest(config.Endpoints.Storage, "/storage/v1/")},
		caller: newCaller(config, ampleRate),
	}
}

var bucketAddress = regexp.MustCompile(`^gs://([a-z0-9][a-z0-9._-]*)(?:/+(.*?)/*)?$`)

// Bucket returns the state store at gs://BUCKET or gs://BUCKET/FOLDER. It calls nothing.
func (s *Storage) Bucket(address string) (*Bucket, error) {
	match := bucketAddress.FindStringSubmatch(address)
	if match == nil {
		return nil, fmt.Errorf("%q is not gs://BUCKET or gs://BUCKET/FOLDER", address)
	}
	b := &Bucket{service: s, name: match[1]}
	if match[2] != "" {
		b.folder = match[2] + "/"
	}
	return b, nil
}

// Bucket is [state.Objects] on Cloud Storage, whose generation conditions are the compare-and-swap.
type Bucket struct {
	service      *Storage
	name, folder string
}

// Get implements [state.Objects].
func (b *Bucket) Get(ctx context.Context, name string) (data []byte, generation int64, err error) {
	generation, err = b.download(ctx, name, func(r io.Reader) (err error) {
		data, err = io.ReadAll(r)
		return err
	})
	return data, generation, err
}

// Download implements [state.Objects].
func (b *Bucket) Download(ctx context.Context, name string, read func(io.Reader) error) error {
	_, err := b.download(ctx, name, read)
	return err
}

func (b *Bucket) download(ctx context.Context, name string, read func(io.Reader) error) (generation int64, err error) {
	err = b.do(ctx, "reading", name, func(ctx context.Context, bucket *storage.BucketHandle) error {
		reader, err := bucket.Object(b.folder + name).NewReader(ctx)
		if err != nil {
			return err
		}
		generation = reader.Attrs.Generation
		return cmp.Or(read(reader), reader.Close())
	})
	if status.Code(err) == codes.NotFound {
		return 0, fmt.Errorf("reading %s: %w", b.address(name), fs.ErrNotExist)
	}
	return generation, err
}

// Put implements [state.Objects].
func (b *Bucket) Put(ctx context.Context, name string, data []byte) error {
	return b.Upload(ctx, name, writing(data))
}

func writing(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

// Upload implements [state.Objects].
func (b *Bucket) Upload(ctx context.Context, name string, write func(io.Writer) error) error {
	return b.do(ctx, "writing", name, func(ctx context.Context, bucket *storage.BucketHandle) error {
		_, err := upload(ctx, bucket.Object(b.folder+name), write)
		return err
	})
}

// Swap implements [state.Objects].
func (b *Bucket) Swap(ctx context.Context, name string, data []byte, generation int64) (next int64, err error) {
	conditions := storage.Conditions{GenerationMatch: generation, DoesNotExist: generation == 0}
	attempts := 0
	err = b.do(ctx, "writing", name, func(ctx context.Context, bucket *storage.BucketHandle) (err error) {
		attempts++
		next, err = upload(ctx, bucket.Object(b.folder+name).If(conditions), writing(data))
		return err
	})
	if status.Code(err) != codes.FailedPrecondition {
		return next, err
	}
	if attempts > 1 {
		// The other writer may be an earlier attempt, which lost its reply.
		stored, current, err := b.Get(ctx, name)
		if err == nil && bytes.Equal(stored, data) {
			return current, nil
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return 0, err
		}
	}
	return 0, fmt.Errorf("writing %s: %w", b.address(name), state.ErrConflict)
}

func upload(ctx context.Context, object *storage.ObjectHandle, write func(io.Writer) error) (int64, error) {
	ctx, abort := context.WithCancel(ctx)
	defer abort()
	writer := object.NewWriter(ctx)
	writer.ChunkSize = 0 // one request, and no 16 MiB buffer
	if strings.HasSuffix(object.ObjectName(), ".json") {
		writer.ContentType = "application/json" // the client detects HTML, but not this
	}
	if err := write(writer); err != nil {
		abort() // or else closing would store the part that was written
		_ = writer.Close()
		return 0, err
	}
	if err := writer.Close(); err != nil {
		return 0, err
	}
	return writer.Attrs().Generation, nil
}

// Delete implements [state.Objects].
func (b *Bucket) Delete(ctx context.Context, name string, generation int64) error {
	err := b.do(ctx, "deleting", name, func(ctx context.Context, bucket *storage.BucketHandle) error {
		object := bucket.Object(b.folder + name)
		if generation != 0 {
			object = object.If(storage.Conditions{GenerationMatch: generation})
		}
		return object.Delete(ctx)
	})
	switch status.Code(err) {
	case codes.NotFound:
		return nil
	case codes.FailedPrecondition:
		return fmt.Errorf("deleting %s: %w", b.address(name), state.ErrConflict)
	default:
		return err
	}
}

// List implements [state.Objects].
func (b *Bucket) List(ctx context.Context, prefix string) ([]string, error) {
	query := &storage.Query{Prefix: b.folder + prefix}
	if err := query.SetAttrSelection([]string{"Name"}); err != nil {
		return nil, err
	}
	var names []string
	for token := ""; ; {
		var page []*storage.ObjectAttrs
		err := b.do(ctx, "listing", prefix, func(ctx context.Context, bucket *storage.BucketHandle) error {
			page = nil
			next, err := iterator.NewPager(bucket.Objects(ctx, query), pageSize, token).NextPage(&page)
			if err == nil {
				token = next
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		for _, object := range page {
			names = append(names, strings.TrimPrefix(object.Name, b.folder))
		}
		if token == "" {
			return names, nil
		}
	}
}

func (b *Bucket) do(
	ctx context.Context, doing, name string, request func(context.Context, *storage.BucketHandle) error,
) error {
	_, err := call(ctx, b.service.caller, &b.service.client,
		func(ctx context.Context, client *storage.Client) (struct{}, error) {
			err := request(ctx, client.Bucket(b.name))
			if errors.Is(err, storage.ErrObjectNotExist) || errors.Is(err, storage.ErrBucketNotExist) {
				err = &gcpcall.Error{Code: codes.NotFound, Message: err.Error()}
			}
			return struct{}{}, err
		})
	if err != nil {
		return fmt.Errorf("%s %s: %w", doing, b.address(name), err)
	}
	return nil
}

func (b *Bucket) address(name string) string { return "gs://" + b.name + "/" + b.folder + name }
