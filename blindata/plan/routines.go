package plan

import (
	"slices"
	"strings"

	"github.com/dflineage/dflineage/blindata/api"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/schema"
)

// Analyses tells whether a script that is still pending was sent for analysis a short while ago.
type Analyses interface{ UnderWay(script Digest) bool }

// Routines returns the scripts, which belong to one environment, and the stored
// procedures and functions, which environments share.
func (d *Desired) Routines(c Catalog, submissions []*Submission, analyses Analyses) *Set[api.Routine] {
	k := &routines{baseKind[api.Routine]{d, c}, analyses}
	set := newSet(d, k)
	for _, s := range submissions {
		if s.IsScript() && !s.unwanted {
			initial := d.scriptRoutine(c, s)
			set.add(&Goal[api.Routine]{
				Key: s.Key, Name: initial.Name, Digest: s.digest, Policy: s.policy, Area: initial.System.UUID,
				spec: &script{k, s, initial},
			})
		}
	}
	for _, r := range d.storedRoutines() {
		initial := &api.Routine{Type: api.FunctionRoutine, Definition: r.Definition}
		initial.Catalog, initial.Schema, initial.Name = schema.SplitName(r.Name)
		initial.System.UUID = c.Systems[initial.Catalog]
		if r.Kind == schema.Procedure {
			initial.Type = api.ProcedureRoutine
		}
		goal := &Goal[api.Routine]{
			Key: routineKey(initial), Name: r.Name, Digest: Hash(r.Action, initial.Type, r.Definition),
			Area: initial.System.UUID, spec: &storedRoutine{d.owner, r.Action, initial},
		}
		if initial.System.UUID == "" {
			goal.Policy = Leave
		}
		set.add(goal)
	}
	return set
}

func routineKey(r *api.Routine) Digest { return Hash(r.System.UUID, r.Catalog, r.Schema, r.Name) }

// scriptRoutine returns the members that identify a script's routine.
func (d *Desired) scriptRoutine(c Catalog, s *Submission) *api.Routine {
	project, dataset, _ := schema.SplitName(s.Action.ID)
	e := d.source.Environment
	catalog := e.Repository.Project + "." + e.Repository.Name
	if c.Regional {
		catalog = e.Repository.Project + "." + e.Repository.Location + "." + e.Repository.Name
	}
	return &api.Routine{
		System: api.Ref{UUID: c.Systems[ProcessLayer]}, Catalog: catalog, Schema: dataset,
		Name: strings.TrimPrefix(s.Name, project+".") + "@" + e.Name, Type: api.ScriptRoutine,
	}
}

// storedRoutines returns the procedures and functions that enabled actions create.
func (d *Desired) storedRoutines() []lineage.Routine {
	return slices.DeleteFunc(slices.Clone(d.source.Lineage.Routines), func(r lineage.Routine) bool {
		project, _, _ := schema.SplitName(r.Name)
		return project == "" || d.disabled(r.Action)
	})
}

type routines struct {
	baseKind[api.Routine]
	analyses Analyses
}

func (*routines) Key(r *api.Routine) Digest  { return routineKey(r) }
func (*routines) Name(r *api.Routine) string { return r.Catalog + "." + r.Schema + "." + r.Name }

func (k *routines) Withdraw(row *api.Routine) removal {
	if k.protected(&row.Common) {
		return keep
	}
	k.owner.unclaim(&row.Common)
	if row.Type == api.ScriptRoutine {
		// A script goes even with a note on it, or its flows would stay. Deleting it is not known to take them.
		return resetAndRemove.when(k.owner.abandoned(&row.Common))
	}
	return removeIfUnedited.when(k.owner.disposable(&row.Common))
}

type script struct {
	k       *routines
	sql     *Submission
	initial *api.Routine
}

func (s *script) NeedsAnalysis(row *api.Routine) bool {
	mine, _ := s.k.owner.claimOn(&row.Common)
	return !sameSQL(row.Definition, s.sql.Text()) || s.k.analysisOutdated(&row.Common, s.sql) ||
		!slices.Equal(mine.Links, []string{s.k.catalog.Bucket}) ||
		row.Status == api.Pending && !s.k.analyses.UnderWay(s.sql.Key)
}

func (s *script) Apply(row *api.Routine) Conflict {
	if !s.k.owner.mayTake(&row.Common) {
		return Taken
	}
	if row.UUID == "" {
		*row = *s.initial
	}
	if !sameSQL(row.Definition, s.sql.Text()) {
		row.Definition = s.sql.Text()
	}
	c := s.sql.claim(s.k.Desired)
	c.Links = []string{s.k.catalog.Bucket}
	s.k.owner.claim(&row.Common, c)
	return ""
}

// storedRoutine shows the definition of the environment whose claim ranks highest.
type storedRoutine struct {
	owner   owner
	action  string
	initial *api.Routine
}

func (s *storedRoutine) Apply(row *api.Routine) Conflict {
	if row.UUID == "" {
		*row = *s.initial
	} else if createdByOthers(&row.Common) {
		return ""
	}
	s.owner.claim(&row.Common, claim{Actions: []string{s.action}})
	if claimsOn(&row.Common)[0].owner() == s.owner && !sameSQL(row.Definition, s.initial.Definition) {
		row.Type, row.Definition = s.initial.Type, s.initial.Definition
	}
	return ""
}
