package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/schema"
)

// HidesReaders returns the first gap behind which any table could be read, or nil.
// While a result has one, no column is called unused.
func HidesReaders(result *lineage.Result) *lineage.Gap {
	for i, gap := range result.Gaps {
		switch gap.Reason {
		case lineage.DynamicCode, lineage.CompilationErrors, lineage.InternalError:
			return &result.Gaps[i]
		}
	}
	return nil
}

// usage is what the readers of a built table need of it.
type usage struct {
	// isHidden says that a reader may need more than paths.
	hasReader, isHidden bool
	// paths may repeat, in any case.
	paths []string
}

// usages are by table. A wildcard's are those of its shards.
type usages map[string][]*usage

func (p *project) checkUnusedColumns() {
	if HidesReaders(p.Result) != nil {
		return
	}
	all, used := p.usages(), map[string]bool{}
	for i := range p.Tables {
		t := &p.Tables[i]
		if len(all[t.Name]) == 0 || schema.IsWildcard(t.Name) {
			continue
		}
		if u := all[t.Name][0]; u.hasReader && !u.isHidden {
			clear(used)
			for _, path := range u.paths {
				used[strings.ToLower(path)] = true
			}
			p.reportUnused(t, used, "", t.Columns)
		}
	}
}

func (p *project) isBuilt(t *lineage.Table) bool {
	a := p.actions[t.Action]
	return a != nil && !a.Disabled && a.Kind != dataform.Declaration && a.Kind != dataform.Assertion
}

func (p *project) usages() usages {
	all := make(usages, len(p.Tables))
	for i := range p.Tables {
		if t := &p.Tables[i]; p.isBuilt(t) {
			all[t.Name] = []*usage{{}}
		}
	}
	for pattern, shards := range p.shards {
		for _, shard := range shards {
			all[pattern] = append(all[pattern], all[shard]...)
		}
	}
	for i := range p.Actions {
		p.addReader(all, &p.Actions[i])
	}
	for i := range p.ColumnFlows {
		all.use(p.ColumnFlows[i].From)
	}
	for i := range p.RowFlows {
		all.use(p.RowFlows[i].From)
	}
	return all
}

func (all usages) use(c lineage.Column) {
	for _, u := range all[c.Table] {
		u.paths = append(u.paths, c.Column)
	}
}

func (p *project) addReader(all usages, a *lineage.Action) {
	for _, c := range slices.Concat(a.Names, a.Checks) {
		all.use(c)
	}
	for _, table := range a.Reads {
		// What a table's own config or writer does with it does not show that it is meant for other actions.
		if _, isWritten := slices.BinarySearch(a.Writes, table); !isWritten && a.Parent != table {
			for _, u := range all[table] {
				u.hasReader = true
			}
		}
	}
	for _, table := range p.mayReadUnseen(a) {
		for _, u := range all[table] {
			u.isHidden = true
		}
	}
}

// mayReadUnseen returns the tables of which an action may need more than its lineage shows.
func (p *project) mayReadUnseen(a *lineage.Action) []string {
	var tables []string
	hides := lineage.HidesNothing
	for _, gap := range p.gaps[a.ID] {
		hides = max(hides, lineage.Explain(gap.Reason).Hides)
		if gap.Reason == lineage.ActionDisabled {
			tables = append(tables, gap.Subject)
		}
	}
	if hides != lineage.HidesNothing || a.MayNameMore {
		tables = append(tables, a.Reads...)
	}
	if hides == lineage.HidesTables {
		tables = append(tables, a.Writes...)
	}
	if hides == lineage.HidesTables || p.definesRoutine[a.ID] { // its callers may be outside the project
		tables = append(tables, a.Uses...)
	}
	return tables
}

func (p *project) reportUnused(t *lineage.Table, used map[string]bool, prefix string, fields []schema.Field) {
	for _, f := range fields {
		switch path := prefix + f.Name; {
		case used[strings.ToLower(path)] || f.Inferred:
		case len(f.Fields) > 0:
			p.reportUnused(t, used, path+".", f.Fields)
		default:
			p.add(Finding{
				Rule: UnusedColumn, Action: t.Action, Table: t.Name, Column: path,
				Message: fmt.Sprintf("no reader of %s uses %s", short(t.Name), path),
			})
		}
	}
}

func (p *project) checkUnusedDeclarations() {
	isNeeded := map[string]bool{}
	var wildcards []string
	for i := range p.Actions {
		a := &p.Actions[i]
		needed := slices.Concat(a.Reads, a.Writes, p.mayReadUnseen(a), p.usedOtherwise(a))
		for _, table := range needed {
			if schema.IsWildcard(table) && !isNeeded[table] {
				wildcards = append(wildcards, table)
			}
			isNeeded[table] = true
		}
	}
	if slices.ContainsFunc(p.Gaps, func(g lineage.Gap) bool { return g.Reason == lineage.CompilationErrors }) {
		return // its reader may be what did not compile
	}
	for i := range p.Actions {
		a := &p.Actions[i]
		t := p.tables[a.ID]
		if a.Kind != dataform.Declaration || t == nil || isNeeded[a.ID] ||
			slices.ContainsFunc(wildcards, schema.Shard{Name: t.Name, Type: t.Type}.Matches) {
			continue
		}
		p.add(Finding{Rule: UnusedDeclaration, Action: a.ID, Message: "nothing reads " + a.ID})
	}
}

// usedOtherwise returns what an action needs without reading it, such as a model. A mere dependency is left out.
func (p *project) usedOtherwise(a *lineage.Action) []string {
	return slices.DeleteFunc(slices.Clone(a.Uses), func(name string) bool {
		return slices.ContainsFunc(p.gaps[a.ID], func(g *lineage.Gap) bool {
			return g.Reason == lineage.OrderingOnlyDependency && g.Subject == name
		})
	})
}
