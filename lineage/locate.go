package lineage

import (
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/googlesql"
	"github.com/dflineage/dflineage/lineage/resolve"
	"github.com/dflineage/dflineage/lineage/schema"
)

// ColumnPositions parses the action, which must have its Source, and finds where
// it writes each of the columns: the item of a select list that gives it, or else the statement.
// That gives the file alone for a column that is written within a block or a procedure.
func (a *Action) ColumnPositions(columns []Column) []Position {
	arena := trees.Get().(*googlesql.Arena)
	defer trees.Put(arena)
	defer arena.Reset()
	jobs := (&project{graph: &dataform.Graph{}}).unparsedJobs(&node{Action: *a})
	positionOf := func(c Column) Position {
		for _, j := range jobs {
			if j.Stmts == nil {
				j.Stmts = arena.Parse(j.Text)
			}
			for _, stmt := range j.Stmts {
				if pos, ok := j.findWrite(stmt, c); ok {
					return j.position(pos)
				}
			}
		}
		return Position{File: a.File}
	}
	positions := make([]Position, len(columns))
	for i, c := range columns {
		positions[i] = positionOf(c)
	}
	return positions
}

func (j *job) findWrite(stmt googlesql.Stmt, c Column) (googlesql.Pos, bool) {
	_, _, table := schema.SplitName(c.Table)
	isTarget := func(path googlesql.Path) bool { return len(path) > 1 && path[len(path)-1].Name == table }
	path := strings.Split(c.Column, ".")
	switch stmt := stmt.(type) {
	case *googlesql.QueryStmt:
		if c.Table == j.Output.Table && (part{Span: j.Output.Span}).holds(stmt.Start) {
			pos, _ := findItem(stmt.Query, path, nil)
			return pos, true
		}
	case *googlesql.CreateTable:
		if stmt.Query != nil && len(stmt.Columns) == 0 && isTarget(stmt.Name) {
			pos, _ := findItem(stmt.Query, path, nil)
			return pos, true
		}
		return stmt.Start, isTarget(stmt.Name)
	case *googlesql.Insert:
		return stmt.Start, isTarget(stmt.Table)
	case *googlesql.Update:
		return stmt.Start, isTarget(stmt.Table.Name)
	case *googlesql.Merge:
		return stmt.Start, isTarget(stmt.Table.Name)
	}
	return 0, false
}

// findItem returns where a query names an output column, and true. It looks behind a star
// over one CTE or subquery. Failing that, it returns the star or the query's own start.
func findItem(body googlesql.QueryBody, path []string, ctes []googlesql.CTE) (googlesql.Pos, bool) {
	switch q := body.(type) {
	case *googlesql.Query:
		if q.With != nil {
			if ctes = slices.Clip(ctes); len(ctes) == 0 {
				ctes = q.With.Tables
			} else {
				ctes = append(ctes, q.With.Tables...)
			}
		}
		if len(q.Pipes) == 0 {
			return findItem(q.Body, path, ctes)
		}
	case *googlesql.SetOperation:
		return findItem(q.First, path, ctes)
	case *googlesql.Select:
		return findInSelect(q, path, ctes)
	}
	return body.Extent().Start, false
}

func findInSelect(q *googlesql.Select, path []string, ctes []googlesql.CTE) (googlesql.Pos, bool) {
	var stars []*googlesql.SelectItem
	for i := range q.Items {
		named := []googlesql.Item{q.Items[i].Item}
		if star := q.Items[i].Star; star != nil {
			named, stars = star.Replace, append(stars, &q.Items[i])
		}
		if pos, ok := findNamed(named, path); ok {
			return pos, true
		}
	}
	if len(stars) != 1 {
		return q.Start, false
	}
	if inner, visible := soleSource(q.From, ctes); inner != nil {
		if pos, ok := findItem(inner, path, visible); ok {
			return pos, true
		}
	}
	return stars[0].Start, false
}

// findNamed goes on into a STRUCT for as much of the path as it spells out.
func findNamed(items []googlesql.Item, path []string) (googlesql.Pos, bool) {
	for _, item := range items {
		if !strings.EqualFold(resolve.NameOf(item), path[0]) {
			continue
		}
		if record, isRecord := item.Value.(*googlesql.Struct); isRecord && len(path) > 1 {
			if pos, ok := findNamed(record.Fields, path[1:]); ok {
				return pos, true
			}
		}
		return item.Start, true
	}
	return 0, false
}

// soleSource returns the query that is all of a FROM clause, if one is, and the CTEs that it sees.
func soleSource(from *googlesql.From, ctes []googlesql.CTE) (*googlesql.Query, []googlesql.CTE) {
	if from == nil || len(from.Joins) > 0 {
		return nil, nil
	}
	switch source := from.First.(type) {
	case *googlesql.Derived:
		return source.Query, ctes
	case *googlesql.TableName:
		for i := len(ctes) - 1; i >= 0 && len(source.Name) == 1; i-- {
			if strings.EqualFold(ctes[i].Name.Name, source.Name[0].Name) {
				return ctes[i].Query, ctes[:i]
			}
		}
	}
	return nil, nil
}
