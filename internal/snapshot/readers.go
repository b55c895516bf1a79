package snapshot

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/internal/state"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/join"
	"github.com/dflineage/dflineage/lineage/schema"
)

const readersFile = "readers.json"

// readers is a group's index, which spares a release from reading every other member's snapshot.
type readers struct {
	FormatVersion int `json:"formatVersion"`
	// Tables holds the members that read each table or wildcard and do not build it.
	Tables map[string][]dataform.Environment `json:"tables"`
}

func readersOf(members []join.Snapshot) *readers {
	index := &readers{state.FormatVersion, map[string][]dataform.Environment{}}
	for _, m := range members {
		isOwn := builtTables(&m.Result)
		for i := range m.Tables {
			if name := m.Tables[i].Name; !isOwn[name] {
				index.Tables[name] = append(index.Tables[name], m.Environment)
			}
		}
	}
	return index
}

// LostRead is an action of another environment that reads what a release no longer builds.
type LostRead struct {
	Environment dataform.Environment `json:"environment"`
	Action      string               `json:"action"`
	// Column is TABLE:COLUMN, or TABLE if all of it is gone.
	Column string `json:"column"`
}

// LostReads returns the direct readers, in the group's other environments, of the columns that next takes away.
// It makes no request if there are no such columns.
func (g Group) LostReads(ctx context.Context, previous *lineage.Snapshot, next *lineage.Result) ([]LostRead, error) {
	lost := lostColumns(&previous.Result, next)
	if len(lost) == 0 {
		return nil, nil
	}
	var index readers
	name := state.GroupPath(g.Name, readersFile)
	text, _, err := g.Objects.Get(ctx, name)
	if err == nil {
		err = json.Unmarshal(text, &index)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("reading %s: %w", name, err)
	}
	envs := map[string]dataform.Environment{}
	for table, readBy := range index.Tables {
		if schema.IsWildcard(table) {
			lost.addWildcard(table)
		}
		for _, env := range readBy {
			if lost[table] != nil && env != previous.Environment {
				envs[env.String()] = env
			}
		}
	}
	var reads []LostRead
	for _, id := range slices.Sorted(maps.Keys(envs)) {
		other, err := read(ctx, g.Objects, envs[id], &lineage.SnapshotReader{SkipDigests: true})
		if err != nil {
			return nil, err
		}
		if other != nil {
			reads = append(reads, lost.readBy(other)...)
		}
	}
	return reads, nil
}

// losses holds the paths that each table loses, the outermost only. An empty one stands for the table.
type losses map[string][]string

func lostColumns(before, after *lineage.Result) losses {
	wasBuilt, isBuilt := builtTables(before), builtTables(after)
	now := make(map[string]*lineage.Table, len(after.Tables))
	for i := range after.Tables {
		now[after.Tables[i].Name] = &after.Tables[i]
	}
	lost := losses{}
	for i := range before.Tables {
		switch t := &before.Tables[i]; {
		case !wasBuilt[t.Name]:
		case !isBuilt[t.Name]:
			lost[t.Name] = []string{""}
		case !now[t.Name].Partial:
			lost.add(t.Name, "", t.Columns, now[t.Name].Columns)
		}
	}
	return lost
}

func (lost losses) add(table, prefix string, before, after []schema.Field) {
	for i, f := range before {
		if i >= len(after) || after[i].Name != f.Name {
			i = slices.IndexFunc(after, func(other schema.Field) bool { return strings.EqualFold(other.Name, f.Name) })
		}
		if i < 0 {
			lost[table] = append(lost[table], prefix+f.Name)
		} else if !after[i].Partial {
			lost.add(table, prefix+f.Name+".", f.Fields, after[i].Fields)
		}
	}
}

// addWildcard gives a pattern the columns that its shards lose. That one shard goes is no loss to it.
func (lost losses) addWildcard(pattern string) {
	for _, table := range slices.Sorted(maps.Keys(lost)) {
		if !schema.IsWildcard(table) && (schema.Shard{Name: table}).Matches(pattern) && lost[table][0] != "" {
			lost[pattern] = append(lost[pattern], lost[table]...)
		}
	}
}

func (lost losses) readBy(s *lineage.Snapshot) (reads []LostRead) {
	seen := map[LostRead]bool{}
	note := func(action string, c lineage.Column, except []string) {
		for _, path := range lost[c.Table] {
			inner, isInside := within(path, c.Column)
			name, _, _ := strings.Cut(inner, ".")
			if _, holds := within(c.Column, path); holds || isInside && !slices.Contains(except, name) {
				read := LostRead{s.Environment, action, lineage.Column{Table: c.Table, Column: path}.String()}
				if !seen[read] {
					seen[read], reads = true, append(reads, read)
				}
			}
		}
	}
	for i := range s.ColumnFlows {
		note(s.ColumnFlows[i].Action, s.ColumnFlows[i].From, nil)
	}
	for i := range s.RowFlows {
		note(s.RowFlows[i].Action, s.RowFlows[i].From, nil)
	}
	for i := range s.Actions {
		a := &s.Actions[i]
		for _, c := range slices.Concat(a.Names, a.Checks) {
			note(a.ID, c, nil)
		}
		for _, star := range a.Stars {
			note(a.ID, star.From, star.Except)
		}
		for _, table := range a.Reads {
			if slices.Equal(lost[table], []string{""}) {
				note(a.ID, lineage.Column{Table: table}, nil)
			}
		}
	}
	slices.SortStableFunc(reads, func(a, b LostRead) int { return strings.Compare(a.Action, b.Action) })
	return reads
}

// within reports whether a path is outer or lies inside it, and returns the rest in lower case.
// Every path lies inside the empty one.
func within(path, outer string) (rest string, ok bool) {
	if outer == "" {
		return strings.ToLower(path), true
	}
	rest, ok = strings.CutPrefix(strings.ToLower(path)+".", strings.ToLower(outer)+".")
	return rest, ok
}
