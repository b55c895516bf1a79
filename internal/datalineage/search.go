package datalineage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	api "cloud.google.com/go/datacatalog/lineage/apiv1"
	"cloud.google.com/go/datacatalog/lineage/apiv1/lineagepb"

	"github.com/dflineage/dflineage/lineage"
)

// FromGoogle is the origin of a table flow that was read from the Data Lineage API.
const FromGoogle lineage.Origin = "google data lineage"

// The limits of a search.
const (
	maxRoots   = 20
	maxDepth   = 100
	maxResults = 10_000
	searchTime = time.Minute
)

// Query asks for the links that lead to or from some tables or columns.
type Query struct {
	// Project is billed. Links come from every project that the caller may read.
	Project string
	// Locations are searched with those of the config. With none at all, us is.
	Locations []string
	// A root with no column follows table links, and the column * follows all of a table's column links.
	Roots    []lineage.Column
	Upstream bool
	// Depth is how many links to follow. Zero is as many as Google will.
	Depth int
}

// Search reads links back as tables, flows and gaps. An end that is no BigQuery table
// keeps Google's name for it, such as gcs:bucket.path.
func (c *Client) Search(ctx context.Context, query Query) (*lineage.Result, error) {
	s := c.newSearch(query)
	var roots []*lineagepb.EntityReference
	for _, root := range query.Roots {
		roots = append(roots, reference(QualifiedName(root.Table), root.Column))
	}
	for batch := range slices.Chunk(roots, maxRoots) {
		read := s.walk
		if query.Depth == 1 && len(batch) == 1 && len(s.Locations) == 1 && !slices.Contains(batch[0].Field, "*") {
			read = s.neighbours
		}
		if err := read(ctx, batch); err != nil {
			if setup, ok := errors.AsType[*setupError](err); ok {
				err = fmt.Errorf("%w; %s", err, setup.fix)
			}
			return nil, fmt.Errorf("searching Data Lineage in %s: %w", strings.Join(s.Locations, ", "), err)
		}
	}
	return s.result(), nil
}

// search gathers the links of a query.
type search struct {
	*session
	Query
	from   place
	copies map[link]bool // every link found, and whether each report of it says that it is an exact copy
	gaps   []lineage.Gap
}

type link struct{ from, to lineage.Column }

func (c *Client) newSearch(query Query) *search {
	var locations []string
	for _, location := range slices.Concat(query.Locations, c.config.Locations) {
		location = normalLocation(location)
		if location != "" && !slices.Contains(locations, location) {
			locations = append(locations, location)
		}
	}
	if locations == nil {
		locations = []string{"us"}
	}
	query.Locations = locations
	s := &search{session: c.newSession(), Query: query, copies: map[link]bool{}}
	s.from = place{query.Project, query.Locations[0]}
	s.policy.Timeout, s.policy.Budget = searchTime, searchTime
	return s
}

// neighbours reads the links of one root in one location.
func (s *search) neighbours(ctx context.Context, roots []*lineagepb.EntityReference) error {
	request := &lineagepb.SearchLinksRequest{
		Parent: s.from.String(), Criteria: &lineagepb.SearchLinksRequest_Source{Source: roots[0]},
	}
	if s.Upstream {
		request.Criteria = &lineagepb.SearchLinksRequest_Target{Target: roots[0]}
	}
	for {
		var page []*lineagepb.Link
		err := s.call(ctx, s.from, request, func(ctx context.Context, client *api.Client) error {
			return nextPage(client.SearchLinks(ctx, request), maxPage, &request.PageToken, &page)
		})
		for _, l := range page {
			s.add(l.Source, l.Target, isCopy(l.DependencyInfo))
		}
		if err != nil || request.PageToken == "" {
			return err
		}
	}
}

