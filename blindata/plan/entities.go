package plan

import (
	"cmp"

	"github.com/dflineage/dflineage/blindata/api"
	"github.com/dflineage/dflineage/lineage/dataform"
)

// Entity returns the members that identify a table's entity.
func (c Catalog) Entity(t *Table) *api.Entity {
	uuid, system := c.Entities[t.Name], api.Ref{UUID: c.Systems[t.Project]}
	return &api.Entity{Common: api.Common{UUID: uuid}, System: system, Schema: t.Dataset, Name: t.Leaf}
}

// Entities returns the tables, and the process layer: the repository and its actions.
// Flows and fields point at entities, so only [Set.ForSweep] withdraws any.
func (d *Desired) Entities(c Catalog) *Set[api.Entity] {
	set := newSet(d, &entities{baseKind[api.Entity]{d, c}})
	set.addsOnly = true
	want := func(name string, place api.Entity, says claim, certain bool) {
		if system := place.System.UUID; system != "" {
			set.add(&Goal[api.Entity]{
				Key: set.Key(&place), Name: name, Digest: Hash(says.String(), flag(certain)), Area: system,
				Search: place.Name, spec: &entity{d, system, place.Schema, place.Name, says, certain},
			})
		}
	}
	for _, t := range d.tables {
		says := claim{Builds: d.builds(t), Type: t.Type, Description: t.Description}
		want(t.Name, *c.Entity(t), says, d.fullyKnown(t))
	}
	if !d.wantsProcesses() {
		return set
	}
	name := d.source.Environment.Repository.Name
	place := api.Entity{System: api.Ref{UUID: c.Systems[ProcessLayer]}, Schema: d.repository(), Name: name}
	want(set.Name(&place), place, claim{Type: "REPOSITORY"}, true)
	for _, a := range d.source.Lineage.Actions {
		if place.Name = d.canonical(a.ID); a.Kind != dataform.Declaration && a.Kind != dataform.UnitTest {
			says := claim{Actions: []string{a.ID}, Type: "ACTION", Description: a.Description, File: a.File}
			want(d.process(a.ID), place, says, true)
		}
	}
	return set
}

// builds reports whether an action of the release makes the table.
func (d *Desired) builds(t *Table) bool {
	a := d.actions[t.Action]
	return a != nil && a.Kind != dataform.Declaration
}

// fullyKnown reports whether a table was read in full, so that a column or a value that the release lacks may be
// removed.
func (d *Desired) fullyKnown(t *Table) bool { return !t.Unreadable && d.mayDeleteFor(t.Action) }

type entities struct{ baseKind[api.Entity] }

func (*entities) Key(e *api.Entity) Digest { return Hash(e.System.UUID, e.Schema, e.Name) }

// Name names an entity as its goal would, as far as its System is still known.
func (k *entities) Name(e *api.Entity) string {
	if e.Schema == k.repository() {
		return "dataform:" + e.Schema + ":" + e.Name
	}
	for project, system := range k.catalog.Systems {
		if system == e.System.UUID {
			return project + "." + e.Schema + "." + e.Name
		}
	}
	return e.Schema + "." + e.Name
}

func (k *entities) Withdraw(row *api.Entity) removal {
	leaveShared(k.owner, row, showEntity)
	return removeIfUnused.when(k.owner.disposable(&row.Common))
}

// entity is a table, a repository or an action, as this environment sees it.
type entity struct {
	d                    *Desired
	system, schema, name string
	claim                claim
	certain              bool
}

func (e *entity) Apply(row *api.Entity) Conflict {
	row.System.UUID, row.Schema, row.Name = e.system, e.schema, e.name
	joinShared(e.d.owner, row, e.claim, e.certain, showEntity)
	return ""
}

func showEntity(row *api.Entity, before, after claim) {
	setMember(&row.Common, &row.TableType, before.Type, cmp.Or(after.Type, "TABLE"))
	describe(&row.Common, after.Description)
}
