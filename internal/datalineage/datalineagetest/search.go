package datalineagetest

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"cloud.google.com/go/datacatalog/lineage/apiv1/lineagepb"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"
)

// AddLink stores a link as another system would have reported it. An end is a qualified
// name, then for a column link a space and the field's path: "bigquery:p.d.t address.town".
func (s *Server) AddLink(location, source, target string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := s.upsert(&lineagepb.Process{Name: "projects/other/locations/" + location + "/processes/other"})
	name := fmt.Sprintf("%s/runs/1/lineageEvents/%d", p.Name, len(p.events))
	link := &lineagepb.EventLink{Source: entity(source), Target: entity(target)}
	p.events[name] = &lineagepb.LineageEvent{
		Name: name, StartTime: timestamppb.Now(), Links: []*lineagepb.EventLink{link},
	}
}

// Links returns every link once, as "SOURCE -> TARGET" with ends as [Server.AddLink] takes them, sorted.
func (s *Server) Links() []string {
	var links []string
	for _, event := range s.Events("") {
		for _, link := range event.Links {
			links = append(links, linkText(link))
		}
	}
	slices.Sort(links)
	return slices.Compact(links)
}

func entity(text string) *lineagepb.EntityReference {
	name, field, _ := strings.Cut(text, " ")
	return &lineagepb.EntityReference{
		FullyQualifiedName: name, Field: strings.FieldsFunc(field, func(r rune) bool { return r == '.' }),
	}
}

func entityText(e *lineagepb.EntityReference) string {
	return strings.TrimSpace(e.FullyQualifiedName + " " + strings.Join(e.Field, "."))
}

func linkText(l *lineagepb.EventLink) string {
	return entityText(l.Source) + " -> " + entityText(l.Target)
}

// linksIn returns the links that are stored in some locations, each once.
func (s *service) linksIn(locations ...string) []*lineagepb.EventLink {
	var links []*lineagepb.EventLink
	seen := map[string]bool{}
	for _, event := range s.events("") {
		for _, link := range event.Links {
			if slices.Contains(locations, strings.Split(event.Name, "/")[3]) && !seen[linkText(link)] {
				links, seen[linkText(link)] = append(links, link), true
			}
		}
	}
	return links
}

func (s *service) ListProcesses(
	_ context.Context, r *lineagepb.ListProcessesRequest,
) (*lineagepb.ListProcessesResponse, error) {
	processes, next := page(s.processesUnder(r.Parent+"/"), r.PageToken, cmp.Or(r.PageSize, 50))
	return &lineagepb.ListProcessesResponse{Processes: processes, NextPageToken: next}, nil
}

// ListRuns gives the newest first.
func (s *service) ListRuns(_ context.Context, r *lineagepb.ListRunsRequest) (*lineagepb.ListRunsResponse, error) {
	if s.processes[r.Parent] == nil {
		return nil, status.Error(codes.NotFound, r.Parent)
	}
	all := slices.SortedFunc(maps.Values(s.processes[r.Parent].runs), func(a, b *lineagepb.Run) int {
		return cmp.Or(b.StartTime.AsTime().Compare(a.StartTime.AsTime()), cmp.Compare(a.Name, b.Name))
	})
	runs, next := page(all, r.PageToken, cmp.Or(r.PageSize, 50))
	return &lineagepb.ListRunsResponse{Runs: runs, NextPageToken: next}, nil
}

func (s *service) SearchLinks(
	_ context.Context, r *lineagepb.SearchLinksRequest,
) (*lineagepb.SearchLinksResponse, error) {
	var found []*lineagepb.Link
	for _, l := range s.linksIn(r.Parent[strings.LastIndexByte(r.Parent, '/')+1:]) {
		if r.GetSource() != nil && entityText(r.GetSource()) == entityText(l.Source) ||
			r.GetTarget() != nil && entityText(r.GetTarget()) == entityText(l.Target) {
			info := []*lineagepb.Link_DependencyInfo{{DependencyType: l.DependencyInfo.GetDependencyType()}}
			found = append(found, &lineagepb.Link{Source: l.Source, Target: l.Target, DependencyInfo: info})
		}
	}
	links, next := page(found, r.PageToken, cmp.Or(r.PageSize, 10))
	return &lineagepb.SearchLinksResponse{Links: links, NextPageToken: next}, nil
}

func page[T any](all []T, token string, size int32) (items []T, next string) {
	start, _ := strconv.Atoi(token) // no token is the start
	end := start + int(min(size, 100))
	if end >= len(all) {
		return all[min(start, len(all)):], ""
	}
	return all[start:end], strconv.Itoa(end)
}

// SearchLineageStreaming sends a reply for each depth. A location whose regional host is
// [Unresolvable] is unreachable.
func (s *service) SearchLineageStreaming(
	r *lineagepb.SearchLineageStreamingRequest, stream lineagepb.Lineage_SearchLineageStreamingServer,
) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if fault := s.admit(stream.Context(), "SearchLineageStreaming", r); fault.Err != nil {
		return fault.Err
	}
	roots := r.RootCriteria.GetEntities().GetEntities()
	depth, room := cmp.Or(r.Limits.GetMaxDepth(), 5), int(cmp.Or(r.Limits.GetMaxResults(), 1000))
	if len(roots) == 0 || len(roots) > 20 || depth < 0 || depth > 100 || room > 10_000 || r.Direction == 0 {
		return invalid("bad roots, limits or direction")
	}
	reply, reachable := &lineagepb.SearchLineageStreamingResponse{}, []string{}
	for _, location := range r.Locations {
		if s.routes["datalineage."+location+".rep.googleapis.com"] == Unresolvable {
			reply.Unreachable = append(reply.Unreachable, "projects/1/locations/"+location)
		} else {
			reachable = append(reachable, location)
		}
	}
	links := s.linksIn(reachable...)
	for ; depth > 0 && len(roots) > 0; depth-- {
		reply.Links, links, roots = step(links, roots, r.Direction == lineagepb.SearchLineageStreamingRequest_UPSTREAM)
		reply.Links = reply.Links[:min(len(reply.Links), room)]
		room -= len(reply.Links)
		if err := stream.Send(reply); err != nil {
			return err
		}
	}
	return nil
}

// step takes the links that leave the roots out of links, and returns where they lead.
func step(links []*lineagepb.EventLink, roots []*lineagepb.EntityReference, upstream bool) (
	taken []*lineagepb.LineageLink, rest []*lineagepb.EventLink, reached []*lineagepb.EntityReference,
) {
	isRoot := map[string]bool{}
	for _, root := range roots {
		isRoot[entityText(root)] = true
	}
	for _, l := range links {
		near, far := l.Source, l.Target
		if upstream {
			near, far = far, near
		}
		if !isRoot[entityText(near)] && (len(near.Field) == 0 || !isRoot[near.FullyQualifiedName+" *"]) {
			rest = append(rest, l)
			continue
		}
		info := []*lineagepb.LineageLink_DependencyInfo{{DependencyType: l.DependencyInfo.GetDependencyType()}}
		taken = append(taken, &lineagepb.LineageLink{Source: l.Source, Target: l.Target, DependencyInfo: info})
		reached = append(reached, far)
	}
	return taken, rest, reached
}
