package blindata

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/blindata/api"
	"github.com/dflineage/dflineage/blindata/plan"
	"github.com/dflineage/dflineage/internal/check"
	"github.com/dflineage/dflineage/internal/openapi"
)

// CheckDocument compares the routes and members that these settings use with an
// instance's API document. It makes no request.
func (c *Config) CheckDocument(operations []openapi.Operation) []check.Finding {
	routes := slices.DeleteFunc(c.Paths.Routes(), func(r api.Route) bool { return !c.uses(r.Kind) })
	return api.Compare(routes, operations)
}

// uses reports whether the settings have the sink write a kind of resource.
func (c *Config) uses(kind string) bool {
	switch kind {
	case api.BucketKind, api.StatementKind:
		return c.Capabilities.ColumnLineage && c.FieldFlows != plan.AnalysisOnly
	case api.SuiteKind, api.CheckKind, api.ResultKind:
		return c.Capabilities.QualityChecks
	}
	return true
}

// Check reads from each resource that the settings use, and looks for the Systems of
// these BigQuery projects. It writes nothing, unless probe asks for [Sink.Probe] as well.
func (s *Sink) Check(ctx context.Context, projects []string, probe bool) []check.Finding {
	var findings []check.Finding
	for _, resource := range s.config.Paths.Resources() {
		if !s.config.uses(resource.Kind) {
			continue
		}
		found, admitted := s.client.Check(ctx, resource)
		findings = append(findings, found...)
		if !admitted {
			return findings
		}
		if resource.Kind == api.SystemKind && found[0].Status == check.OK {
			findings = append(findings, s.checkSystems(ctx, projects)...)
		}
	}
	if probe {
		return append(findings, s.Probe(ctx)...)
	}
	return append(findings, check.Finding{
		Service: api.Service, Tried: "POST, PUT and DELETE", Status: check.Skipped, Detail: "check writes nothing",
		Fix: "The user needs the editor right, and the admin right to create Systems and quality suites. " +
			"To try these routes, run `dflineage check --probe-blindata`.",
	})
}

func (s *Sink) checkSystems(ctx context.Context, projects []string) []check.Finding {
	listing, err := s.client.Systems.List(ctx, api.Query[api.System]{})
	if err != nil {
		return []check.Finding{{Service: api.Service, Tried: "list Systems", Status: check.Failed, Detail: err.Error()}}
	}
	var findings []check.Finding
	projects = slices.AppendSeq(slices.Clone(projects), maps.Keys(s.config.Systems))
	slices.Sort(projects)
	for _, project := range slices.Compact(projects) {
		name, exact := s.config.SystemName(project)
		findings = append(findings, findSystem(listing.Rows, name, exact, "blindata.systems."+project))
	}
	if s.config.Capabilities.ProcessLayer {
		findings = append(findings, findSystem(listing.Rows, s.config.ProcessSystem, false, "blindata.processSystem"))
	}
	return findings
}

func findSystem(systems []*api.System, name string, exact bool, setting string) check.Finding {
	var found []string
	for _, system := range systems {
		if system.Name == name || !exact && strings.EqualFold(system.Name, name) {
			found = append(found, system.Name)
		}
	}
	f := check.Finding{Service: api.Service, Tried: fmt.Sprintf("find the System %q", name), Status: check.OK}
	switch {
	case len(found) == 0:
		f.Status, f.Detail = check.Skipped, "the user sees none, so the first sync will create it"
		f.Fix = "That needs the admin right. If it exists under another name, set " + setting + " to that name."
	case len(found) > 1:
		f.Status, f.Detail = check.Failed, fmt.Sprintf("it could be any of %q", found)
		f.Fix = "Rename all but one, or set " + setting + " to the right one."
	}
	return f
}
