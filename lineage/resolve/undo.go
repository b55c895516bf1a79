package resolve

import (
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage/googlesql"
	"github.com/dflineage/dflineage/lineage/schema"
)

// progress is how far a script had come at some point.
type progress struct {
	// body is the list of statements that it was in. The others count what it had done.
	body, writes, reads, jumps, unknownEffects int
}

func (r *resolver) progress() progress {
	return progress{r.body, len(r.writes), len(r.out.Reads), r.jumps, len(r.unknownEffects)}
}

// followsAlways reports whether every path from an earlier point comes to the current statement.
func (r *resolver) followsAlways(earlier progress) bool {
	return earlier.body == r.body && earlier.jumps == r.jumps
}

// transaction is the last one that the script has begun.
type transaction struct {
	before    state
	begun     progress
	mayCommit bool
}

func (r *resolver) transact(stmt *googlesql.Transaction) {
	switch t := r.transaction; {
	case stmt.Kind == googlesql.Begin:
		r.transaction = &transaction{before: r.fork(), begun: r.progress()}
	case t == nil:
	case stmt.Kind == googlesql.Commit:
		t.mayCommit = true
	default:
		r.rollBack(t)
	}
}

// rollBack restores the temporary tables, and not the variables. It takes back
// what was written to stored tables only if no path can have committed that.
func (r *resolver) rollBack(t *transaction) {
	r.spend(len(r.temporary))
	for _, table := range r.temporary {
		r.assign(&table.row, t.before.held(&table.row))
		r.assign(&table.rows, t.before.held(&table.rows))
	}
	if !t.mayCommit && r.followsAlways(t.begun) {
		r.keepWrites(t.begun.writes)
	}
}

// discardWrites takes back the last writes to a table that is being replaced, if nothing can have read them.
func (r *resolver) discardWrites(t *storedTable) {
	mayReadIt := func(read Read) bool {
		other := r.stored[read.Table]
		return other == nil || other == t || strings.HasSuffix(other.Type, "VIEW") || schema.IsWildcard(read.Table)
	}
	keep := len(r.writes)
	for ; keep > 0 && len(r.attempts) == 0 && r.transaction == nil; keep-- {
		w := &r.writes[keep-1]
		r.spend(1 + len(r.out.Reads) - w.after.reads)
		if w.Table != t.Name || !r.followsAlways(w.after) || w.after.unknownEffects != len(r.unknownEffects) ||
			w.Pos == r.statement || slices.ContainsFunc(r.out.Reads[w.after.reads:], mayReadIt) {
			break
		}
	}
	r.keepWrites(keep)
}

// keepWrites takes back all but the first n writes.
func (r *resolver) keepWrites(n int) {
	r.writes = r.writes[:min(n, len(r.writes))]
	for i := len(r.alterations) - 1; i >= 0 && r.alterations[i].to > n; i-- {
		r.alterations[i].to = n
	}
}
