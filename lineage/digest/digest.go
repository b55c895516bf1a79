// Package digest records what a table's rows and columns are made of, in a form that
// can be stored and compared, and that holds no SQL.
//
// A digest covers operators, constants and the order of operands. It covers no name: where
// an expression reads a stored column, the digest has only that column's place in a list of
// inputs. So two digests can be compared across environments and across a renamed column,
// and the inputs say how far a change reaches.
package digest

import (
	"math/bits"
	"slices"

	"github.com/cespare/xxhash/v2"
)

// Version changes whenever the same SQL would get another digest. Digests of two versions cannot be compared.
const Version = 1

// Besides a column's path, a [Value] or an [Input] can have these names, which BigQuery allows no column.
const (
	// Rows is which rows a table has.
	Rows = ""
	// Unlisted, as the last part of a path, is the columns that a star took from a table with no known schema.
	Unlisted = "*"
	// Presence, as the last part of a record's path, is whether it is NULL, and how many of it an array holds.
	Presence = "?"
)

// Table is what one action does to one stored table, or what a routine does.
type Table struct {
	Name string `json:"name"`
	// Incremental marks what an incremental table's later runs do, where that differs from the first.
	Incremental bool    `json:"incremental,omitempty"`
	Inputs      []Input `json:"inputs,omitempty"`
	// Values has no [Rows] if the action only updates columns.
	Values []Value `json:"values"`
}

// Input is what is read of one table, model or routine. With no Table, it is read from
// one of the tables that the action reads, and [Rows] then stands for all that they hold.
type Input struct {
	Table   string   `json:"table,omitempty"`
	Columns []string `json:"columns"`
}

// Source is one column of an [Input].
type Source struct{ Table, Column string }

// Sources lists the inputs as [Value.Inputs] counts them.
func (t *Table) Sources() []Source {
	size := 0
	for _, in := range t.Inputs {
		size += len(in.Columns)
	}
	sources := make([]Source, 0, size)
	for _, in := range t.Inputs {
		for _, column := range in.Columns {
			sources = append(sources, Source{in.Table, column})
		}
	}
	return sources
}

// Equal reports whether two tables have the same values, of the same inputs, in the same order.
func (t *Table) Equal(other *Table) bool {
	if len(t.Values) > 0 && len(t.Values) == len(other.Values) && &t.Values[0] == &other.Values[0] {
		return true // one analysis took them from the other
	}
	return slices.EqualFunc(t.Inputs, other.Inputs, func(a, b Input) bool {
		return a.Table == b.Table && slices.Equal(a.Columns, b.Columns)
	}) && slices.EqualFunc(t.Values, other.Values, func(a, b Value) bool {
		return a.Column == b.Column && a.Digest == b.Digest && a.Place == b.Place &&
			slices.Equal(a.Inputs, b.Inputs) && slices.Equal(a.Except, b.Except)
	})
}

// Value is how a table's rows, or one leaf, are calculated. Where the rows of two tables have
// equal values, so has a leaf whose Digest, Place and inputs are equal.
type Value struct {
	Column string `json:"column,omitempty"`
	// Digest is zero for a plain copy of the one input.
	Digest Sum `json:"digest,omitempty"`
	// Place tells apart the sides of a join, and the steps of a query at which a window is evaluated.
	// It can change with the rows, though the leaf's own SQL did not.
	Place uint32 `json:"place,omitempty"`
	// Inputs are positions in [Table.Sources], in the order in which they are first used.
	Inputs []int32 `json:"inputs,omitempty"`
	// Except is the names that a star leaves out of the [Unlisted] columns, sorted and in lower case.
	Except []string `json:"except,omitempty"`
}

// Sum is a hash. It is the same on every machine, and zero stands for nothing.
type Sum uint64

// Of returns the hash of a text.
func Of(text string) Sum { return Sum(xxhash.Sum64String(text)) }

// And returns the hash of s followed by next.
func (s Sum) And(next Sum) Sum {
	high, low := bits.Mul64(uint64(s)^0xa0761d6478bd642f, uint64(next)^0xe7037ed1a0b428db)
	return Sum(high ^ low)
}

// Text returns the hash of s followed by a text.
func (s Sum) Text(text string) Sum { return s.And(Of(text)) }

// Int returns the hash of s followed by a number.
func (s Sum) Int(n int) Sum { return s.And(Sum(n)) }

// Flag returns the hash of s followed by a truth value.
func (s Sum) Flag(set bool) Sum {
	if set {
		return s.And(1)
	}
	return s.And(0)
}

// Short returns the sum as it is stored: 48 bits, which any reader of JSON keeps exact, and never zero.
func (s Sum) Short() Sum { return s>>16 | 1 }
