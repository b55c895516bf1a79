package resolve

import "github.com/dflineage/dflineage/lineage/googlesql"

// transaction is the last one that the script has begun.
type transaction struct {
	before state
	// writes and jumps are how many the script had by then, and body is the list of statements that began it.
	writes, jumps, body int
	mayCommit           bool
}

func (r *resolver) transact(stmt *googlesql.Transaction) {
	switch t := r.transaction; {
	case stmt.Kind == googlesql.Begin:
		r.transaction = &transaction{before: r.fork(), writes: len(r.writes), jumps: r.jumps, body: r.body}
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
	if !t.mayCommit && t.body == r.body && t.jumps == r.jumps {
		r.writes = r.writes[:t.writes]
	}
}
