// Package state remembers, for each environment, who is working on it and what each
// sink was last given.
//
// The lease, the work that is waiting for it and the record of what was published
// are one small object, changed only by compare-and-swap. So one read tells whether
// there is anything to do, a run writes the object twice, and a holder that lost its
// lease cannot record anything. What is large lives in objects beside it, which only
// the holder writes.
package state

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/dflineage/dflineage/internal/errclass"
	"github.com/dflineage/dflineage/lineage/dataform"
)

// FormatVersion is the version of the objects that this package encodes.
const FormatVersion = 1

const (
	environments = "environments/"
	entryFile    = "state.json"
)

// Path returns the name of one of an environment's objects.
func Path(env dataform.Environment, file string) string {
	return environments + env.String() + "/" + file
}

// Store is the state of one deployment.
type Store struct{ objects Objects }

// New returns the store in the objects.
func New(objects Objects) *Store { return &Store{objects} }

// Entry is an environment's state.json, or a repository's lease.json, as it was read.
type Entry struct {
	header
	// Name guards against a file system that takes two names for one.
	Name   string  `json:"name"`
	Holder *Holder `json:"lease,omitempty"`
	// Pending is what was asked while the lease was held, or was left undone.
	Pending *Request `json:"pending,omitempty"`
	// ReleasedBy lets a holder recognise its last write when the reply was lost.
	ReleasedBy string `json:"releasedBy,omitempty"`
	Record     Record `json:"record,omitzero"`

	generation int64
}

// Exists reports whether the entry is stored.
func (e *Entry) Exists() bool { return e.generation != 0 }

// Idle reports whether no run is under way, has died or is waiting.
func (e *Entry) Idle() bool { return e.Holder == nil && e.Pending == nil }

// Outstanding returns what a run that took the lease now would have to do, beside the request.
func (e *Entry) Outstanding(request Request) Request {
	request = request.merge(e.Pending)
	if e.Holder != nil && time.Now().After(e.Holder.Expires) {
		request = request.merge(e.Holder.leftOver())
	}
	return request
}

// Read returns an environment's entry, which is empty if none is stored.
func (s *Store) Read(ctx context.Context, env dataform.Environment) (Entry, error) {
	return s.read(ctx, Path(env, entryFile))
}

func (s *Store) read(ctx context.Context, name string) (Entry, error) {
	entry := Entry{header: header{FormatVersion}, Name: name}
	generation, err := s.get(ctx, name, &entry)
	if err == nil && entry.Name != name {
		err = fmt.Errorf("%s holds the state of %s, so the store %w", name, entry.Name, errclass.ErrSetup)
	}
	entry.generation = generation
	return entry, err
}

// TryStore stores a record without taking the lease, unless the entry has changed since
// it was read. It is for what another run can work out again.
func (s *Store) TryStore(ctx context.Context, entry Entry, record Record) error {
	entry.Record = record
	if _, err := s.swap(ctx, entry); !errors.Is(err, ErrConflict) {
		return err
	}
	return nil
}

// RequestRepair has an environment's next run repair every sink. A run that lost its lease
// calls it, since its last writes may have arrived after those of the next holder.
func (s *Store) RequestRepair(ctx context.Context, env dataform.Environment) error {
	entry, err := s.Read(ctx, env)
	if err != nil {
		return err
	}
	_, err = s.update(ctx, entry, func(e *Entry) bool {
		requested := e.Pending != nil && e.Pending.Force
		e.Pending = new(Request{Force: true}.merge(e.Pending))
		return !requested
	})
	return err
}

func (s *Store) swap(ctx context.Context, entry Entry) (Entry, error) {
	data, err := json.MarshalIndent(entry, "", " ")
	if err == nil {
		entry.generation, err = s.objects.Swap(ctx, entry.Name, data, entry.generation)
	}
	if err != nil {
		return entry, fmt.Errorf("writing %s: %w", entry.Name, err)
	}
	return entry, nil
}

// update applies a change to an entry, starting from the copy at hand and reading it
// again after each conflict. The change says whether there is anything to write.
func (s *Store) update(ctx context.Context, entry Entry, change func(*Entry) bool) (Entry, error) {
	for change(&entry) {
		written, err := s.swap(ctx, entry)
		if !errors.Is(err, ErrConflict) {
			return written, err
		}
		entry, err = s.read(ctx, entry.Name)
		if err != nil {
			return entry, err
		}
	}
	return entry, nil
}

// Environments returns the names of the files of each environment that has an entry, below
// PROJECT[/LOCATION[/REPOSITORY[/RELEASE]]] or anywhere.
func (s *Store) Environments(ctx context.Context, below string) (map[dataform.Environment][]string, error) {
	names, err := s.objects.List(ctx, strings.TrimSuffix(environments+below, "/")+"/")
	if err != nil {
		return nil, fmt.Errorf("listing the stored environments: %w", err)
	}
	files := map[dataform.Environment][]string{}
	for _, name := range names {
		id, file := path.Split(strings.TrimPrefix(name, environments))
		if env, err := dataform.ParseEnvironment(strings.TrimSuffix(id, "/")); err == nil {
			files[env] = append(files[env], file)
		}
	}
	maps.DeleteFunc(files, func(_ dataform.Environment, has []string) bool { return !slices.Contains(has, entryFile) })
	return files, nil
}

type header struct {
	FormatVersion int `json:"formatVersion"`
}

type document struct {
	header
	Content any `json:"content"`
}

// Load decodes one of an environment's objects, and leaves content alone if there is none.
func (s *Store) Load(ctx context.Context, env dataform.Environment, file string, content any) error {
	_, err := s.get(ctx, Path(env, file), &document{Content: content})
	return err
}

// Save stores what [Store.Load] reads. The caller holds the environment's lease.
func (s *Store) Save(ctx context.Context, env dataform.Environment, file string, content any) error {
	data, err := json.Marshal(document{header{FormatVersion}, content})
	if err == nil {
		err = s.objects.Put(ctx, Path(env, file), data)
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", Path(env, file), err)
	}
	return nil
}

// Remove deletes one of an environment's objects. The caller holds the environment's lease.
func (s *Store) Remove(ctx context.Context, env dataform.Environment, file string) error {
	if err := s.objects.Delete(ctx, Path(env, file), 0); err != nil {
		return fmt.Errorf("deleting %s: %w", Path(env, file), err)
	}
	return nil
}

// get decodes an object and returns its generation, which is 0 if there is none.
func (s *Store) get(ctx context.Context, name string, into any) (int64, error) {
	data, generation, err := s.objects.Get(ctx, name)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	}
	if err != nil {
		return 0, fmt.Errorf("reading %s: %w", name, err)
	}
	// The version is read first, as a newer format need not fit today's types.
	var stored header
	if json.Unmarshal(data, &stored) == nil && stored.FormatVersion > FormatVersion {
		return 0, fmt.Errorf("%s has format version %d, and this dflineage knows only %d: upgrade it (%w)",
			name, stored.FormatVersion, FormatVersion, errclass.ErrSetup)
	}
	if stored.FormatVersion < 1 || json.Unmarshal(data, into) != nil {
		return 0, fmt.Errorf("%s in the state store is damaged: delete it, and the next run rebuilds it (%w)",
			name, errclass.ErrSetup)
	}
	return generation, nil
}
