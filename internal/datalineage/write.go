package datalineage

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	api "cloud.google.com/go/datacatalog/lineage/apiv1"
	"cloud.google.com/go/datacatalog/lineage/apiv1/lineagepb"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/dflineage/dflineage/internal/emit"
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
	if !p.mayWrite(to.place) {
		return emit.ErrDeferred
	}
	resource, digest := to.resource(p.Job)
	requests := runRequests(run, links, p.Job.Now.UTC().String())
	sent, known := p.Get(to.short())
	if strings.HasPrefix(sent.Digest, digest) {
		err := p.write(ctx, to.place, requests...)
		if status.Code(err) != codes.NotFound { // else Google has dropped the process
			return p.writeError(ctx, to, err)
		}
	}
	p.Set(to.short(), to.entry("")) // a failed request may still arrive
	err := p.write(ctx, to.place, upsertProcess(resource))
	if _, refused := errors.AsType[*setupError](err); refused && !known {
		p.Delete(to.short())
	}
	if err == nil {
		err = p.write(ctx, to.place, requests...)
	}
	if err != nil {
		return p.writeError(ctx, to, err)
	}
	p.Set(to.short(), to.entry(digest))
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
