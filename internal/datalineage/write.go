package datalineage

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	api "cloud.google.com/go/datacatalog/lineage/apiv1"
	"cloud.google.com/go/datacatalog/lineage/apiv1/lineagepb"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/dflineage/dflineage/internal/emit"
	"github.com/dflineage/dflineage/internal/errclass"
	"github.com/dflineage/dflineage/lineage"
)

const maxLinks = 100 // in one event

// request is a write, ready to send.
type request struct {
	message proto.Message
	rpc     rpc
}

func upsertProcess(process *lineagepb.Process) request {
	r := &lineagepb.UpdateProcessRequest{Process: process, AllowMissing: true}
	return request{r, unary((*api.Client).UpdateProcess, r)}
}

// deleteProcess does not wait for the deletion, which Google finishes by itself.
func deleteProcess(name string) request {
	r := &lineagepb.DeleteProcessRequest{Name: name, AllowMissing: true}
	return request{r, unary((*api.Client).DeleteProcess, r)}
}

// runRequests writes a run and its links. An event's name says what it holds, so writing it twice
// adds nothing. The salt lets an event that was deleted be written again, under a new request id.
func runRequests(run *lineagepb.Run, links []*lineagepb.EventLink, salt string) []request {
	upsert := &lineagepb.UpdateRunRequest{Run: run, AllowMissing: true}
	requests := []request{{upsert, unary((*api.Client).UpdateRun, upsert)}}
	for chunk := range slices.Chunk(links, maxLinks) {
		name := run.Name + "/lineageEvents/links-" + strconv.Itoa(len(requests))
		event := &lineagepb.LineageEvent{Name: name, Links: chunk, StartTime: run.StartTime, EndTime: run.EndTime}
		create := &lineagepb.CreateLineageEventRequest{
			Parent: run.Name, LineageEvent: event, RequestId: emit.UUID(name, salt),
		}
		requests = append(requests, request{create, unary((*api.Client).CreateLineageEvent, create)})
	}
	return requests
}

// send makes the requests in order.
func (s *session) send(ctx context.Context, at place, requests ...request) error {
	for _, r := range requests {
		if err := s.call(ctx, at, r.message, r.rpc); err != nil && status.Code(err) != codes.AlreadyExists {
			return err
		}
	}
	return nil
}

// writeRun writes a run with its links, after its process unless Google has that as it should be.
func (p *publisher) writeRun(ctx context.Context, to process, run *lineagepb.Run, links []*lineagepb.EventLink) error {
	if p.isClosed(to.place) {
		return emit.ErrLater
	}
	resource, digest := to.resource(p.Job)
	requests := runRequests(run, links, p.Job.Now.UTC().String())
	if sent, _ := p.Sent(to.short()); strings.HasPrefix(sent, digest) {
		err := p.write(ctx, to.place, requests...)
		if status.Code(err) != codes.NotFound { // else Google has dropped the process
			return p.judge(ctx, to, err)
		}
	}
	p.Remember(to.short(), "") // a failed request may still arrive
	if err := p.write(ctx, to.place, append([]request{upsertProcess(resource)}, requests...)...); err != nil {
		return p.judge(ctx, to, err)
	}
	p.Remember(to.short(), digest)
	return nil
}

// write is send, unless this is a dry run.
func (p *publisher) write(ctx context.Context, at place, requests ...request) error {
	if !p.Job.DryRun {
		return p.send(ctx, at, requests...)
	}
	for _, r := range requests {
		p.debug(ctx, r.message)
	}
	return nil
}

func (p *publisher) isClosed(at place) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.closed[at]
}

// judge tells the pass what a failed write means, and trips the breaker on a wrong set-up.
// A project without the API stops only itself, while wrong credentials stop everything.
func (p *publisher) judge(ctx context.Context, to process, err error) error {
	if err == nil {
		return nil
	}
	if setup, ok := errors.AsType[*setupError](err); ok {
		p.trip(ctx, to.place, setup)
		if setup.reason != skipUnauthenticated {
			return emit.ErrLater
		}
		err = fmt.Errorf("%w: %w", err, errclass.ErrSetup)
	}
	if status.Code(err) == codes.InvalidArgument {
		err = fmt.Errorf("%w: %w", emit.ErrRefused, err)
	}
	return fmt.Errorf("writing %s: %w", to.job.Name(), err)
}

func (p *publisher) trip(ctx context.Context, at place, setup *setupError) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed[at] || p.tripped == skipUnauthenticated {
		return
	}
	p.closed[at] = true
	if p.tripped == "" || setup.reason == skipUnauthenticated {
		p.tripped = setup.reason
	}
	p.log.WarnContext(ctx, "Skipped lineage emission for the rest of this run",
		"skip_reason", setup.reason, "parent", at.String(), "error", setup.err, "fix", setup.fix)
	p.Gap(lineage.Gap{
		Reason: lineage.AccessDenied, Subject: at.String(),
		Detail: "Data Lineage takes no writes in " + at.String() + " (" + setup.reason + "): " + setup.fix,
	})
}
