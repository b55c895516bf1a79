package plan

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/dflineage/dflineage/blindata/api"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
)

// A code holds none of this, so that it is never a formula or two cells in the CSV of results.
var unsafeInCode = regexp.MustCompile(`^[^A-Za-z0-9]+|[^A-Za-z0-9_.:-]+`)

// code makes a text safe, and keeps it apart from others that would look the same.
func code(text string) string {
	safe := unsafeInCode.ReplaceAllString(text, "_")
	if safe != text {
		safe += "." + string(Hash(text))
	}
	return safe
}

func (d *Desired) hasCheck(a lineage.Action) bool {
	return a.Kind == dataform.Assertion && !a.Disabled && d.settings.Capabilities.QualityChecks
}

func (d *Desired) checkKey(action string) Digest {
	return Hash(d.owner.environment, d.canonical(action))
}

func (d *Desired) checkCode(action string) string {
	return code(d.expand(d.settings.CheckCodePattern, assertion, d.canonical(action)))
}

// Suite returns the environment's quality suite, which is its only goal. One with
// that code is used whoever made it, since creating one takes an administrator.
func (d *Desired) Suite() *Set[api.Suite] {
	name := code(d.expand(d.settings.QualitySuitePattern))
	suite := api.Suite{Code: name, Name: name, Published: true}
	setProperty(&suite.Common, creatorProperty, d.owner.deployment)
	describe(&suite.Common, "The Dataform assertions of "+escape(d.owner.environment)+".")
	goal := &Goal[api.Suite]{Key: Hash(name), Name: name, Digest: Hash(name), spec: anyRow[api.Suite]{suite}}
	if !slices.ContainsFunc(d.source.Lineage.Actions, d.hasCheck) {
		goal.Policy = Leave
	}
	set := newSet(d, &suites{})
	set.addsOnly = true
	set.add(goal)
	return set
}

type suites struct{ baseKind[api.Suite] }

func (*suites) Key(s *api.Suite) Digest  { return Hash(s.Code) }
func (*suites) Name(s *api.Suite) string { return s.Code }
func (*suites) Owns(*api.Suite) bool     { return false }

// Checks returns a quality check for each assertion, named by the assertion's id.
func (d *Desired) Checks(c Catalog) *Set[api.Check] {
	k := &checks{baseKind[api.Check]{d, c}, map[string]Digest{}}
	set := newSet(d, k)
	for i, a := range d.source.Lineage.Actions {
		if d.hasCheck(a) {
			goal := k.goal(&d.source.Lineage.Actions[i])
			k.byCode[d.checkCode(a.ID)] = goal.Key
			set.add(goal)
		}
	}
	return set
}

type checks struct {
	baseKind[api.Check]
	byCode map[string]Digest
}

func (*checks) Name(c *api.Check) string { return c.Code }
func (k *checks) Owns(c *api.Check) bool { return k.Claims(&c.Common) }

func (k *checks) Key(c *api.Check) Digest {
	if key := property(&c.Common, keyProperty); key != "" && k.owner.owns(&c.Common) {
		return Digest(key)
	}
	return k.byCode[c.Code]
}

// Withdraw disables a check rather than delete it, so that its results stay.
func (k *checks) Withdraw(row *api.Check) removal {
	mine, _ := k.owner.claimOn(&row.Common)
	row.Entities, row.Fields = withRefs(row.Entities, nil, mine.Links), withRefs(row.Fields, nil, mine.Links)
	row.Enabled = false
	k.owner.unclaim(&row.Common)
	return keep
}

func (k *checks) goal(a *lineage.Action) *Goal[api.Check] {
	c := &check{k: k, assertion: a}
	goal := &Goal[api.Check]{Key: k.checkKey(a.ID), Name: a.ID, spec: c}
	parts := []string{a.ID, a.Description, k.catalog.Suite, flag(k.mayDeleteFor(a.ID))}
	for _, name := range a.Reads {
		if uuid := k.catalog.Entities[name]; uuid != "" {
			c.entities, parts = append(c.entities, uuid), append(parts, uuid, string(k.catalog.Layouts[name]))
		}
	}
	for _, column := range a.Checks {
		parts = append(parts, column.String())
		if k.catalog.Entities[column.Table] != "" && !slices.Contains(goal.Needs, column.Table) {
			goal.Needs = append(goal.Needs, column.Table)
		}
	}
	goal.Digest = Hash(parts...)
	if k.catalog.Suite == "" {
		goal.Policy = Leave
	}
	return goal
}

type check struct {
	k         *checks
	assertion *lineage.Action
	entities  []string
}

func (c *check) Apply(row *api.Check) Conflict {
	k, a := c.k, c.assertion
	if !k.owner.mayTake(&row.Common) {
		return Taken
	}
	var fields []string
	for _, column := range a.Checks {
		if k.catalog.FieldsUnknown(column.Table) {
			return MissingColumn
		}
		if uuid := k.catalog.Field(column); uuid != "" {
			fields = append(fields, uuid)
		}
	}
	if row.UUID == "" {
		// A result is all or nothing. People may tune these later.
		row.ScoreStrategy, row.WarningThreshold, row.SuccessThreshold = api.PercentageScore, 99, 100
		row.Entities, row.Fields = []api.Ref{}, []api.Ref{}
	}
	mine, claimed := k.owner.claimOn(&row.Common)
	links, drop := slices.Concat(c.entities, fields), mine.Links
	if !k.mayDeleteFor(a.ID) {
		added := slices.DeleteFunc(links, func(uuid string) bool { return slices.Contains(mine.Links, uuid) })
		links, drop = slices.Concat(mine.Links, added), nil
	}
	row.Code, row.Name, row.Suite.UUID = k.checkCode(a.ID), a.ID, k.catalog.Suite
	row.Entities, row.Fields = withRefs(row.Entities, c.entities, drop), withRefs(row.Fields, fields, drop)
	row.Enabled = row.Enabled || !claimed // a person may disable a check that we keep
	setProperty(&row.Common, keyProperty, string(k.checkKey(a.ID)))
	k.owner.claim(&row.Common, claim{Links: links})
	describe(&row.Common, a.Description)
	return ""
}

// Results returns the results of an invocation by the key of their check. Dataform
// gives only a state, so each is 0 or 1 failures out of 1.
func (d *Desired) Results(invocation dataform.Invocation) map[Digest]api.Result {
	results := map[Digest]api.Result{}
	for _, e := range invocation.Actions {
		a := d.actions[e.Target.String()]
		if a == nil || !d.hasCheck(*a) || e.State != dataform.Succeeded && e.State != dataform.Failed {
			continue
		}
		result := api.Result{Code: d.checkCode(a.ID), Total: 1, Start: cmp.Or(e.Start, invocation.Start)}
		if e.State == dataform.Failed {
			result.Failures = 1
		}
		results[d.checkKey(a.ID)] = result
	}
	return results
}
