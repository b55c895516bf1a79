package plan

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/blindata/api"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/schema"
)

// Source is what an environment has to publish.
type Source struct {
	Deployment  string
	Environment dataform.Environment
	// Lineage is empty for an environment that was deleted.
	Lineage *lineage.Result
	// HasErrors says that compilation errors may hide actions, so that rows are only added.
	HasErrors bool
	// HoldDeletions says that what Lineage lacks is to stay for now.
	HoldDeletions bool
	// Rules are the pre-processing rules of a bucket.
	Rules []string
}

// Desired is what Blindata should show of one environment. It holds no id of the server's.
type Desired struct {
	source   Source
	settings Settings
	owner    owner
	tables   []*Table
	byName   map[string]*Table
	actions  map[string]*lineage.Action
	projects []string
	rules    Digest
}

// Table is a table of the release.
type Table struct {
	*lineage.Table
	// Project, Dataset and Leaf are the three parts of the table's name.
	Project, Dataset, Leaf string
	// collides says that the release has another table with this dataset and name.
	collides bool
}

// Catalog is what a run has learned of Blindata: above all the uuids by which rows point at
// each other. The maps about tables are keyed by the table's name. What is missing is empty.
type Catalog struct {
	// Systems is keyed by project, and holds the process layer's System under [ProcessLayer].
	Systems  map[string]string
	Entities map[string]string
	// Collisions holds the tables whose dataset and name occur in another System of the bucket.
	Collisions map[string]bool
	// Fields holds the uuids of a table's columns by their names in lower case, once they were read.
	Fields map[string]map[string]string
	// Layouts holds a digest of the column names, in order, of each table whose fields are all written. SQL is
	// analyzed again when the layout of one of its tables changes.
	Layouts map[string]Digest
	// NewColumns holds the tables that have just gained a column, which no earlier analysis has linked.
	NewColumns    map[string]bool
	Bucket, Suite string
	// Regional says that a repository of the same name in another region has the usual names.
	Regional bool
}

// ProcessLayer is the key in [Catalog.Systems] of the process layer: the System whose entities are Dataform's
// repositories and actions.
const ProcessLayer = ""

// Field returns the uuid of a column, if the fields of its table were read and hold it.
func (c Catalog) Field(column lineage.Column) string {
	return c.Fields[column.Table][strings.ToLower(column.Column)]
}

// FieldsUnknown reports a table that is in the catalog and whose fields were not read yet.
func (c Catalog) FieldsUnknown(table string) bool {
	return c.Entities[table] != "" && c.Fields[table] == nil
}

// New returns the desired state of an environment.
func New(source Source, settings Settings) *Desired {
	d := &Desired{
		source: source, settings: settings, rules: Hash(source.Rules...),
		owner:   owner{source.Deployment, source.Environment.String()},
		byName:  make(map[string]*Table, len(source.Lineage.Tables)),
		actions: make(map[string]*lineage.Action, len(source.Lineage.Actions)),
	}
	for i := range source.Lineage.Actions {
		d.actions[source.Lineage.Actions[i].ID] = &source.Lineage.Actions[i]
	}
	byShortName := map[[2]string]*Table{}
	for i := range source.Lineage.Tables {
		t := &Table{Table: &source.Lineage.Tables[i]}
		t.Project, t.Dataset, t.Leaf = schema.SplitName(t.Name)
		if t.Project == "" {
			continue
		}
		short := [2]string{t.Dataset, t.Leaf}
		if other := byShortName[short]; other != nil {
			t.collides, other.collides = true, true
		}
		byShortName[short], d.byName[t.Name] = t, t
		d.tables, d.projects = append(d.tables, t), append(d.projects, t.Project)
	}
	for _, r := range d.storedRoutines() {
		project, _, _ := schema.SplitName(r.Name)
		d.projects = append(d.projects, project)
	}
	if d.WantsBucket() {
		d.projects = append(d.projects, source.Environment.Repository.Project)
	}
	d.projects = slices.Compact(slices.Sorted(slices.Values(d.projects)))
	return d
}

