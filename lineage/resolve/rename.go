package resolve

import (
	"slices"
	"strings"
)

// Rename is a column that a script renames in a stored table. Where New is empty, it drops it.
type Rename struct{ Table, Old, New string }

// Apply returns a column of a table as it is named afterwards, and whether that has changed.
func (c Rename) Apply(table, path string) (string, bool) {
	head, _, _ := strings.Cut(path, ".")
	if table != c.Table || !sameName(head, c.Old) {
		return path, false
	}
	return c.New + path[len(head):], true
}

// alteration is a rename that follows some of the script's writes.
type alteration struct {
	Rename
	// The writes before index to came first. Those before index from may also have run without it.
	from, to int
}

func (r *resolver) noteRename(table, old, name string) {
	r.alterations = append(r.alterations, alteration{Rename{table, old, name}, r.branchStart, len(r.writes)})
	if r.branchDepth == 0 {
		r.out.Renames = append(r.out.Renames, Rename{table, old, name})
	}
}

// alterFlows makes the flows of earlier writes name columns as the script leaves them.
func (r *resolver) alterFlows() {
	for _, a := range r.alterations {
		writes := r.out.Writes[:a.to]
		for i := range writes {
			r.spend(1 + len(writes[i].Flows) + len(writes[i].RowFlows))
		}
		if a.New == "" {
			r.dropFlows(writes[min(a.from, len(writes)):], a.Rename)
			continue
		}
		for i := range writes {
			writes[i].rename(a.Rename, i < a.from)
		}
	}
}

// rename changes the flows, or if the old name may stay, adds to them.
func (w *Write) rename(c Rename, mayStay bool) {
	ends := func(from *Column, to *string) bool {
		var isSource, isTarget bool
		from.Column, isSource = c.Apply(from.Table, from.Column)
		*to, isTarget = c.Apply(w.Table, *to)
		return isSource || isTarget
	}
	for i, old := range w.Flows {
		if ends(&w.Flows[i].From, &w.Flows[i].To) && mayStay {
			w.Flows = append(w.Flows, old)
		}
	}
	for i, old := range w.RowFlows {
		if ends(&w.RowFlows[i].From, &w.RowFlows[i].To) && mayStay {
			w.RowFlows = append(w.RowFlows, old)
		}
	}
	for i, path := range w.Unresolved {
		w.Unresolved[i], _ = c.Apply(w.Table, path)
	}
	w.Flows = slices.DeleteFunc(w.Flows, w.isIntoItself)
}

func (w *Write) isIntoItself(f Flow) bool {
	return f.From.Table == w.Table && sameName(f.From.Column, f.To)
}

// dropFlows removes the flows into a dropped column. What its table made of it takes its sources instead.
// If another table did, the flows stay, as they are the only way back from there.
func (r *resolver) dropFlows(writes []Write, c Rename) {
	isDropped := func(table, path string) bool { _, is := c.Apply(table, path); return is }
	isMadeOfIt := func(f Flow) bool { return isDropped(f.From.Table, f.From.Column) }
	takesItElsewhere := func(w Write) bool { return w.Table != c.Table && slices.ContainsFunc(w.Flows, isMadeOfIt) }
	if slices.ContainsFunc(writes, takesItElsewhere) {
		return
	}
	into := map[string][]Flow{}
	for i := range writes {
		w := &writes[i]
		var flows []Flow
		for _, f := range w.Flows {
			made := []Flow{f}
			if earlier := into[strings.ToLower(f.From.Column)]; isMadeOfIt(f) && earlier != nil {
				r.spend(len(earlier) * flowCost)
				made = f.after(earlier)
			}
			if isDropped(w.Table, f.To) {
				into[strings.ToLower(f.To)] = append(into[strings.ToLower(f.To)], made...)
			} else {
				flows = append(flows, made...)
			}
		}
		w.Flows = slices.DeleteFunc(flows, w.isIntoItself)
		w.RowFlows = slices.DeleteFunc(w.RowFlows, func(f RowFlow) bool { return isDropped(w.Table, f.To) })
		w.Unresolved = slices.DeleteFunc(w.Unresolved, func(path string) bool { return isDropped(w.Table, path) })
	}
}

// after returns the flows that result when f continues each of the earlier ones.
func (f Flow) after(earlier []Flow) []Flow {
	joined := make([]Flow, len(earlier))
	for i, e := range earlier {
		joined[i] = Flow{
			From: e.From, To: f.To, Exact: e.Exact && f.Exact, Carried: e.Carried || f.Carried,
			Fieldwise: e.Fieldwise && f.Fieldwise, Inferred: e.Inferred,
			Aggregated: e.Aggregated || f.Aggregated, OnlyTested: e.OnlyTested || f.OnlyTested,
			Masked: e.Masked || f.Masked,
		}
	}
	return joined
}
