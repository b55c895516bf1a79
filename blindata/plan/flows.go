package plan

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/dflineage/dflineage/blindata/api"
	"github.com/dflineage/dflineage/lineage"
)

// analysisOrigin marks the flows between columns that we found ourselves.
const analysisOrigin = "dflineage analysis"

// Scope returns the scope of our flows.
func (d *Desired) Scope() string { return d.expand(d.settings.DataFlowScope) }

// Flows returns the flows between tables, and the fills. The environments of a
// repository share them. now dates the cleanup of orphans.
func (d *Desired) Flows(c Catalog, outcomes Outcomes, fills []*Fill, now time.Time) *Set[api.Flow] {
	k := &flows{baseKind[api.Flow]{d, c}, d.Scope(), now, map[string]bool{}}
	set := newSet(d, k)
	set.keyless = true
	for _, t := range d.tables {
		k.targets[c.Entities[t.Name]] = d.builds(t)
	}
	want := func(f *flow, pending bool) {
		goal := &Goal[api.Flow]{Key: f.key, Name: f.name(), Policy: Leave, spec: f}
		if from, to := c.Entities[f.from.Table], c.Entities[f.to.Table]; !pending && from != "" && to != "" {
			k.targets[to] = true
			goal.Policy, goal.Digest = Sync, Hash(f.claim().String(), from, to)
			if f.to.Column != "" {
				goal.Needs = []string{f.from.Table, f.to.Table}
			}
		}
		set.add(goal)
	}
	for _, f := range d.source.Lineage.TableFlows {
		want(&flow{
			k: k, key: Hash(f.From, f.To, d.canonical(f.Action)),
			from: lineage.Column{Table: f.From}, to: lineage.Column{Table: f.To},
			actions: []string{f.Action}, origin: string(f.Origin), worst: outcomes.worst(f.Action),
		}, false)
	}
	for _, f := range fills {
		want(&flow{
			k: k, key: Hash(f.From.Table, strings.ToLower(f.From.Column), f.To.Table, strings.ToLower(f.To.Column)),
			from: f.From, to: f.To, actions: f.Actions, origin: analysisOrigin, worst: noOutcome,
		}, f.Pending)
	}
	return set
}

type flows struct {
	baseKind[api.Flow]
	scope string
	now   time.Time
	// targets holds the uuids of the entities that the environment writes to.
	targets map[string]bool
}

func (*flows) Name(f *api.Flow) string { return f.Name }

func (k *flows) Key(f *api.Flow) Digest {
	if key := k.stampedKey(f); key != "" || !k.orphan(f) {
		return key
	}
	return Hash(f.UUID)
}

// stampedKey returns the key of a flow that an environment of our repository created.
func (k *flows) stampedKey(f *api.Flow) Digest {
	key, ok := strings.CutPrefix(property(&f.Common, keyProperty), k.repository()+" ")
	if !ok || !k.owner.created(&f.Common) {
		return ""
	}
	return Digest(key)
}

// orphan reports an old flow in our scope that no environment claims, if the settings ask for those to go.
func (k *flows) orphan(f *api.Flow) bool {
	if !k.settings.DataFlowsDeletionEnabled || f.Scope != k.scope {
		return false
	}
	changed, dated := f.Modified.Time()
	return dated && changed.Before(k.now.AddDate(0, 0, -k.settings.DaysFromLastUpdate)) &&
		(k.owner.abandoned(&f.Common) || !Stamped(&f.Common))
}

// keptStale reports a table flow that the settings keep when no environment shows it.
func (k *flows) keptStale(f *api.Flow) bool { return k.settings.KeepStaleFlows && f.ToField.UUID == "" }

func (k *flows) Owns(f *api.Flow) bool {
	return k.orphan(f) || k.Claims(&f.Common) || k.owner.abandoned(&f.Common) && !k.keptStale(f)
}

func (k *flows) Contested(f *api.Flow) bool {
	return k.targets[f.ToEntity.UUID] && k.stampedKey(f) != "" && k.ClaimedByOthers(&f.Common)
}

func (k *flows) Withdraw(f *api.Flow) removal {
	if k.orphan(f) || k.protected(&f.Common) {
		return remove.when(k.orphan(f))
	}
	k.owner.unclaim(&f.Common)
	describeFlow(f)
	return remove.when(unclaimed(&f.Common) && !k.keptStale(f))
}

// flow is a flow as this environment sees it.
type flow struct {
	k        *flows
	key      Digest
	from, to lineage.Column
	actions  []string
	origin   string
	worst    *Outcome
}

func (f *flow) name() string { return f.from.String() + " -> " + f.to.String() }

func (f *flow) claim() *claim {
	c := &claim{Actions: f.actions, Origin: f.origin, Verdict: f.worst.Verdict, Gap: string(f.worst.Gap)}
	if c.Verdict == Planned { // a dry run expects success, or it would plan to rewrite the flow
		c.Verdict = ColumnLineage
	}
	for _, action := range f.actions {
		c.Processes = append(c.Processes, f.k.process(action))
	}
	return c
}

func (f *flow) Apply(row *api.Flow) Conflict {
	k := f.k
	end := func(c lineage.Column) (system, entity, field api.Ref) {
		return api.Ref{UUID: k.catalog.Systems[k.byName[c.Table].Project]},
			api.Ref{UUID: k.catalog.Entities[c.Table]}, api.Ref{UUID: k.catalog.Field(c)}
	}
	row.FromSystem, row.FromEntity, row.FromField = end(f.from)
	row.ToSystem, row.ToEntity, row.ToField = end(f.to)
	if f.to.Column != "" && (row.FromField.UUID == "" || row.ToField.UUID == "") {
		return MissingColumn
	}
	row.Name, row.Scope = cmp.Or(row.Name, f.name()), k.scope
	setProperty(&row.Common, keyProperty, k.repository()+" "+string(f.key))
	k.owner.claim(&row.Common, *f.claim())
	describeFlow(row)
	return ""
}

// describeFlow writes what the claims on a flow say, with the worst verdict among them.
func describeFlow(row *api.Flow) {
	var processes, origins, environments []string
	var worst claim
	for _, c := range claimsOn(&row.Common) {
		processes, origins = append(processes, c.Processes...), append(origins, c.Origin)
		environments = append(environments, path.Base(c.Environment))
		if c.Verdict.worseThan(worst.Verdict) {
			worst = c
		}
	}
	evidence := "TABLE"
	if row.ToField.UUID != "" {
		evidence = "FIELD"
	}
	var parts []string
	add := func(name string, values ...string) {
		values = slices.Compact(slices.Sorted(slices.Values(values)))
		for i, value := range values {
			values[i] = escape(value)
		}
		if text := strings.Join(values, ","); text != "" {
			parts = append(parts, name+"="+text)
		}
	}
	add("process", processes...)
	add("evidence", evidence)
	add("origin", origins...)
	add("environments", environments...)
	add("statement", string(worst.Verdict))
	add("gap", worst.Gap)
	describe(&row.Common, strings.Join(parts, "; "))
}

// escape percent-encodes what could end a name in a description, or be read there as HTML or Markdown.
func escape(name string) string {
	var b strings.Builder
	for _, r := range name {
		if unicode.IsPrint(r) && !strings.ContainsRune("%;,=<>&[]*`\\\"", r) {
			b.WriteRune(r)
			continue
		}
		for _, c := range []byte(string(r)) {
			fmt.Fprintf(&b, "%%%02X", c)
		}
	}
	return b.String()
}
