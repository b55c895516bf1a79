// Package plan decides what to write to Blindata. It makes no request and reads no clock.
//
// [Desired] is what one environment should show, and never changes. Together with the ids that the server has
// given so far (a [Catalog]), it yields a [Set] of goals for each kind of row. [Set.Calculate] compares a set with
// the rows that were read, and returns a [Plan]. A row is matched to its goal by a key: a digest of what
// identifies it, which the server knows nothing of.
//
// Environments share tables, columns and flows. Each puts its own claim on a row (stamp.go), and what the row
// shows is computed from all of its claims. So no environment undoes another, and the order of runs does not
// matter. To withdraw a row is to take our claim off it, and to delete it only if nobody else needs it.
package plan

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"github.com/dflineage/dflineage/blindata/api"
	"github.com/dflineage/dflineage/internal/sink"
)

// Plan lists the steps that take some rows to their goals. Writes go in the order of its fields.
type Plan[T any] struct {
	Create, Update, Withdraw []Step[T]
	// Unchanged rows need no write, and Conflicts are the goals that cannot be met.
	Unchanged, Conflicts []Step[T]
}

// Step is the work on one row.
type Step[T any] struct {
	Verb sink.Verb
	Key  Digest
	Name string
	// Area groups the steps that need the same permission, so that one denial stops them all.
	Area string
	// Withdraw marks a row that is given up. If it is also a Duplicate, that waits until another row meets its goal.
	Withdraw, Duplicate bool
	// Old is the row as it was read, or nil for one to create. New is the row to write. For a
	// deletion, New is the row without our claim, which is written if the row has to stay.
	Old, New *T
	// Reanalyze asks for Blindata's analysis of the row to be dropped before the write.
	Reanalyze bool
	// KeepIfEdited cancels a deletion if people have added members that a list does not show.
	KeepIfEdited bool
	// DeleteIfUnused marks a row that will be deleted once it is known that nothing points at it.
	DeleteIfUnused bool
	// Conflict is why the goal cannot be met.
	Conflict Conflict
	// Adopt holds the row's duplicates, whose claims it takes over.
	Adopt []*T
}

// Kept returns what is left of a deletion whose row has to stay.
func (s Step[T]) Kept() Step[T] {
	s.Verb = sink.Update
	if slices.Equal(api.Base(s.Old).Properties, api.Base(s.New).Properties) {
		s.Verb = NoWrite
	}
	return s
}

// NoWrite is the verb of a step that changes nothing.
const NoWrite sink.Verb = ""

// Conflict is why a goal cannot be met.
//
//nolint:errname // data in a plan, which is an error only once it is reported
type Conflict string

// The conflicts.
//
//nolint:errname // as above
const (
	Taken         Conflict = "belongs to someone else"
	OtherRegion   Conflict = "belongs to a repository of the same name in another region"
	Ambiguous     Conflict = "matches several rows"
	MissingColumn Conflict = "points at a column that is not in the catalog"
)

func (c Conflict) Error() string { return string(c) }

// Calculate plans for the keys that are due, or for all if due is nil. The rows
// must include every one that has such a key.
func (s *Set[T]) Calculate(rows []*T, due func(Digest) bool) Plan[T] {
	byKey := map[Digest][]*T{}
	for _, row := range rows {
		if key := s.Key(row); key != "" && (due == nil || due(key)) {
			byKey[key] = append(byKey[key], row)
		}
	}
	var p Plan[T]
	for _, goal := range s.Goals {
		if goal.Policy != Leave && (due == nil || due(goal.Key)) {
			s.planGoal(&p, goal, byKey[goal.Key])
		}
		delete(byKey, goal.Key)
	}
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		s.planRemovals(&p, key, byKey[key], false)
	}
	return p
}

// Meets reports whether a row, were it the only one with its key, would need no write.
func (s *Set[T]) Meets(goal *Goal[T], row *T) bool {
	var p Plan[T]
	s.planGoal(&p, goal, []*T{row})
	return len(p.Unchanged) > 0
}

