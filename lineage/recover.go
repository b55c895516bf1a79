package lineage

// completes runs do, and reports whether it ended without a panic. The panic's value is
// dropped, as it may hold SQL.
func completes(do func()) (ok bool) {
	defer func() { ok = recover() == nil }()
	do()
	return true
}

// resolve finds the lineage of one action. A fault in doing so costs only that action, which
// then has the table flows that its tokens show, if it can.
func (p *project) resolve(n *node) {
	if completes(func() { p.resolveWith(n, view.run) }) {
		return
	}
	n.jobs = nil
	if !completes(func() { p.resolveWith(n, view.runTokens) }) {
		n.reset()
	}
	n.Incomplete = true
	n.gap(InternalError, n.ID, "a fault in dflineage stopped the analysis of %s")
}
