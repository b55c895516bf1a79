package resolve

import "slices"

// This file lets an [Info] follow a column through ALTER TABLE, as flows do.

// namesAt returns the names that a column had at a write, before the script renamed it. It has none if the
// write was to another column of its name, which the script has since dropped or renamed.
func (r *resolver) namesAt(write int, c Column) []string {
	names := []string{c.Column}
	for _, a := range slices.Backward(r.alterations) {
		if a.to <= write {
			break
		}
		r.spend(len(names))
		var before []string
		for _, name := range names {
			old, isNew := Rename{a.Table, a.New, a.Old}.Apply(c.Table, name)
			_, isOld := a.Apply(c.Table, name)
			if isNew {
				before = append(before, old)
			}
			if mayNotRun := write < a.from; mayNotRun || !isNew && !isOld {
				before = append(before, name)
			}
		}
		names = before
	}
	return names
}

// nameAfter returns a column that a write reads as the script leaves it, or as it is when it is dropped.
func (r *resolver) nameAfter(write int, c Column) (_ Column, isDropped bool) {
	for _, a := range r.alterations {
		if name, isOld := a.Apply(c.Table, c.Column); isOld && a.from <= write && write < a.to {
			if a.New == "" {
				return c, true
			}
			c.Column = name
		}
	}
	return c, false
}

// linkSource is link for a stored column. One that the script fills, copies within its table
// and then drops stands for what filled it.
func (info *Info) linkSource(d *Definition, write int, source Column) (pending []*value) {
	r, isFilled := info.r, false
	source, isDropped := r.nameAfter(write, source)
	for i := 0; isDropped && source.Table == r.writes[write].Table && i < write; i++ {
		if w := &r.writes[i]; w.Table == source.Table {
			values := r.valuesAt(w.row, source.Column)
			pending, isFilled = append(pending, info.link(d, i, values...)...), isFilled || values != nil
		}
	}
	if !isFilled {
		d.Sources = append(d.Sources, source)
	}
	return pending
}
