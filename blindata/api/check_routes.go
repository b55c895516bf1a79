package api

import (
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/dflineage/dflineage/internal/check"
	"github.com/dflineage/dflineage/internal/openapi"
)

// DocumentService names the comparison with an API document in findings.
const DocumentService = "Blindata's API document"

const needsRelease = "No setting changes this. Report it to dflineage, with this line."

// Compare holds routes against an instance's API document. It gives a finding for each
// mismatch, at the first route of a resource that shows it, and one for each resource with none.
func Compare(routes []Route, operations []openapi.Operation) []check.Finding {
	d := description{}
	for _, op := range operations {
		if _, path, ok := strings.Cut(op.Path, Root); ok {
			d[op.Method+" "+template.ReplaceAllString(strings.Trim(path, "/"), "{uuid}")] = op
		}
	}
	if len(d) == 0 {
		return []check.Finding{{
			Service: DocumentService, Tried: Root, Status: check.Failed, Detail: "no path lies below it",
			Fix: "Use the document of Blindata's REST API, version 1, with its base path.",
		}}
	}
	var findings []check.Finding
	for routes = slices.Clone(routes); len(routes) > 0; {
		kind := routes[0].Kind
		own := slices.DeleteFunc(slices.Clone(routes), func(r Route) bool { return r.Kind != kind })
		routes = slices.DeleteFunc(routes, func(r Route) bool { return r.Kind == kind })
		findings = append(findings, d.compareResource(own)...)
	}
	return findings
}

var template = regexp.MustCompile(`\{[^}]*\}`)

// description holds operations by method and path, spelt as in a [Route].
type description map[string]openapi.Operation

func (r Route) String() string { return r.Method + " " + r.Path }

func (d description) has(r Route) bool {
	_, ok := d[r.String()]
	return ok
}

// compareResource takes the routes of one kind, of which the first is at the resource's own path.
func (d description) compareResource(routes []Route) []check.Finding {
	first := routes[0]
	if !slices.ContainsFunc(routes, d.has) {
		return []check.Finding{d.missingResource(first)}
	}
	c := &comparison{}
	for _, c.route = range routes {
		if op, ok := d[c.route.String()]; ok {
			c.operation(op)
		} else {
			c.mismatch("the document has no %s%s", c.route, hint(c.route.String(), d))
		}
	}
	if c.findings == nil {
		return []check.Finding{{
			Service: DocumentService, Tried: first.Path, Status: check.OK, Detail: "routes and members match",
		}}
	}
	return c.findings
}

func (d description) missingResource(r Route) check.Finding {
	paths := map[string]bool{}
	for route := range d {
		if path, ok := strings.CutPrefix(route, r.Method+" "); ok && !strings.Contains(path, "{") {
			paths[path] = true
		}
	}
	fix := fmt.Sprintf("Set blindata.paths.%s to this resource's path below %s.", r.Kind, Root)
	if like := nearest(r.Path, paths); like != "" {
		fix += " It may be " + like + "."
	}
	return check.Finding{
		Service: DocumentService, Tried: r.Path, Status: check.Failed,
		Detail: "the document has none of its routes", Fix: fix,
	}
}

// comparison collects the mismatches of one resource.
type comparison struct {
	route    Route
	findings []check.Finding
}

func (c *comparison) mismatch(format string, args ...any) {
	c.report(check.Failed, fmt.Sprintf(format, args...), needsRelease)
}

func (c *comparison) report(status check.Status, detail, fix string) {
	if !slices.ContainsFunc(c.findings, func(f check.Finding) bool { return f.Detail == detail }) {
		c.findings = append(c.findings, check.Finding{
			Service: DocumentService, Tried: c.route.String(), Status: status, Detail: detail, Fix: fix,
		})
	}
}

func (c *comparison) operation(op openapi.Operation) {
	for _, name := range c.route.Query {
		if _, ok := op.Query[name]; !ok {
			c.mismatch("there is no parameter %s%s", name, hint(name, op.Query))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(op.Query)) {
		if op.Query[name] && name != propertiesParam && !slices.Contains(c.route.Query, name) {
			c.mismatch("the parameter %s is required, and is not sent", name)
		}
	}
	switch {
	case c.route.Row == nil:
	case slices.Contains(c.route.Query, pageParam):
		c.body(reply, pageType, op.Reply)
	case c.route.Method == http.MethodGet:
		c.body(reply, c.route.Row, op.Reply)
	case c.route.Method == http.MethodPost:
		c.body(creation, c.route.Row, op.Body)
		c.body(reply, c.route.Row, op.Reply)
	default:
		c.body(replacement, c.route.Row, op.Body)
	}
}

func hint[V any](name string, names map[string]V) string {
	if like := nearest(name, names); like != "" {
		return " (the nearest is " + like + ")"
	}
	return ""
}

// nearest returns the name that is spelt most like ours, if any is close.
func nearest[V any](ours string, names map[string]V) string {
	best, distance := "", len(ours)/2
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if d := levenshtein.ComputeDistance(strings.ToLower(ours), strings.ToLower(name)); d < distance {
			best, distance = name, d
		}
	}
	return best
}
