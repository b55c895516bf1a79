package join

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/dflineage/dflineage/lineage/dataform"
)

// Graph is a repository's compilation.
type Graph struct {
	// Name is unique among those that are joined. The first one's may be empty.
	Name string
	*dataform.Graph
}

// Graphs returns one graph with the actions of all. It changes none of them.
func Graphs(members ...Graph) *dataform.Graph {
	claimOf := func(member int, a *dataform.Action) claim { return claim{member, a.Kind, a.Disabled} }
	all := claims[*dataform.Action]{}
	for i, m := range members {
		for _, a := range m.Actions {
			all.add(a.Target.String(), claimOf(i, a), a)
		}
	}

	joined := &dataform.Graph{}
	for i, m := range members {
		member := dataform.Member{Name: m.Name, DefaultProject: m.DefaultProject, DefaultLocation: m.DefaultLocation}
		first, aliases := len(joined.Actions), map[dataform.Target]dataform.Target{}
		for _, source := range m.Actions {
			id := source.Target.String()
			fate := all.fate(id, claimOf(i, source), func(other *dataform.Action) bool {
				return members[all[id].member].DefaultProject == m.DefaultProject && sameCode(source, other)
			})
			if fate == dropped {
				continue
			}
			a := *source
			a.Member, a.File = member, member.Path(a.File)
			if fate == aliased {
				a.Target.Name += "@" + m.Name
				a.CanonicalTarget = dataform.Target{}
				a.HasOutput = false // its SQL goes on naming the table
				if a.Kind.IsRelation() || source.HasOutput {
					clash := dataform.Clash{Table: id, Owner: members[all[id].member].Name, Other: m.Name}
					joined.Clashes = append(joined.Clashes, clash)
				} else {
					aliases[source.Target] = a.Target
				}
			}
			joined.Actions = append(joined.Actions, &a)
		}
		if len(aliases) > 0 {
			followAliases(joined.Actions[first:], aliases)
		}
		for _, e := range m.Errors {
			e.File, e.Cause = member.Path(e.File), member.Path(e.Cause)
			joined.Errors = append(joined.Errors, e)
		}
	}
	return joined
}

func sameCode(a, b *dataform.Action) bool {
	code := func(a *dataform.Action) []any { return []any{a.Kind, a.Script, a.Incremental, a.Queries, a.Code} }
	return reflect.DeepEqual(code(a), code(b))
}

// followAliases has actions wait for their own repository's operations and assertions.
func followAliases(actions []*dataform.Action, aliases map[dataform.Target]dataform.Target) {
	for _, a := range actions {
		a.Dependencies = slices.Clone(a.Dependencies)
		for i, target := range a.Dependencies {
			a.Dependencies[i] = cmp.Or(aliases[target], target)
		}
	}
}
