package lineage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/resolve"
)

// Member is one of the environments that a joined snapshot was made from.
type Member struct {
	// Repository is the [Action.Repository] of its actions.
	Repository  string               `json:"repository"`
	Environment dataform.Environment `json:"environment,omitzero"`
	Compilation dataform.Compilation `json:"compilation,omitzero"`
}

// Star says that an action copies the columns of a table, or the fields of a record, without knowing them all.
// A join with the repository that builds that table turns it into flows.
type Star struct {
	From Column `json:"from"`
	To   Column `json:"to"`
	// Except are the names that it leaves out, in lower case.
	Except []string `json:"except,omitempty"`
	// BesideOthers says that To also has unknown columns that are no such copies.
	BesideOthers bool `json:"besideOthers,omitempty"`
}

// addStars keeps the stars of an action's writes. A script that renames columns afterwards would make them wrong.
func (n *node) addStars(outcomes []*resolve.Outcome) {
	if n.Kind == dataform.Assertion || len(n.renames) > 0 {
		return
	}
	others := map[Column]int{}
	for _, outcome := range outcomes {
		for _, w := range outcome.Writes {
			for _, s := range w.Stars {
				star := Star{From: Column(s.From), To: Column{w.Table, s.To}, Except: s.Except}
				if others[star.To]--; !s.None && !slices.ContainsFunc(n.Stars, star.equal) {
					n.Stars = append(n.Stars, star)
				}
			}
			for _, path := range w.Unresolved {
				if record, isStar := strings.CutSuffix(path, resolve.AnyColumn); isStar {
					others[Column{w.Table, strings.TrimSuffix(record, ".")}]++
				}
			}
		}
	}
	for i := range n.Stars {
		n.Stars[i].BesideOthers = others[n.Stars[i].To] > 0
	}
}

func (s Star) equal(other Star) bool {
	return s.From == other.From && s.To == other.To && slices.Equal(s.Except, other.Except)
}

// WithoutSQL returns the result as if it were stored without digests, so that its graph need not be kept.
func (r *Result) WithoutSQL() Result {
	stored := *r
	stored.project, stored.DigestVersion, stored.Actions = nil, 0, slices.Clone(r.Actions)
	for i := range stored.Actions {
		a := &stored.Actions[i]
		a.Source, a.Statements, a.Digests = nil, nil, nil
	}
	return stored
}

// ClashGaps returns a gap for each of the two actions that build one table.
func ClashGaps(clash dataform.Clash) []Gap {
	detail := fmt.Sprintf("both %s and %s build %s; the second one's is shown as %s",
		cmp.Or(clash.Owner, "the project"), clash.Other, clash.Table, clash.Alias())
	return []Gap{
		{Reason: TableBuiltTwice, Action: clash.Table, Subject: clash.Table, Detail: detail},
		{Reason: TableBuiltTwice, Action: clash.Alias(), Subject: clash.Table, Detail: detail},
	}
}
