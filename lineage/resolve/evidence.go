package resolve

import (
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage/schema"
)

// Evidence is the columns and fields that a table with no known schema must have, because SQL names them
// beyond doubt. It maps each dotted path, in lower case, to its spelling.
type Evidence map[string]string

// fieldsOf returns the names directly inside a path, or with no path the columns, sorted.
func (e Evidence) fieldsOf(path string) (names []string) {
	prefix := strings.ToLower(joinNames(path, ""))
	for key, spelled := range e {
		name, isInside := strings.CutPrefix(key, prefix)
		if isInside && !strings.Contains(name, ".") {
			names = append(names, spelled[strings.LastIndexByte(spelled, '.')+1:])
		}
	}
	slices.Sort(names)
	return names
}

// joinNames puts a dot after a path that is not empty.
func joinNames(path, name string) string {
	if path == "" {
		return name
	}
	return path + "." + name
}

// star is unknown columns that a table takes from elsewhere.
type star struct {
	// into is the record that holds them, or empty for the table itself.
	into string
	// from is the stored table or record that they are the fields of. It is empty if they are made otherwise.
	from    Column
	mayHave func(name string) bool
}

// Behind returns the column that one of the table's unknown columns is taken from, if only one star can have it.
func (t *Table) Behind(path string) (source Column, ok bool) {
	fields, record := t.Fields, ""
	name, inner, isNested := strings.Cut(path, ".")
	for {
		i := slices.IndexFunc(fields, func(f schema.Field) bool { return sameName(f.Name, name) })
		if i < 0 || record == "" && t.hiddenField(name) != nil {
			break
		}
		if !isNested {
			return Column{}, false
		}
		fields, record, path = fields[i].Fields, joinNames(record, name), inner
		name, inner, isNested = strings.Cut(path, ".")
	}
	for _, s := range t.stars {
		if sameName(s.into, record) && s.mayHave(name) {
			if ok || s.from.Table == "" {
				return Column{}, false
			}
			source, ok = Column{s.from.Table, joinNames(s.from.Column, path)}, true
		}
	}
	return source, ok
}

func (t *Table) hiddenField(name string) *schema.Field {
	if i := slices.IndexFunc(t.hidden, func(f schema.Field) bool { return sameName(f.Name, name) }); i >= 0 {
		return &t.hidden[i]
	}
	return nil
}

// attestHidden notes a named column that comes from behind a star. BigQuery's
// own list of them is no evidence, as it may be that of an earlier release.
func (r *resolver) attestHidden(c Column) {
	if t := r.stored[c.Table]; t != nil && len(t.hidden) > 0 {
		if name, _, _ := strings.Cut(c.Column, "."); t.hiddenField(name) != nil {
			r.out.Attested = append(r.out.Attested, Column{c.Table, name})
		}
	}
}

// starsOf returns the stars among the columns of a new table.
func (r *resolver) starsOf(columns *record, into string) (stars []star) {
	for _, c := range columns.columns {
		switch {
		case c.rest != nil:
			s := star{into: into, mayHave: c.rest.mayHave}
			if origin := r.origin(c.value); origin != nil {
				s.from = origin.source
			}
			stars = append(stars, s)
		case c.value.record != nil:
			stars = append(stars, r.starsOf(c.value.record, joinNames(into, c.name))...)
		}
	}
	return stars
}

// namer returns the input that gives an open value the names of its fields, or nil.
// Where values of several shapes meet, as in a union, that is the first.
func (v *value) namer() *value {
	if i := slices.IndexFunc(v.inputs, func(in *value) bool { return in.open || in.record != nil }); i >= 0 {
		if in := v.inputs[i]; in.open && in.role != unknown && in.role != metadata {
			return in
		}
	}
	return nil
}

// origin returns the stored value whose fields an open value has, or nil.
func (r *resolver) origin(v *value) *value {
	var found *value
	r.walks++
	for ; v != nil && v.walk != r.walks; v = v.namer() { // a loop's variable may lead back to itself
		r.spend(1)
		if v.walk = r.walks; v.role == stored {
			found = v
		}
	}
	return found
}

// isAttested reports whether a field that was just read from an open value is known to exist.
func (r *resolver) isAttested(field *value) bool {
	if field.role != stored {
		namer := field.namer()
		return namer != nil && namer.exists
	}
	t := r.stored[field.source.Table]
	return t != nil && len(t.Evidence) > 0 && t.Evidence[strings.ToLower(field.source.Column)] != ""
}

// confirm notes that a name which could only be v has been used.
func (r *resolver) confirm(v *value) *value {
	if v.role == unknown || v.role == metadata {
		return v
	}
	for at := v; at != nil && at.open && at.depth > 0 && !at.exists; at = at.namer() {
		at.exists = true
		if at.role == stored && at.source.Table != "" {
			r.out.Attested = append(r.out.Attested, at.source)
		}
	}
	return v
}

// doubt notes a name that evidence might settle.
func (r *resolver) doubt(name string) { r.out.Doubted = append(r.out.Doubted, name) }

// inferFlows gives flows to the unknown columns of a star that SQL shows to exist.
func (r *resolver) inferFlows(w *Write, prefix string, star column, beside *record) {
	origin := r.origin(star.value)
	if origin == nil || r.stored[origin.source.Table] == nil {
		return
	}
	r.doubt(AnyColumn)
	evidence, start := r.stored[origin.source.Table].Evidence, len(w.Flows)
	r.spend(len(evidence))
	for _, name := range evidence.fieldsOf(origin.source.Column) {
		if at, _ := beside.find(name); at >= 0 || !star.rest.mayHave(name) {
			continue
		}
		if v, how := r.member(beside, name); how == certain {
			if stored := r.stored[w.Table].hiddenField(name); stored != nil && prefix == "" {
				v = r.refined(v, stored)
			}
			r.columnFlows(w, prefix, &record{columns: []column{{name: name, value: v}}})
			w.Inferred = append(w.Inferred, prefix+name)
		}
	}
	for i := range w.Flows[start:] {
		w.Flows[start+i].Inferred = true
	}
}

// isPairField reports whether a name is one that arrays of key-value pairs have, and v that field of an
// element in the scope. Such arrays are so common, and such columns so rare, that the name is presumed to be v.
func (r *resolver) isPairField(name string, v *value, s *scope) bool {
	if !sameName(name, "key") && !sameName(name, "value") {
		return false
	}
	return slices.ContainsFunc(s.valueTables, func(t rangeVariable) bool {
		if t.value.record == nil {
			return r.reach(t.value, name) == v
		}
		field, _ := r.member(t.value.record, name)
		return field == v
	})
}
