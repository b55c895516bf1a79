package datalineage

import (
	"context"
	"path"
	"slices"
	"time"

	api "cloud.google.com/go/datacatalog/lineage/apiv1"
	"cloud.google.com/go/datacatalog/lineage/apiv1/lineagepb"

	"github.com/dflineage/dflineage/internal/emit"
	"github.com/dflineage/dflineage/internal/sink"
)

// maxListed bounds the search for strays in a project whose own jobs have left
// countless processes. The newest are listed first.
const maxListed = 20_000

const listingStep = "listing processes"

// withdraw deletes the processes whose links the live release no longer has.
func (p *publisher) withdraw(ctx context.Context) {
	// A repair looks for strays even while nothing may be deleted, as no later pass would.
	if !p.Job.DryRun && (p.Repairing() || p.Job.Live == nil) {
		emit.Each(ctx, p.Pass, listingStep, p.places(), func(at place) error {
			return p.tryWithdrawal(ctx, at, func() error { return p.findStrays(ctx, at) })
		})
	}
	if !p.Job.MayDelete() {
		return
	}
	successors := p.successors()
	emit.Each(ctx, p.Pass, "deleting old processes", p.stale(), func(key processKey) error {
		return p.tryWithdrawal(ctx, key.place, func() error {
			entry, _ := p.Get(key.short())
			if successor, ok := successors[taskKey{key.action(), entry.Note}]; ok {
				if err := p.copyRuns(ctx, key, successor); err != nil {
					return err
				}
			}
			p.Set(key.short(), emit.Entry{Note: entry.Note}) // a failed request may still arrive
			if err := p.write(ctx, key.place, deleteProcess(key.String())); err != nil {
				return err
			}
			p.Delete(key.short())
			p.Changed(sink.Delete, "process", key.String())
			return nil
		})
	})
}

// stale returns the processes to delete now. An action keeps its old ones while its
// metadata cannot be read, and until its new ones are written.
func (p *publisher) stale() []processKey {
	protected := map[string]bool{}
	for t, process := range p.live {
		if t.Action.Incomplete {
			protected[process.action()] = true
		}
	}
	for _, process := range p.undeclared() {
		// A process in a project that is not set up may never be written, so nothing waits for it.
		if p.expects(process.place) || p.mayWrite(process.place) {
			protected[process.action()] = true
		}
	}
	var stale []processKey
	for _, short := range p.Keys() {
		key := parseKey(short)
		if p.isLive[key] || protected[key.action()] {
			continue
		}
		sent, _ := p.Get(short)
		until, err := time.Parse(time.RFC3339, sent.Digest)
		if err == nil && until.After(p.Job.Now) && p.Job.Live != nil {
			p.RevisitBy(until)
			continue
		}
		stale = append(stale, key)
	}
	return stale
}

// places returns where the sink has written.
func (p *publisher) places() []place {
	var places []place
	for _, short := range p.Keys() {
		places = append(places, parseKey(short).place)
	}
	return slices.Compact(places)
}

// findStrays adds to the checkpoint the processes that a killed run left, and removes those that Google has dropped.
func (p *publisher) findStrays(ctx context.Context, at place) error {
	listed := map[string]bool{}
	request := &lineagepb.ListProcessesRequest{Parent: at.String()}
	for count := 0; count == 0 || request.PageToken != ""; count += maxPage {
		if count >= maxListed {
			return nil
		}
		var page []*lineagepb.Process
		err := p.call(ctx, at, request, func(ctx context.Context, client *api.Client) error {
			return nextPage(client.ListProcesses(ctx, request), maxPage, &request.PageToken, &page)
		})
		if err != nil {
			return err
		}
		p.Job.Progress(listingStep, count+len(page), 0)
		for _, process := range page {
			if owns(p.Job, process) { // its name may hold the project's number, so only the id is used
				short := processKey{at, path.Base(process.Name)}.short()
				listed[short] = true
				if _, known := p.Get(short); !known {
					p.Set(short, emit.Entry{})
				}
			}
		}
	}
	for _, short := range p.Keys() {
		if sent, _ := p.Get(short); sent.Digest == "" && !listed[short] && parseKey(short).place == at {
			p.Delete(short)
		}
	}
	return nil
}
