package datalineage

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"time"

	api "cloud.google.com/go/datacatalog/lineage/apiv1"
	"cloud.google.com/go/datacatalog/lineage/apiv1/lineagepb"

	"github.com/dflineage/dflineage/internal/emit"
	"github.com/dflineage/dflineage/internal/errclass"
	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/lineage"
)

// maxListed bounds the search for strays in a project whose own jobs have left
// countless processes. The newest are listed first.
const maxListed = 20_000

// withdraw deletes the processes whose links the live release no longer has.
func (p *publisher) withdraw(ctx context.Context) {
	if !p.Job.MayDelete() {
		return
	}
	if !p.Job.DryRun && (p.Repairing() || p.Job.Live == nil) {
		emit.Each(ctx, p.Pass, "listings", p.places(), func(at place) error {
			return p.judgeWithdrawal(ctx, at, func() error { return p.findStrays(ctx, at) })
		})
	}
	emit.Each(ctx, p.Pass, "withdrawals", p.stale(), func(key processKey) error {
		return p.judgeWithdrawal(ctx, key.place, func() error {
			if err := p.write(ctx, key.place, deleteProcess(key.String())); err != nil {
				return err
			}
			p.Forget(key.short())
			p.Changed(sink.Delete, "process", key.String())
			return nil
		})
	})
}

// stale returns the processes to delete now. An action keeps its old ones while its
// metadata cannot be read, and until its new ones are written.
func (p *publisher) stale() []processKey {
	protected := map[string]bool{}
	for job, process := range p.live {
		if job.Action.Incomplete {
			protected[process.action()] = true
		}
	}
	for _, process := range p.undeclared() {
		protected[process.action()] = true
	}
	var stale []processKey
	for _, short := range p.Keys() {
		key := parseKey(short)
		if p.isLive[key] || protected[key.action()] {
			continue
		}
		sent, _ := p.Sent(short)
		if until, err := time.Parse(time.RFC3339, sent); err == nil && until.After(p.Job.Now) && p.Job.Live != nil {
			p.revisitBy(until)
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

// findStrays remembers the processes that a killed run left, and forgets those that Google has dropped.
func (p *publisher) findStrays(ctx context.Context, at place) error {
	listed := map[string]bool{}
	request := &lineagepb.ListProcessesRequest{Parent: at.String()}
	for count := 0; count == 0 || request.PageToken != ""; count += maxPage {
		if count >= maxListed {
			return nil
		}
		var page []*lineagepb.Process
		err := p.call(ctx, at, request, func(ctx context.Context, client *api.Client) error {
			return nextPage(client.ListProcesses(ctx, request), &request.PageToken, &page)
		})
		if err != nil {
			return err
		}
		for _, process := range page {
			if owns(p.Job, process) { // its name may hold the project's number, so only the id is used
				short := processKey{at, path.Base(process.Name)}.short()
				listed[short] = true
				if _, known := p.Sent(short); !known {
					p.Remember(short, "")
				}
			}
		}
	}
	for _, short := range p.Keys() {
		if sent, _ := p.Sent(short); sent == "" && !listed[short] && parseKey(short).place == at {
			p.Forget(short)
		}
	}
	return nil
}

// judgeWithdrawal runs do unless the place has refused it before. The producer role
// allows writing but no deleting, so a refusal here is only a gap.
func (p *publisher) judgeWithdrawal(ctx context.Context, at place, do func() error) error {
	p.mu.Lock()
	refused := p.closed[at] || p.undeletable[at]
	p.mu.Unlock()
	if refused {
		return emit.ErrLater
	}
	err := do()
	setup, ok := errors.AsType[*setupError](err)
	switch {
	case err == nil:
		return nil
	case !ok:
		return fmt.Errorf("withdrawing lineage in %s: %w", at, err)
	case setup.reason != skipAPIDisabled:
		p.trip(ctx, at, setup)
		return fmt.Errorf("withdrawing lineage in %s: %w: %w", at, err, errclass.ErrSetup)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.undeletable[at] = true
	p.Gap(lineage.Gap{
		Reason: lineage.AccessDenied, Subject: at.String(),
		Detail: "stale links in " + at.String() + " stay for up to 30 days: " +
			"grant datalineage.processes.list and .delete",
	})
	return emit.ErrLater
}
