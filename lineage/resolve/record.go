package resolve

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dflineage/dflineage/lineage/googlesql"
	"github.com/dflineage/dflineage/lineage/types"
)

// record is the columns of a table or the fields of a struct. Once another value
// can see it, it is never changed.
type record struct {
	columns []column
	// rests holds the positions of the columns that stand for unknown ones.
	rests []int
	// isPatch marks the fields that an UPDATE assigns inside a column, which may have others.
	isPatch bool
	// presence decides whether it is NULL, and how many of it an array holds. See [resolver.presence].
	presence *value

	// typ is its type, once that is asked for. settled says that no literal is among its fields.
	typ     types.Type
	settled bool

	// A wide record that is searched often gets an index, of its first indexed columns.
	searches, indexed int
	index             map[string]indexEntry
}

type indexEntry struct {
	at        int
	ambiguous bool
}

// column is one named value, or with rest set any number of unknown ones: the fields of an open value.
type column struct {
	name  string
	value *value
	rest  *rest
}

type rest struct {
	mayHave func(name string) bool
	// gap is reported where all of the columns are needed.
	gap *Gap
	// none marks one that has no columns, and only says that the positions after it are not known.
	none bool
}

// placeholder returns the unknown columns with none of them left.
func (u *rest) placeholder() *rest {
	return &rest{gap: u.gap, mayHave: func(string) bool { return false }, none: true}
}

// without returns the unknown columns that are not among those excluded.
func (u *rest) without(excluded func(name string) bool) *rest {
	mayHave := u.mayHave
	return &rest{gap: u.gap, none: u.none, mayHave: func(name string) bool { return !excluded(name) && mayHave(name) }}
}

// sameName is called for most columns in scope, so it first rules out names that end in different ASCII letters.
func sameName(a, b string) bool {
	last := len(a) - 1
	return len(a) == len(b) && (last < 0 || a[last]|0x20 == b[last]|0x20 || a[last] >= utf8.RuneSelf) && equalFold(a, b)
}

func equalFold(a, b string) bool { return a == b || strings.EqualFold(a, b) }

// among returns a test for the given names.
func among(names []googlesql.Ident) func(string) bool {
	set := make(map[string]bool, len(names))
	for _, id := range names {
		set[strings.ToLower(id.Name)] = true
	}
	return func(name string) bool { return set[strings.ToLower(name)] }
}

func (r *resolver) newRecord(capacity int) *record {
	r.spend(nodeCost + capacity*columnCost)
	rec := r.records.Zero()
	rec.columns = r.columns.Make(capacity)[:0]
	return rec
}

func (r *resolver) cloneRecord(rec *record) *record {
	out := r.newRecord(len(rec.columns))
	out.add(rec.columns...)
	out.isPatch = rec.isPatch
	return out
}

func (rec *record) add(columns ...column) {
	for i, c := range columns {
		if c.rest != nil {
			rec.rests = append(rec.rests, len(rec.columns)+i)
		}
	}
	rec.columns = append(rec.columns, columns...)
}

// addExcept adds the columns of from that are not excluded.
func (rec *record) addExcept(from *record, excluded func(name string) bool) {
	for _, c := range from.columns {
		switch {
		case c.rest != nil:
			c.rest = c.rest.without(excluded)
		case excluded(c.name):
			continue
		}
		rec.add(c)
	}
}

// find returns the position of the first known column with the name, or -1.
func (rec *record) find(name string) (at int, ambiguous bool) {
	const narrow, few = 64, 16
	if name == "" {
		return -1, false
	}
	rec.searches++
	if len(rec.columns) > narrow && rec.searches > few {
		return rec.findIndexed(name)
	}
	at = -1
	for i := range rec.columns {
		if sameName(rec.columns[i].name, name) {
			if at >= 0 {
				return at, true
			}
			at = i
		}
	}
	return at, false
}

func (rec *record) findIndexed(name string) (at int, ambiguous bool) {
	if rec.index == nil {
		rec.index = make(map[string]indexEntry, len(rec.columns))
	}
	for ; rec.indexed < len(rec.columns); rec.indexed++ {
		key := strings.ToLower(rec.columns[rec.indexed].name)
		if first, seen := rec.index[key]; seen {
			rec.index[key] = indexEntry{at: first.at, ambiguous: true}
		} else {
			rec.index[key] = indexEntry{at: rec.indexed}
		}
	}
	if entry, ok := rec.index[strings.ToLower(name)]; ok {
		return entry.at, entry.ambiguous
	}
	return -1, false
}

