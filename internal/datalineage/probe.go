package datalineage

import (
	"context"
	"errors"

	"cloud.google.com/go/datacatalog/lineage/apiv1/lineagepb"
	"github.com/cenkalti/backoff/v5"
	"github.com/google/uuid"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dflineage/dflineage/internal/check"
	"github.com/dflineage/dflineage/lineage"
)

// probeTries is how often the link is looked for, as Google indexes events after it has taken them.
const probeTries = 30

var errNotShown = errors.New("the API took the link, and a search does not return it yet")

// Probe writes a link between nested columns of two made-up tables, reads it back and
// deletes it. That shows whether Google keeps column links from a custom source.
func (c *Client) Probe(ctx context.Context, project, location string) []check.Finding {
	s, at := c.newSession(), place{project, normalLocation(location)}
	id := "dflineage-probe-" + uuid.NewString()
	name, dataset := processKey{at, id}.String(), project+".dflineage_probe."
	flow := lineage.ColumnFlow{
		From: lineage.Column{Table: dataset + id + "-source", Column: "address.town"},
		To:   lineage.Column{Table: dataset + id + "-target", Column: "town"},
		Kind: lineage.ExactCopy,
	}
	process := &lineagepb.Process{Name: name, DisplayName: "dflineage probe", Origin: customOrigin()}
	write := "write a column link in " + at.String()
	if err := s.send(ctx, at, upsertProcess(process)); err != nil {
		return []check.Finding{finding(write, err, "")}
	}
	now := timestamppb.Now()
	run := &lineagepb.Run{Name: name + "/runs/probe", StartTime: now, EndTime: now, State: lineagepb.Run_COMPLETED}
	err := s.send(ctx, at, runRequests(run, columnLinks([]*lineage.ColumnFlow{&flow}), id)...)
	findings := []check.Finding{finding(write, err, "")}
	if err == nil {
		findings = append(findings, finding("read the column link back", c.readBack(ctx, at, flow),
			"grant datalineage.locations.searchLinks, events.get and events.getFields; with those, "+
				"Google may be slow, or may not keep column links from a custom source"))
	}
	err = s.send(context.WithoutCancel(ctx), at, deleteProcess(name))
	return append(findings, finding("delete the probe", err,
		"grant datalineage.processes.delete, without which stale links stay for up to 30 days"))
}

func (c *Client) readBack(ctx context.Context, at place, flow lineage.ColumnFlow) error {
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		s := c.newSearch(Query{Project: at.project, Locations: []string{at.location}, Upstream: true})
		target := reference(QualifiedName(flow.To.Table), flow.To.Column)
		if err := s.neighbours(ctx, []*lineagepb.EntityReference{target}); err != nil {
			return struct{}{}, backoff.Permanent(err)
		}
		if _, found := s.copies[link{flow.From, flow.To}]; !found {
			return struct{}{}, errNotShown
		}
		return struct{}{}, nil
	}, backoff.WithBackOff(backoff.NewConstantBackOff(2*c.policy.RetryWait)), backoff.WithMaxTries(probeTries))
	return err
}

func finding(tried string, err error, fix string) check.Finding {
	f := check.Finding{Service: "Data Lineage", Tried: tried, Status: check.OK}
	if err != nil {
		f.Status, f.Detail, f.Fix = check.Failed, err.Error(), fix
	}
	if setup, ok := errors.AsType[*setupError](err); ok && fix == "" {
		f.Fix = setup.fix
	}
	return f
}
