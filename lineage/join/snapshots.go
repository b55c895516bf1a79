package join

import (
	"cmp"
	"maps"
	"slices"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/digest"
)

// Snapshot is a repository's lineage.
type Snapshot struct {
	// Name is unique among those that are joined. It is empty for one whose files keep their paths.
	Name string
	*lineage.Snapshot
}

// code is what tells two stored actions apart. One text reads other tables under another default project.
type code struct {
	text  digest.Sum
	reads []string
}

// Snapshots returns the lineage of all as one. It uses them up, so that a company's flows are held only once.
//
// A star over a table that another member builds becomes flows. Where a member was analyzed with other columns
// of such a table than it is built with, its readers get a gap: see [OutOfStep].
func Snapshots(members ...Snapshot) *lineage.Snapshot {
	all := claims[code]{}
	for i, m := range members {
		for _, a := range m.Actions {
			all.add(a.ID, claim{i, a.Kind, a.Disabled}, code{a.TextDigest, a.Reads})
		}
	}
	joined := &lineage.Snapshot{Runs: map[string][]lineage.Run{}}
	for _, m := range members {
		if m.Inspector() != nil {
			joined.Result = m.Result // so that its SQL can still be looked into; each list is replaced below
		}
	}
	joined.Gaps, joined.Lacking = nil, lineage.Names{}
	joined.FormatVersion, joined.Checked = lineage.FormatVersion, true
	if len(members) > 0 {
		joined.DigestVersion = members[0].DigestVersion
	}
	for i, m := range members {
		joined.Gaps = append(joined.Gaps, settleNames(members, i, all)...)
		m.qualifyFiles()
		joined.Checked = joined.Checked && m.Checked
		if m.DigestVersion != joined.DigestVersion {
			joined.DigestVersion = 0
		}
		if joined.Members = append(joined.Members, m.Members...); m.Name != "" && len(m.Members) == 0 {
			joined.Members = append(joined.Members,
				lineage.Member{Repository: m.Name, Environment: m.Environment, Compilation: m.Compilation})
		}
		maps.Copy(joined.Runs, m.Runs)
	}
	built := Built(members...)
	for _, m := range members {
		m.noteOutOfStep(built)
	}
	tables, open := joinTables(members, built)

	joined.Tables = tables
	joined.Actions = move(members, func(m Snapshot) *[]lineage.Action { return &m.Actions })
	joined.Routines = move(members, func(m Snapshot) *[]lineage.Routine { return &m.Routines })
	joined.TableFlows = move(members, func(m Snapshot) *[]lineage.TableFlow { return &m.TableFlows })
	joined.RowFlows = move(members, func(m Snapshot) *[]lineage.RowFlow { return &m.RowFlows })
	joined.ColumnFlows = move(members, func(m Snapshot) *[]lineage.ColumnFlow { return &m.ColumnFlows })
	joined.Gaps = append(move(members, func(m Snapshot) *[]lineage.Gap { return &m.Gaps }), joined.Gaps...)
	slices.SortStableFunc(joined.Actions, func(a, b lineage.Action) int { return cmp.Compare(a.ID, b.ID) })
	closeSeams(&joined.Result, open)
	return joined
}

// move takes a list out of each member, and returns them as one that is never nil.
func move[T any](members []Snapshot, list func(Snapshot) *[]T) []T {
	total := 0
	for _, m := range members {
		total += len(*list(m))
	}
	all := make([]T, 0, total)
	for _, m := range members {
		all, *list(m) = append(all, *list(m)...), nil
	}
	return all
}

// settleNames drops or renames the actions of one member whose names are another's, and returns the gaps for that.
func settleNames(members []Snapshot, index int, all claims[code]) (gaps []lineage.Gap) {
	m := members[index]
	names := map[string]string{} // an empty one drops the action
	for i := range m.Actions {
		a := &m.Actions[i]
		switch all.fate(a.ID, claim{index, a.Kind, a.Disabled}, func(other code) bool {
			return a.TextDigest == other.text && slices.Equal(a.Reads, other.reads)
		}) {
		case dropped:
			names[a.ID] = ""
		case aliased:
			clash := dataform.Clash{
				Table: a.ID, Owner: members[all[a.ID].member].Name, Other: cmp.Or(m.Name, a.Repository, "project"),
			}
			if names[a.ID] = clash.Alias(); slices.Contains(a.Writes, a.ID) {
				gaps = append(gaps, lineage.ClashGaps(clash)...)
			}
		case kept:
		}
	}
	if len(names) > 0 {
		m.rename(names)
	}
	return gaps
}