// alignedWith returns the column at the position that column i has in other. Past
// unknown columns a position is not known, but may be when counted from the end.
func (rec *record) alignedWith(other *record, i int) (column, bool) {
	if i < rec.knownPrefix() && i < other.knownPrefix() {
		return rec.columns[i], true
	}
	if back := len(other.columns) - i; len(rec.rests)+len(other.rests) > 0 {
		if back <= rec.knownSuffix() && back <= other.knownSuffix() {
			return rec.columns[len(rec.columns)-back], true
		}
		// The very same unknown columns, in the same places, line up too.
		if slices.EqualFunc(rec.columns, other.columns, func(a, b column) bool { return a.rest == b.rest }) {
			return rec.columns[i], true
		}
	}
	return column{}, false
}

func (rec *record) knownPrefix() int {
	if len(rec.rests) == 0 {
		return len(rec.columns)
	}
	return rec.rests[0]
}

func (rec *record) knownSuffix() int {
	if len(rec.rests) == 0 {
		return len(rec.columns)
	}
	return len(rec.columns) - 1 - rec.rests[len(rec.rests)-1]
}

// differInWidth reports whether two records cannot have the same number of columns.
func differInWidth(a, b *record) bool {
	return len(a.rests)+len(b.rests) == 0 && len(a.columns) != len(b.columns)
}

// firstGap returns why the columns of the records are not all known, or nil.
func firstGap(records ...*record) *Gap {
	for _, rec := range records {
		for _, i := range rec.rests {
			if gap := rec.columns[i].rest.gap; gap != nil {
				return gap
			}
		}
	}
	return nil
}

// match is how a name was found.
type match uint8

const (
	absent    match = iota
	certain         // one known column has it
	ambiguous       // several known columns have it
	presumed        // none does, and one open value may
	contested       // none does, and several open values may
)

// member looks a name up in a record. The value is nil unless the match is certain or presumed.
func (r *resolver) member(rec *record, name string) (*value, match) {
	switch i, several := rec.find(name); {
	case several:
		return nil, ambiguous
	case i >= 0:
		return rec.columns[i].value, certain
	}
	var found *value
	how := absent
	for _, i := range rec.rests {
		r.spend(1)
		c := rec.columns[i]
		if name == "" || !c.rest.mayHave(name) {
			continue
		}
		switch v := r.reach(c.value, name); {
		case v.exists && how == certain && v != found:
			return nil, contested
		case v.exists: // had another table the name too, BigQuery would refuse it
			found, how = v, certain
		case how == absent:
			found, how = v, presumed
		case how == presumed && !alike(found, v):
			found, how = nil, contested
		}
	}
	if how == contested {
		r.doubt(name)
	}
	return found, how
}

// alike reports whether it makes no difference which of two values a name stands for.
func alike(a, b *value) bool {
	return a == b || a.role == b.role && (a.role == metadata || a.role == unknown && a.rare == b.rare)
}

// column returns the value of a name that the record must have.
func (r *resolver) column(rec *record, name googlesql.Ident) *value {
	v, how := r.member(rec, name.Name)
	r.notePresumed(name, how, rec.hasKnown())
	if v == nil {
		return r.unmatched(name, how, rec)
	}
	return r.confirm(v)
}

func (rec *record) hasKnown() bool { return len(rec.columns) > len(rec.rests) }

func (r *resolver) notePresumed(name googlesql.Ident, how match, besideKnown bool) {
	if besideKnown && (how == presumed || how == contested) {
		r.out.Presumed = append(r.out.Presumed, googlesql.Ident{Pos: r.place(name.Pos), Name: name.Name})
	}
}

func (r *resolver) unmatched(name googlesql.Ident, how match, among ...*record) *value {
	switch how {
	case contested:
		v := r.unknown(r.newGap(ColumnsUnavailable, name.Pos, name.Name,
			"cannot tell which table has %s, as some have no known schema", name.Name))
		v.op, v.source.Column = r.operation(0, anyTable), name.Name
		return v
	case ambiguous:
		return r.fault(name, "%s is ambiguous: more than one column has that name")
	}
	return r.fault(name, "no column or field is named %s"+r.suggest(name.Name, among...))
}

// fieldsOf returns the fields of a value, which are unknown if it is open, or nil if it has none.
func (r *resolver) fieldsOf(v *value, pos googlesql.Pos) *record {
	if v.record != nil || !v.open && v.typ != types.Unknown {
		return v.record
	}
	if !v.open {
		v = r.opaque(v)
	}
	var gap *Gap
	if v.role == unknown {
		gap = v.rare.gap
	} else if v.role != metadata {
		gap = r.newGap(ColumnsUnavailable, pos, "", "the fields of this value are not known")
	}
	return r.openRecord(v, AnyName, gap)
}

func (r *resolver) openRecord(v *value, mayHave func(string) bool, gap *Gap) *record {
	rec := r.newRecord(1)
	rec.add(column{value: v, rest: &rest{mayHave: mayHave, gap: gap}})
	return rec
}
