package lineage

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/googlesql"
	"github.com/dflineage/dflineage/lineage/sqlx"
)

// Position is a place in a project. Lines and columns count from 1, and columns count characters.
//
// With a Part, they count in that compiled text, as they do for a graph that came without its
// sources. With none, they count in File, and are 0 where the place in the file is not certain.
type Position struct {
	File string `json:"file,omitempty"`
	// Part is query, incrementalQuery, preOps[0], queries[2], partitionBy and so on.
	Part   string `json:"part,omitempty"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`
	// Compiled is the place in the compiled text, where File does not show the SQL because JavaScript made it.
	Compiled *Position `json:"compiled,omitempty"`
}

// InFile reports whether Line and Column count in File.
func (p Position) InFile() bool { return p.Part == "" && p.Line > 0 }

// String returns FILE:LINE:COLUMN, and never puts a line of compiled text in that form.
func (p Position) String() string {
	switch {
	case p.InFile():
		return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
	case p.Line == 0 && p.Compiled == nil:
		return p.File
	}
	compiled := cmp.Or(p.Compiled, &p)
	place := fmt.Sprintf("line %d, column %d of the compiled %s", compiled.Line, compiled.Column, compiled.Part)
	if p.File == "" {
		return place
	}
	return p.File + ", " + place
}

// position turns an offset in the job's text into a place in the project.
func (j *job) position(pos googlesql.Pos) Position {
	i, starts := slices.BinarySearchFunc(j.parts, pos, func(pt part, pos googlesql.Pos) int {
		return cmp.Compare(pt.Start, pos)
	})
	if !starts && i > 0 {
		i--
	}
	pt := j.parts[i]
	offset := min(max(pos, pt.Start), pt.End) - pt.Start
	compiled := Position{Part: pt.name}
	compiled.Line, compiled.Column = googlesql.LineColumn(pt.sql, offset)
	if j.action.SourceFile == nil {
		compiled.File = j.action.File
		return compiled
	}

	place, isVerbatim := j.placeInFile(i, int(offset))
	file := cmp.Or(j.action.Member.Path(place.Include), j.action.File)
	position := Position{File: file, Line: place.Line, Column: place.Column}
	if !isVerbatim {
		position.Compiled = &compiled
	}
	return position
}

var blocks = map[string]sqlx.Block{
	"query": sqlx.Body, "incrementalQuery": sqlx.Body, "queries": sqlx.Body,
	"preOps": sqlx.PreOperations, "incrementalPreOps": sqlx.PreOperations,
	"postOps": sqlx.PostOperations, "incrementalPostOps": sqlx.PostOperations,
}

// placeInFile finds an offset in one of the job's parts in the action's source file.
func (j *job) placeInFile(part, offset int) (place sqlx.Place, isVerbatim bool) {
	file := j.action.SourceFile
	name, statement := splitPart(j.parts[part].name)
	block, isBlock := blocks[name]
	switch {
	case j.action.Parent != dataform.Target{}:
		place, _ = file.ConfigKey("assertions")
		return place, false
	case !isBlock: // a setting, which core 3 takes at either level
		if place, isTopLevel := file.ConfigKey(name); isTopLevel {
			return place, false
		}
		place, _ = file.ConfigKey("bigquery", name)
		return place, false
	}
	mapping, isKnown := j.mappings.Load(part)
	if !isKnown {
		mapping = file.Map(block, statement, j.parts[part].sql)
		j.mappings.Store(part, mapping)
	}
	return mapping.(*sqlx.Mapping).Find(offset)
}

// Line returns the line that a position in the action counts in, if that text is at hand.
func (a *Action) Line(p Position) (string, bool) {
	if a.Source == nil || p.Line == 0 {
		return "", false
	}
	file := a.Source.SourceFile
	if !p.InFile() {
		file = sqlx.NewFile("", compiledText(a.Source, p.Part))
	} else if include := file.Include(a.Source.Member.File(p.File)); include != nil {
		file = include
	}
	return file.Line(p.Line)
}

func compiledText(a *dataform.Action, part string) string {
	name, index := splitPart(part)
	texts := map[string][]string{
		"query": {a.Script.Query}, "preOps": a.Script.Pre, "postOps": a.Script.Post, "queries": a.Queries,
		"incrementalQuery":  {a.Incremental.Query},
		"incrementalPreOps": a.Incremental.Pre, "incrementalPostOps": a.Incremental.Post,
		"partitionBy": {a.Keys.Partition}, "clusterBy": a.Keys.Cluster, "uniqueKey": a.Keys.Unique,
		"updatePartitionFilter": {a.Keys.UpdatePartitionFilter}, "incrementalPredicates": a.Keys.Predicates,
	}[name]
	if index >= len(texts) {
		return ""
	}
	return texts[index]
}

// splitPart splits preOps[1]. A part with no index is the first of its name.
func splitPart(part string) (name string, index int) {
	name, number, _ := strings.Cut(strings.TrimSuffix(part, "]"), "[")
	index, _ = strconv.Atoi(number)
	return name, index
}