// walk has Google follow links from the roots, across locations.
func (s *search) walk(ctx context.Context, roots []*lineagepb.EntityReference) error {
	request := &lineagepb.SearchLineageStreamingRequest{
		Parent:    s.from.String(),
		Locations: s.Locations,
		Direction: lineagepb.SearchLineageStreamingRequest_DOWNSTREAM,
		RootCriteria: &lineagepb.SearchLineageStreamingRequest_RootCriteria{
			Criteria: &lineagepb.SearchLineageStreamingRequest_RootCriteria_Entities{
				Entities: &lineagepb.MultipleEntityReference{Entities: roots},
			},
		},
		Limits: &lineagepb.SearchLineageStreamingRequest_SearchLimits{
			MaxDepth: int32(min(cmp.Or(s.Depth, maxDepth), maxDepth)), MaxResults: maxResults,
		},
	}
	if s.Upstream {
		request.Direction = lineagepb.SearchLineageStreamingRequest_UPSTREAM
	}
	return s.call(ctx, s.from, request, func(ctx context.Context, client *api.Client) error {
		stream, err := client.SearchLineageStreaming(ctx, request)
		if err != nil {
			return err
		}
		return s.drain(stream)
	})
}

func (s *search) drain(stream lineagepb.Lineage_SearchLineageStreamingClient) error {
	for count := 0; ; {
		reply, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			if count >= maxResults {
				detail := fmt.Sprintf("Data Lineage stopped at %d links: lower the depth", count)
				s.gap(lineage.LimitExceeded, "", detail)
			}
			return nil
		}
		if err != nil {
			return err
		}
		count += len(reply.Links)
		for _, l := range reply.Links {
			s.add(l.Source, l.Target, isCopy(l.DependencyInfo))
		}
		for _, where := range reply.Unreachable {
			s.gap(lineage.ResourceUnavailable, where, "Data Lineage could not search "+where)
		}
	}
}

func isCopy[T interface {
	GetDependencyType() lineagepb.DependencyType
}](reports []T) bool {
	return len(reports) > 0 && !slices.ContainsFunc(reports, func(r T) bool {
		return r.GetDependencyType() != lineagepb.DependencyType_EXACT_COPY
	})
}

func (s *search) add(source, target *lineagepb.EntityReference, isCopy bool) {
	l := link{columnOf(source), columnOf(target)}
	wasCopy, seen := s.copies[l]
	if l.from != l.to {
		s.copies[l] = isCopy && (wasCopy || !seen)
	}
}

func (s *search) gap(reason lineage.Reason, subject, detail string) {
	if gap := (lineage.Gap{Reason: reason, Subject: subject, Detail: detail}); !slices.Contains(s.gaps, gap) {
		s.gaps = append(s.gaps, gap)
	}
}

func (s *search) result() *lineage.Result {
	result := &lineage.Result{FormatVersion: lineage.FormatVersion, Gaps: s.gaps}
	tables := map[string]bool{}
	for _, l := range slices.SortedFunc(maps.Keys(s.copies), func(a, b link) int {
		return cmp.Or(cmp.Compare(a.to.Table, b.to.Table), cmp.Compare(a.to.Column, b.to.Column),
			cmp.Compare(a.from.Table, b.from.Table), cmp.Compare(a.from.Column, b.from.Column))
	}) {
		tables[l.from.Table], tables[l.to.Table] = true, true
		switch {
		case l.from.Column != "" && l.to.Column != "":
			flow := lineage.ColumnFlow{From: l.from, To: l.to, Kind: lineage.Other}
			if s.copies[l] {
				flow.Kind = lineage.ExactCopy
			}
			result.ColumnFlows = append(result.ColumnFlows, flow)
		case l.from.Column == "" && l.to.Column == "":
			flow := lineage.TableFlow{From: l.from.Table, To: l.to.Table, Origin: FromGoogle}
			result.TableFlows = append(result.TableFlows, flow)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(tables)) {
		result.Tables = append(result.Tables, lineage.Table{Name: name, Partial: true})
	}
	return result
}
