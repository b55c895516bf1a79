package state

import (
	"context"
	"fmt"
	"path"
	"strings"
)

// A group of environments has an entry like an environment's, with no record. Its joined snapshot
// is stale while the entry has pending work, or a holder that died.

const groups = "groups/"

// GroupPath returns the name of one of a group's objects.
func GroupPath(group, file string) string { return groups + group + "/" + file }

// ReadGroup returns a group's entry, which is empty if none is stored.
func (s *Store) ReadGroup(ctx context.Context, group string) (Entry, error) {
	return s.read(ctx, GroupPath(group, entryFile))
}

// IsDue reports whether an entry has work that no run is doing.
func (s *Store) IsDue(e *Entry) bool { return !e.Idle() && !s.held(e) }

// MarkStale notes that a member of a group has changed. It reports whether the caller is the one to
// queue the rebuild: otherwise that is queued already, or the run that is under way will queue it.
func (s *Store) MarkStale(ctx context.Context, group string) (isFirst bool, err error) {
	entry, err := s.ReadGroup(ctx, group)
	if err != nil {
		return false, err
	}
	_, err = s.update(ctx, entry, func(e *Entry) bool {
		if e.Pending != nil {
			return false // isFirst stays as it is, for the write may have been ours
		}
		isFirst, e.Pending = !s.held(e), &Request{}
		return true
	})
	return isFirst, err
}

// AcquireGroup takes a group's lease with its pending work, or returns [sink.ErrBusy].
func (s *Store) AcquireGroup(ctx context.Context, entry Entry) (*Lease, error) {
	return s.acquire(ctx, entry, nil)
}

// Groups returns the names of the files of each stored group.
func (s *Store) Groups(ctx context.Context) (map[string][]string, error) {
	names, err := s.objects.List(ctx, groups)
	if err != nil {
		return nil, fmt.Errorf("listing the stored groups: %w", err)
	}
	files := map[string][]string{}
	for _, name := range names {
		if group, file := path.Split(strings.TrimPrefix(name, groups)); strings.Count(group, "/") == 1 {
			group = strings.TrimSuffix(group, "/")
			files[group] = append(files[group], file)
		}
	}
	return files, nil
}
