package lineage

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dflineage/dflineage/lineage/googlesql"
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
	line, column := googlesql.LineColumn(pt.sql, min(max(pos, pt.Start), pt.End)-pt.Start)
	return Position{File: j.action.File, Part: pt.name, Line: line, Column: column}
}