func (s *Set[T]) planGoal(p *Plan[T], goal *Goal[T], rows []*T) {
	row, duplicates := s.choose(goal, rows)
	step := Step[T]{Key: goal.Key, Name: goal.Name, Area: "in " + goal.Area}
	if s.keyless {
		step.Adopt = duplicates
	}
	step = s.Revise(step, row)
	if s.unique && len(rows) > 1 {
		step.Conflict = Ambiguous
	}
	if sql, ok := goal.spec.(analyzed[T]); ok && row != nil {
		step.Reanalyze = sql.NeedsAnalysis(row)
	}
	switch {
	case step.Conflict != "":
		p.Conflicts = append(p.Conflicts, step)
		return
	case goal.Policy == CreateOnly && len(rows) > 0:
		p.Unchanged = append(p.Unchanged, Step[T]{Key: goal.Key, Name: goal.Name, Old: rows[0], New: rows[0]})
		return
	case step.Verb == sink.Create:
		p.Create = append(p.Create, step)
	case step.Verb == sink.Update || step.Reanalyze:
		p.Update = append(p.Update, step)
	default:
		p.Unchanged = append(p.Unchanged, step)
	}
	s.planRemovals(p, goal.Key, duplicates, true)
}

// choose picks the row that meets a goal. Every run picks the same: first one that
// is ours, then one that people have written on.
func (s *Set[T]) choose(goal *Goal[T], rows []*T) (chosen *T, duplicates []*T) {
	slices.SortFunc(rows, func(a, b *T) int {
		return cmp.Or(
			trueFirst(s.Owns(a), s.Owns(b)),
			trueFirst(annotated(api.Base(a)), annotated(api.Base(b))),
			cmp.Compare(api.Base(a).UUID, api.Base(b).UUID))
	})
	fixed, isFixed := goal.spec.(unchangeable[T])
	for _, row := range rows {
		if chosen == nil && (!isFixed || fixed.Matches(row)) {
			chosen = row
		} else {
			duplicates = append(duplicates, row)
		}
	}
	return chosen, duplicates
}

func (s *Set[T]) planRemovals(p *Plan[T], key Digest, rows []*T, duplicates bool) {
	if !s.Withdraws() {
		return
	}
	for _, row := range rows {
		step := Step[T]{Key: key, Name: s.Name(row), Area: "removals", Withdraw: true, Duplicate: duplicates}
		if step = s.Revise(step, row); step.Verb != NoWrite {
			p.Withdraw = append(p.Withdraw, step)
		} else if !duplicates {
			p.Unchanged = append(p.Unchanged, step)
		}
	}
}

// Revise returns the step as it applies to a given state of its row, which is nil if there
// is none. A row is read again just before it is written, so that what others wrote survives.
func (s *Set[T]) Revise(step Step[T], row *T) Step[T] {
	next := new(T)
	if row != nil {
		*next = *row // a shallow copy is enough: edits replace lists, and never write into them
	}
	how := keep
	switch {
	case !step.Withdraw:
		for _, duplicate := range step.Adopt {
			adoptClaims(api.Base(next), api.Base(duplicate))
		}
		step.Conflict = s.Goal(step.Key).spec.Apply(next)
	case s.Key(row) != step.Key: // it has become something else since it was planned
	case step.Duplicate && s.keyless:
		how = remove
	case s.Owns(row):
		how = s.Withdraw(next)
	}
	step.Old, step.New, step.Verb = row, next, sink.Update
	step.KeepIfEdited = how == removeIfUnedited || how == removeIfUnused
	step.DeleteIfUnused = how == removeIfUnused && !s.unused[api.Base(row).UUID]
	switch {
	case step.Conflict != "":
		step.Verb = NoWrite
	case row == nil:
		step.Verb = sink.Create
	case how != keep && !step.DeleteIfUnused:
		step.Verb, step.Reanalyze = sink.Delete, how == resetAndRemove
	case reflect.DeepEqual(row, next):
		step.Verb, step.New = NoWrite, row
	}
	return step
}

// trueFirst orders true before false.
func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}
