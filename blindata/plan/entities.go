package plan

import (
	"cmp"

	"github.com/dflineage/dflineage/blindata/api"
	"github.com/dflineage/dflineage/lineage/dataform"
)

// EntityKey returns the key of a table's entity.
func (c Catalog) EntityKey(t *Table) Digest { return Hash(c.Systems[t.Project], t.Dataset, t.Leaf) }

// Entity returns the members that identify a table's entity.
func (c Catalog) Entity(t *Table) *api.Entity {
	uuid, system := c.Entities[t.Name], api.Ref{UUID: c.Systems[t.Project]}
	return &api.Entity{Common: api.Common{UUID: uuid}, System: system, Schema: t.Dataset, Name: t.Leaf}
}

// Entities returns the tables, and the process layer: the repository and its actions.
// Flows and fields point at entities, so only [Set.ForSweep] withdraws any.
func (d *Desired) Entities(c Catalog) *Set[api.Entity] {
	set := newSet(d, &entities{basis[api.Entity]{d, c}})
	set.addsOnly = true
	want := func(name string, e *entity) {
		if e.system != "" {
			set.add(&Goal[api.Entity]{
				Key: Hash(e.system, e.schema, e.name), Name: name, Digest: Hash(e.claim().String(), flag(e.certain)),
				Area: e.system, Search: e.name, spec: e,
			})
		}
	}
	for _, t := range d.tables {
		want(t.Name, &entity{
			d: d, system: c.Systems[t.Project], schema: t.Dataset, name: t.Leaf,
			tableType: t.Type, description: t.Description, builds: d.builds(t), certain: d.knows(t),
		})
	}
	if !d.wantsProcesses() {
		return set
	}
	system, repo, name := c.Systems[ProcessLayer], d.repository(), d.source.Environment.Repository.Name
	want("dataform:"+repo+":"+name,
		&entity{d: d, system: system, schema: repo, name: name, tableType: "REPOSITORY", certain: true})
	for _, a := range d.source.Lineage.Actions {
		if a.Kind != dataform.Declaration && a.Kind != dataform.UnitTest {
			want(d.process(a.ID), &entity{
				d: d, system: system, schema: repo, name: d.canonical(a.ID),
				tableType: "ACTION", description: a.Description, actions: []string{a.ID}, file: a.File, certain: true,
			})
		}
	}
	return set
}

// builds reports whether an action of the release makes the table.
func (d *Desired) builds(t *Table) bool {
	a := d.actions[t.Action]
	return a != nil && a.Kind != dataform.Declaration
}

// knows reports whether what the release lacks of a table is truly absent.
func (d *Desired) knows(t *Table) bool { return !t.Unreadable && d.certain(t.Action) }

type entities struct{ basis[api.Entity] }

func (*entities) key(e *api.Entity) Digest { return Hash(e.System.UUID, e.Schema, e.Name) }

// name names an entity as its goal would, as far as its System is still known.
func (k *entities) name(e *api.Entity) string {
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

func (k *entities) withdraw(row *api.Entity) removal {
	leave(k.owner, row, showEntity)
	return removeIfUnused.when(k.owner.disposable(&row.Common))
}

// entity is a table, a repository or an action, as this environment sees it.
type entity struct {
	d                            *Desired
	system, schema, name         string
	tableType, description, file string
	actions                      []string
	builds, certain              bool
}

func (e *entity) claim() *claim {
	return &claim{Actions: e.actions, Builds: e.builds, Type: e.tableType, Description: e.description, File: e.file}
}

func (e *entity) apply(row *api.Entity) Conflict {
	row.System.UUID, row.Schema, row.Name = e.system, e.schema, e.name
	join(e.d.owner, row, *e.claim(), e.certain, showEntity)
	return ""
}

func showEntity(row *api.Entity, before, after claim) {
	setMember(&row.Common, &row.TableType, before.Type, cmp.Or(after.Type, "TABLE"))
	describe(&row.Common, after.Description)
}
