package explorer

import (
	"context"
	"errors"
	"runtime"
	"slices"

	"github.com/dflineage/dflineage/internal/parallel"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/explain"
	"github.com/dflineage/dflineage/lineage/schema"
)

const (
	// explainedAtOnce is how many actions' explanations are in memory at a time.
	explainedAtOnce = 32
	// mostActionsExplained bounds the time that a page without SQL takes: explaining costs several analyses.
	mostActionsExplained = 10_000
)

// explained is how one action makes the columns that it writes.
type explained struct {
	action  string
	columns []*explain.Explanation
}

// addSteps adds how each action makes each column. The page chains them along the flows. Without
// steps, as for a stored snapshot, it names each action's file alone.
func (p part) addSteps(ctx context.Context) error {
	if len(p.Actions) > mostActionsExplained && !p.IncludeSQL {
		return nil
	}
	explainer, err := explain.New(&p.Result)
	if errors.Is(err, explain.ErrNoSQL) {
		return nil
	} else if err != nil {
		return err
	}
	tables := make(map[string]*lineage.Table, len(p.Tables))
	for i := range p.Tables {
		tables[p.Tables[i].Name] = &p.Tables[i]
	}
	for actions := range slices.Chunk(p.Actions, explainedAtOnce) {
		all, err := parallel.Map(ctx, runtime.GOMAXPROCS(0), actions, func(a lineage.Action) (explained, error) {
			return explained{a.ID, explainer.Action(a.ID, writtenLeaves(&a, tables)...)}, nil
		})
		if err != nil {
			return err
		}
		for _, e := range all {
			p.addExplained(e)
		}
	}
	return nil
}

func writtenLeaves(a *lineage.Action, tables map[string]*lineage.Table) (leaves []lineage.Column) {
	for _, name := range a.Writes {
		if tables[name] == nil {
			continue
		}
		for path, field := range schema.Walk(tables[name].Columns) {
			if len(field.Fields) == 0 {
				leaves = append(leaves, lineage.Column{Table: name, Column: path})
			}
		}
	}
	return leaves
}

// addExplained adds conditions as steps too: those of a value to its column, and the others once, to the table.
// They say nothing without their SQL.
func (p part) addExplained(e explained) {
	seen := map[lineage.Range]bool{}
	for _, column := range e.columns {
		asset := p.tree.column(column.Column)
		for _, s := range column.Steps {
			name := s.Column
			if s.Kind == explain.TableColumn && name == column.Column.Column {
				name = ""
			}
			p.addStep(asset, string(s.Kind), name, s.Summary, s.Place)
		}
		for _, c := range column.Conditions {
			switch {
			case !p.IncludeSQL:
			case c.Decides == explain.Value:
				p.addStep(asset, string(c.Decides), "", c.Expression, c.Place)
			case !seen[c.Range]:
				seen[c.Range] = true
				p.addStep(p.tree.table(c.Table), string(c.Decides), "", c.Expression, c.Place)
			}
		}
	}
}

func (p part) addStep(asset int, kind, name, sql string, at explain.Place) {
	file, part, line := p.place(at.Position)
	p.doc.Steps.add(asset, p.action(at.Action), p.texts.id(kind), p.texts.id(name), file, part, line)
	if r := at.Range; p.IncludeSQL {
		p.doc.Excerpts.add(p.texts.id(sql), p.action(r.Action), p.texts.id(r.Part), r.Start, r.End)
	}
}