// rename gives actions, and the tables that they build under their own names, other names.
func (m Snapshot) rename(names map[string]string) {
	m.Actions = renamed(m.Actions, names, func(a *lineage.Action) (*string, *string) {
		if alias := names[a.ID]; alias != "" {
			a.CanonicalID = ""
			a.Writes, a.Unresolved = slices.Clone(a.Writes), slices.Clone(a.Unresolved)
			a.Stars, a.Digests = slices.Clone(a.Stars), slices.Clone(a.Digests)
			for i := range a.Writes {
				follow(&a.Writes[i], a.ID, alias)
			}
			for i := range a.Unresolved {
				follow(&a.Unresolved[i].Table, a.ID, alias)
			}
			for i := range a.Stars {
				follow(&a.Stars[i].To.Table, a.ID, alias)
			}
			for i := range a.Digests {
				follow(&a.Digests[i].Name, a.ID, alias)
			}
			slices.Sort(a.Writes)
		}
		return &a.ID, nil
	})
	m.Routines = renamed(m.Routines, names, func(r *lineage.Routine) (*string, *string) { return &r.Action, nil })
	m.Gaps = renamed(m.Gaps, names, func(g *lineage.Gap) (*string, *string) { return &g.Action, nil })
	m.TableFlows = renamed(m.TableFlows, names,
		func(f *lineage.TableFlow) (*string, *string) { return &f.Action, &f.To })
	m.ColumnFlows = renamed(m.ColumnFlows, names,
		func(f *lineage.ColumnFlow) (*string, *string) { return &f.Action, &f.To.Table })
	m.RowFlows = renamed(m.RowFlows, names,
		func(f *lineage.RowFlow) (*string, *string) { return &f.Action, &f.To.Table })
	for i := range m.Tables {
		t := &m.Tables[i]
		if alias, changes := names[t.Action]; changes {
			if alias != "" {
				follow(&t.Name, t.Action, alias)
			}
			t.Action = alias
		}
	}
	for id, alias := range names {
		if runs := m.Runs[id]; runs != nil && alias != "" {
			m.Runs[alias] = runs
		}
		delete(m.Runs, id)
	}
}

// renamed applies the names to items that each have an action, and perhaps a table that it writes.
func renamed[T any](items []T, names map[string]string, parts func(*T) (action, written *string)) []T {
	kept := items[:0]
	for i := range items {
		action, written := parts(&items[i])
		if alias, changes := names[*action]; changes {
			if alias == "" {
				continue
			}
			if written != nil {
				follow(written, *action, alias)
			}
			*action = alias
		}
		kept = append(kept, items[i])
	}
	return kept
}

func follow(name *string, old, alias string) {
	if *name == old {
		*name = alias
	}
}

// qualifyFiles starts each path with the member's name. One that is a join itself has that done.
func (m Snapshot) qualifyFiles() {
	if m.Name == "" || len(m.Members) > 0 {
		return
	}
	member := dataform.Member{Name: m.Name}
	qualify := func(mentions []lineage.Mention) {
		for i := range mentions {
			mentions[i].File = member.Path(mentions[i].File)
		}
	}
	for i := range m.Actions {
		a := &m.Actions[i]
		a.Repository, a.File = m.Name, member.Path(a.File)
		qualify(a.Unawaited)
		qualify(a.Presumed)
		for j := range a.Errors {
			a.Errors[j].File = member.Path(a.Errors[j].File)
		}
		for j := range a.UnknownFunctions {
			a.UnknownFunctions[j].File = member.Path(a.UnknownFunctions[j].File)
		}
	}
	for i := range m.Tables {
		qualify(m.Tables[i].Undefined)
	}
	for i := range m.Gaps {
		gap := &m.Gaps[i]
		if gap.File = member.Path(gap.File); gap.Reason == lineage.CompilationErrors {
			gap.Subject = member.Path(gap.Subject)
		}
	}
}
