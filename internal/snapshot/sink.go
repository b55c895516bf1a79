// Package snapshot keeps an environment's lineage.json and its explorer page in the state store.
//
// It is the sink that is always there. The stored snapshot is also what the next release is
// measured against: [Loss] tells how much that would withdraw, and [RestoreSchemas] gives back
// the schemas that have gone missing since.
package snapshot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"io/fs"
	"slices"

	"github.com/dflineage/dflineage/internal/errclass"
	"github.com/dflineage/dflineage/internal/explorer"
	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/internal/state"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
)

const (
	// Name names the sink, and the kind of its changes.
	Name = "snapshot"

	jsonFile = "lineage.json"
	pageFile = "lineage.html"
)

// Sink stores snapshots.
type Sink struct{ Objects state.Objects }

// Name implements [sink.Sink].
func (Sink) Name() string { return Name }

// IsAmong reports whether the names of an environment's stored files include all of a snapshot's.
func IsAmong(files []string) bool {
	return slices.Contains(files, jsonFile) && slices.Contains(files, pageFile)
}

// Read returns an environment's snapshot. It is nil if there is none, or it is damaged.
// What it has in common with the live result takes no more memory.
func Read(
	ctx context.Context, objects state.Objects, env dataform.Environment, live *lineage.Result,
) (*lineage.Snapshot, error) {
	return read(ctx, objects, env, &lineage.SnapshotReader{Like: live})
}

func read(
	ctx context.Context, objects state.Objects, env dataform.Environment, reader *lineage.SnapshotReader,
) (snapshot *lineage.Snapshot, _ error) {
	name := state.Path(env, jsonFile)
	var damage error
	err := objects.Download(ctx, name, func(r io.Reader) error {
		stream := &faultReader{Reader: r}
		snapshot, damage = reader.Read(stream)
		return stream.err
	})
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("reading %s: %w", name, err)
	case errors.Is(damage, lineage.ErrNewerFormat):
		return nil, fmt.Errorf("%s: %w (%w)", name, damage, errclass.ErrSetup)
	}
	return snapshot, nil
}

// faultReader keeps the error of a failed download, which must not pass for a damaged file.
type faultReader struct {
	io.Reader
	err error
}

func (r *faultReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if err != io.EOF {
		r.err = cmp.Or(r.err, err)
	}
	return n, err
}

// Publish implements [sink.Sink].
func (s Sink) Publish(ctx context.Context, job *sink.Job) sink.Result {
	if job.Live == nil {
		return s.withdraw(ctx, job)
	}
	next, skipReason := build(job)
	result := sink.Result{SkipReason: skipReason}
	isFirst := job.Previous == nil
	changed := isFirst || job.Previous.Compilation.ID != next.Compilation.ID || measure(job.Previous) != measure(next)
	job.Previous = nil // making the page needs its memory
	err := s.store(ctx, job, next, changed)
	if err != nil {
		return result.End(err)
	}
	switch {
	case isFirst:
		result.Changes = change(sink.Create, job)
	case changed:
		result.Changes = change(sink.Update, job)
	}
	if job.Live.Complete() { // or else they may be runs of actions that the errors hide
		for _, invocation := range job.Invocations {
			result.Recorded = append(result.Recorded, invocation.ID)
		}
	}
	return result.End(nil)
}

func change(verb sink.Verb, job *sink.Job) []sink.Change {
	return []sink.Change{{Verb: verb, Kind: Name, Name: state.Path(job.Environment, jsonFile)}}
}

// store writes the page and the snapshot, unless the stored ones are the same.
func (s Sink) store(ctx context.Context, job *sink.Job, next *lineage.Snapshot, changed bool) (err error) {
	if job.DryRun {
		return nil
	}
	// The page goes first, so that it is current whenever the snapshot is.
	if changed || job.Repair {
		err = s.put(ctx, job, pageFile, func(w io.Writer) error {
			return explorer.Write(ctx, w, []*lineage.Snapshot{next}, explorer.Options{IncludeSQL: job.IncludeSQL})
		})
	}
	if changed && err == nil {
		err = s.put(ctx, job, jsonFile, next.WriteJSON)
	}
	return err
}

func (s Sink) put(ctx context.Context, job *sink.Job, file string, write func(io.Writer) error) error {
	job.Progress("writing "+file, 0, 0)
	return put(ctx, s.Objects, state.Path(job.Environment, file), write)
}

func put(ctx context.Context, objects state.Objects, name string, write func(io.Writer) error) error {
	if err := objects.Upload(ctx, name, write); err != nil {
		return fmt.Errorf("writing %s: %w", name, err)
	}
	return nil
}

func (s Sink) withdraw(ctx context.Context, job *sink.Job) sink.Result {
	if !job.DryRun {
		for _, file := range []string{pageFile, jsonFile} {
			name := state.Path(job.Environment, file)
			if err := s.Objects.Delete(ctx, name, 0); err != nil {
				return sink.Result{}.End(fmt.Errorf("deleting %s: %w", name, err))
			}
		}
	}
	return sink.Result{Changes: change(sink.Delete, job)}
}

// A digest tells the texts of two snapshots apart.
type digest struct {
	size int
	sum  uint64
}

var digestSeed = maphash.MakeSeed()

func measure(snapshot *lineage.Snapshot) digest {
	var w digestWriter
	w.hash.SetSeed(digestSeed)
	_ = snapshot.WriteJSON(&w) // it fails again when it is stored
	return digest{w.size, w.hash.Sum64()}
}

type digestWriter struct {
	size int
	hash maphash.Hash
}

func (w *digestWriter) Write(p []byte) (int, error) {
	w.size += len(p)
	return w.hash.Write(p)
}