// Tables returns the tables to catalog.
func (d *Desired) Tables() []*Table { return d.tables }

// Table returns one of them by its name.
func (d *Desired) Table(name string) *Table { return d.byName[name] }

// WantsBucket reports whether the environment should have a query bucket.
func (d *Desired) WantsBucket() bool {
	return len(d.actions) > 0 && d.settings.Capabilities.ColumnLineage && d.settings.FieldFlows != AnalysisOnly
}

func (d *Desired) wantsProcesses() bool {
	return len(d.actions) > 0 && d.settings.Capabilities.ProcessLayer
}

func (d *Desired) mayDelete() bool { return !d.source.HasErrors && !d.source.HoldDeletions }

// mayDeleteFor reports whether what the named actions no longer show may be deleted. It may not if one of them was
// analyzed from incomplete metadata, or the release as a whole may delete nothing.
func (d *Desired) mayDeleteFor(actions ...string) bool {
	return d.mayDelete() && !slices.ContainsFunc(actions, func(id string) bool {
		return d.actions[id] != nil && d.actions[id].Incomplete
	})
}

// protected reports a row that must stay, as [Desired.mayDeleteFor] is false for the actions in our claim on it.
func (d *Desired) protected(row *api.Common) bool {
	mine, _ := d.owner.claimOn(row)
	return !d.mayDeleteFor(mine.Actions...)
}

// Claims reports whether the environment has a claim on a row.
func (d *Desired) Claims(row *api.Common) bool { return d.owner.claims(row) }

// ClaimedByOthers reports whether another environment has a claim on a row.
func (d *Desired) ClaimedByOthers(row *api.Common) bool {
	return slices.ContainsFunc(claimsOn(row), func(c claim) bool { return c.owner() != d.owner })
}

// OutsideLease reports a row that may also be written by a run that does not take our repository's lease.
func (d *Desired) OutsideLease(row *api.Common) bool {
	return !d.owner.created(row) || slices.ContainsFunc(claimsOn(row), func(c claim) bool {
		return c.Deployment != d.owner.deployment || path.Dir(c.Environment) != d.repository()
	})
}

func (d *Desired) repository() string { return d.source.Environment.Repository.String() }

// expand fills the placeholders of a pattern, and any more that are given with their values.
func (d *Desired) expand(pattern string, more ...string) string {
	e := d.source.Environment
	return strings.NewReplacer(append(more,
		projectID, e.Repository.Project, location, e.Repository.Location,
		repository, e.Repository.Name, environment, e.Name)...).Replace(pattern)
}

// canonical returns the id that an action has in every environment.
func (d *Desired) canonical(action string) string {
	if a := d.actions[action]; a != nil {
		return cmp.Or(a.CanonicalID, a.ID)
	}
	return action
}

// process returns the stable identity of an action.
func (d *Desired) process(action string) string {
	return "dataform:" + d.repository() + ":" + d.canonical(action)
}

func (d *Desired) disabled(action string) bool {
	return d.actions[action] != nil && d.actions[action].Disabled
}

// withRefs returns refs with each of add, less each of drop that is not also added.
// It returns refs itself if that changes nothing.
func withRefs(refs []api.Ref, add, drop []string) []api.Ref {
	next := slices.DeleteFunc(append([]api.Ref{}, refs...), func(r api.Ref) bool {
		return slices.Contains(drop, r.UUID) && !slices.Contains(add, r.UUID)
	})
	for _, uuid := range add {
		if ref := (api.Ref{UUID: uuid}); !slices.Contains(next, ref) {
			next = append(next, ref)
		}
	}
	if slices.Equal(next, refs) {
		return refs
	}
	return next
}

// flag is a condition as part of a digest.
func flag(on bool) string {
	if on {
		return "yes"
	}
	return ""
}
