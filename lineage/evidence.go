package lineage

import (
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage/resolve"
)

const (
	// maxRounds bounds the search for evidence. A name that one round settles seldom shows more in the next.
	maxRounds = 8
	// maxFieldDepth is how deeply BigQuery nests records.
	maxFieldDepth = 15
)

// useEvidence lets each action know the columns that any names on tables with no schema.
// Only an action with a doubt that those could settle is resolved again.
func (p *project) useEvidence() {
	hasDoubts := func(n *node) bool { return len(n.doubted) > 0 }
	for round := 0; round < maxRounds && slices.ContainsFunc(p.nodes, hasDoubts); round++ {
		r := evidenceRound{p, p.reshapedTables(), map[string]map[string]bool{}}
		for _, n := range p.nodes {
			r.gather(n)
		}
		if len(r.newNames) == 0 {
			return
		}
		r.replay()
	}
}

// evidenceRound is one pass over the project.
type evidenceRound struct {
	*project
	reshaped map[string]bool
	// newNames holds the last part of each path that the round has learnt, by table and in lower case.
	newNames map[string]map[string]bool
}

// reshapedTables returns the tables that do not keep their columns throughout a run, so that a
// name which is right at one time proves nothing of another.
func (p *project) reshapedTables() map[string]bool {
	reshaped, makers := map[string]bool{}, map[string]*node{}
	for _, n := range p.nodes {
		for _, t := range n.tables {
			if t.Reshaped || !t.OnlyAltered && makers[t.Name] != nil && makers[t.Name] != n {
				reshaped[t.Name] = true
			}
			if !t.OnlyAltered {
				makers[t.Name] = n
			}
		}
	}
	return reshaped
}

// gather takes in what an action has attested, also for the tables behind a star.
func (r *evidenceRound) gather(n *node) {
	for _, c := range n.attested {
		for goesOn := true; goesOn && r.learn(c); {
			c, goesOn = r.table(c.Table).Behind(c.Column)
		}
	}
	for _, c := range n.inferred {
		r.learn(c)
	}
	n.attested, n.inferred = nil, nil
}

// learn notes that a column exists, and reports whether that is news.
func (r *evidenceRound) learn(c resolve.Column) bool {
	key := strings.ToLower(c.Column)
	if r.evidence[c.Table][key] != "" || r.reshaped[c.Table] || strings.Count(key, ".") > maxFieldDepth {
		return false
	}
	if r.evidence[c.Table] == nil {
		r.evidence[c.Table] = resolve.Evidence{}
	}
	if r.newNames[c.Table] == nil {
		r.newNames[c.Table] = map[string]bool{}
	}
	r.evidence[c.Table][key], r.newNames[c.Table][key[strings.LastIndexByte(key, '.')+1:]] = c.Column, true
	return true
}

// replay goes through the waves again, so that each action sees the tables as it did the first time.
func (r *evidenceRound) replay() {
	clear(r.built)
	for _, wave := range r.waves {
		again := slices.DeleteFunc(slices.Clone(wave), func(n *node) bool { return !r.hasNews(n) })
		inParallel(again, r.resolve)
		for _, n := range wave {
			r.publish(n)
		}
		// What a star has gained is handed down at once, so that a chain of them takes one round.
		for _, n := range again {
			for _, c := range n.inferred {
				// What is news to n itself waits for the next round.
				if _, isRead := slices.BinarySearch(n.Reads, c.Table); !isRead {
					r.learn(c)
				}
			}
		}
	}
}

// hasNews reports whether what the round has learnt bears on a doubt of the action.
func (r *evidenceRound) hasNews(n *node) bool {
	return len(n.doubted) > 0 && slices.ContainsFunc(n.tablesAsked, func(table string) bool {
		table = r.canonical(table)
		names := r.newNames[table]
		return names != nil && slices.ContainsFunc(n.doubted, func(doubt string) bool {
			_, isRead := slices.BinarySearch(n.Reads, table)
			return names[doubt] || doubt == resolve.AnyColumn && isRead
		})
	})
}

// noteEvidence keeps what a job shows of tables with no schema, and what it would like to know.
func (n *node) noteEvidence(outcome *resolve.Outcome) {
	if n.Disabled { // SQL that does not run may have gone stale
		return
	}
	n.attested = append(n.attested, outcome.Attested...)
	for _, w := range outcome.Writes {
		for _, path := range w.Inferred {
			n.inferred = append(n.inferred, resolve.Column{Table: w.Table, Column: path})
		}
	}
	for _, name := range outcome.Doubted {
		n.doubted = append(n.doubted, strings.ToLower(name))
	}
	n.doubted = sortedSet(n.doubted)
}
