// Package join makes one project of several repositories.
//
// [Graphs] joins them before analysis, which is exact. [Snapshots] joins what was analyzed apart and holds
// no SQL. In both, each file's path starts with its repository's name, and where several repositories have
// an action of one name:
//
//   - a declaration yields to any other action, and a disabled action to one that runs;
//   - of two that have the same code, the first is kept;
//   - otherwise the first keeps the name, and the other is called NAME@REPOSITORY. If they build
//     a table, that is a [dataform.Clash].
package join

import "github.com/dflineage/dflineage/lineage/dataform"

// claim is an action's right to its name.
type claim struct {
	member   int
	kind     dataform.Kind
	disabled bool
}

func (c claim) strength() int {
	switch {
	case c.kind == dataform.Declaration:
		return 0
	case c.disabled:
		return 1
	}
	return 2
}

// claims holds the strongest claim to each name, with the action that made it first.
type claims[Action any] map[string]holder[Action]

type holder[Action any] struct {
	claim
	action Action
}

func (all claims[Action]) add(id string, c claim, action Action) {
	if held, ok := all[id]; !ok || c.strength() > held.strength() {
		all[id] = holder[Action]{c, action}
	}
}

// fate is what becomes of an action in the joined project.
type fate int

const (
	kept fate = iota
	dropped
	aliased
)

func (all claims[Action]) fate(id string, c claim, sameCode func(Action) bool) fate {
	switch held := all[id]; {
	case held.member == c.member:
		return kept
	case c.kind == dataform.Declaration || c.disabled || sameCode(held.action):
		return dropped
	}
	return aliased
}
