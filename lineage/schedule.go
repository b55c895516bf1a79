package lineage

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/dflineage/dflineage/lineage/resolve"
	"github.com/dflineage/dflineage/lineage/schema"
)

// ordering is a node's place in the schedule.
type ordering struct {
	// waitsFor holds its declared dependencies, then the builders of other tables that it turned out to read.
	waitsFor []*node
	declared int
	// excused are builders that it does not wait for, as they wait for it.
	excused []*node
	waiters []*node
	pending int
	done    bool
}

// resolveAll resolves the actions in waves. Those of one wave run in parallel and see only
// what earlier waves built, so the result never depends on timing. An action that turns
// out to read a table that is not built yet is resolved again in a later wave.
func (p *project) resolveAll() {
	var wave []*node
	for _, n := range p.nodes {
		for _, target := range n.Source.Dependencies {
			if dependency := p.byID[target.String()]; dependency != nil && dependency != n {
				n.waitFor(dependency)
			}
		}
		n.declared = len(n.waitsFor)
		if n.pending == 0 {
			wave = append(wave, n)
		}
	}
	for _, n := range p.nodes {
		for !n.done {
			if len(wave) == 0 {
				wave = breakCycle(n)
			}
			inParallel(wave, p.resolve)
			wave = p.commit(wave)
		}
	}
}

func (n *node) waitFor(other *node) {
	if !other.done {
		n.waitsFor = append(n.waitsFor, other)
		other.waiters = append(other.waiters, n)
		n.pending++
	}
}

// commit publishes the tables that a wave built, and returns the next wave.
func (p *project) commit(wave []*node) (next []*node) {
	for _, n := range wave {
		for _, builder := range n.tooEarlyFor {
			n.waitFor(builder)
		}
	}
	done, changed := make([]*node, 0, len(wave)), map[string]bool{}
	altersChanged := func(t *resolve.Table) bool { return t.OnlyAltered && changed[t.Name] }
	for _, n := range wave {
		if len(n.tooEarlyFor) > 0 {
			continue
		}
		// Of two actions that alter one table, the second must see what the first did.
		if slices.ContainsFunc(n.tables, altersChanged) {
			next = append(next, n)
			continue
		}
		n.done, done = true, append(done, n)
		p.publish(n)
		for _, t := range n.tables {
			changed[t.Name] = true
		}
		for _, waiter := range n.waiters {
			if waiter.pending--; waiter.pending == 0 {
				next = append(next, waiter)
			}
		}
	}
	p.waves = append(p.waves, done)
	return next
}

func (p *project) publish(n *node) {
	for _, t := range n.tables {
		// Most tables are as the last run left them, and their columns are a large part of a project's memory.
		if stored := p.catalog.Tables[t.Name]; stored != nil && schema.Equal(t.Fields, stored.Fields) {
			t.Fields = slices.Clip(stored.Fields)
		}
		p.built[t.Name] = builtTable{t, n}
	}
}

// breakCycle follows what a stuck action waits for until it comes round, and drops one
// wait of that cycle: if it can, one that was not declared. It returns what is then ready.
func breakCycle(stuck *node) []*node {
	type wait struct {
		node *node
		at   int
	}
	var path []wait
	seen := map[*node]int{}
	n := stuck
	for {
		if _, again := seen[n]; again {
			break
		}
		at := slices.IndexFunc(n.waitsFor, func(other *node) bool { return other != nil && !other.done })
		seen[n] = len(path)
		path = append(path, wait{n, at})
		n = n.waitsFor[at]
	}
	cycle := path[seen[n]:]
	undeclared := slices.IndexFunc(cycle, func(w wait) bool { return w.at >= w.node.declared })
	w := cycle[max(0, undeclared)]

	n, other := w.node, w.node.waitsFor[w.at]
	n.waitsFor[w.at] = nil
	n.excused = append(n.excused, other)
	i := slices.Index(other.waiters, n)
	other.waiters = slices.Delete(other.waiters, i, i+1)
	if n.pending--; n.pending > 0 {
		return nil
	}
	return []*node{n}
}

func inParallel(nodes []*node, do func(*node)) {
	var next atomic.Int64
	work := func() {
		for i := next.Add(1); i <= int64(len(nodes)); i = next.Add(1) {
			do(nodes[i-1])
		}
	}
	var helpers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(nodes)) - 1 {
		helpers.Go(work)
	}
	work()
	helpers.Wait()
}
