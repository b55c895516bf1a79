package plan

import (
	"slices"
	"strings"

	"github.com/dflineage/dflineage/blindata/api"
)

// Systems returns the Systems to find or create. The Area of a goal is its key in
// [Catalog.Systems]. A System is never changed or deleted, as others build on it.
func (d *Desired) Systems() *Set[api.System] {
	k := &systems{baseKind: baseKind[api.System]{Desired: d}}
	set := newSet(d, k)
	set.unique, set.addsOnly = true, true
	want := func(project string, system api.System) {
		setProperty(&system.Common, creatorProperty, d.owner.deployment)
		key, spec := k.Key(&system), anyRow[api.System]{system}
		goal := &Goal[api.System]{Key: key, Name: system.Name, Digest: key, Area: project, spec: spec}
		set.byKey[key], set.Goals = goal, append(set.Goals, goal) // the process layer may share a project's System
	}
	for _, project := range d.projects {
		name, exact := d.settings.SystemName(project)
		if exact {
			k.exact = append(k.exact, name)
		}
		want(project, api.System{Name: name, Technology: "Google BigQuery", Subtype: api.DatabaseSystem})
	}
	if d.wantsProcesses() {
		name := d.settings.ProcessSystem
		want(ProcessLayer, api.System{Name: name, Technology: "Google Dataform", Subtype: api.JobSystem})
	}
	return set
}

type systems struct {
	baseKind[api.System]
	// exact holds the names whose case counts.
	exact []string
}

func (*systems) Name(s *api.System) string { return s.Name }

// Key matches a System by its name, ignoring case. A name that the settings spell out must match exactly, which is
// how a user chooses between Systems that differ only in case.
func (k *systems) Key(s *api.System) Digest {
	if slices.Contains(k.exact, s.Name) {
		return Hash(s.Name, "exactly")
	}
	return Hash(strings.ToLower(s.Name))
}

// anyRow is met by whatever row has the goal's key, and creates one only if there is none.
type anyRow[T any] struct{ initial T }

func (s anyRow[T]) Apply(row *T) Conflict {
	if api.Base(row).UUID == "" {
		*row = s.initial
	}
	return ""
}

// ProjectSystems returns the uuids of the Systems that the environment's tables are in.
func (d *Desired) ProjectSystems(c Catalog) []string {
	var list []string
	for _, project := range d.projects {
		if uuid := c.Systems[project]; uuid != "" {
			list = append(list, uuid)
		}
	}
	return list
}

// CollidingTables names the tables that Blindata's parser could take an entity for, since it reads no project.
func (d *Desired) CollidingTables(c Catalog, e *api.Entity) (names []string) {
	if !slices.ContainsFunc(d.projects, func(project string) bool { return c.Systems[project] == e.System.UUID }) {
		return nil
	}
	for _, project := range d.projects {
		name := project + "." + e.Schema + "." + e.Name
		if d.byName[name] != nil && c.Systems[project] != e.System.UUID {
			names = append(names, name)
		}
	}
	return names
}
