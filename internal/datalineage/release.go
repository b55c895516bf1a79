package datalineage

import (
	"context"
	"slices"

	"cloud.google.com/go/datacatalog/lineage/apiv1/lineagepb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dflineage/dflineage/internal/emit"
	"github.com/dflineage/dflineage/internal/sink"
)

// periodName names the period that the job falls in.
func (p *publisher) periodName() string { return p.Job.Now.Truncate(period).UTC().Format("20060102") }

// undeclared returns the live processes whose links Google has not been sent in this period.
func (p *publisher) undeclared() []process {
	var due []process
	for _, t := range p.Live.All {
		if t.Declared() && len(t.Inputs)+len(t.Columns) > 0 {
			if sent, _ := p.Get(p.live[t].short()); sent.Digest != p.declaredDigest(p.live[t]) {
				due = append(due, p.live[t])
			}
		}
	}
	return due
}

// declaredDigest is the digest of a process whose links were sent in this period.
func (p *publisher) declaredDigest(to process) string {
	_, digest := to.resource(p.Job)
	return digest + p.periodName()
}

// reservePlaces has the checkpoint name each place before anything is written there. What a
// killed pass leaves in a place that it names, [publisher.findStrays] finds.
func (p *publisher) reservePlaces(ctx context.Context, due []process) {
	known := p.places()
	var keys []string
	for _, to := range due {
		if !slices.Contains(known, to.place) && p.mayWrite(to.place) {
			known, keys = append(known, to.place), append(keys, to.short())
		}
	}
	p.Reserve(ctx, keys)
}

// declare writes the live links, under a run that stands for the release.
func (p *publisher) declare(ctx context.Context) {
	now := timestamppb.New(p.Job.Now)
	due := p.undeclared()
	p.reservePlaces(ctx, due)
	emit.Each(ctx, p.Pass, "writing the release", due, func(to process) error {
		verb := sink.Create
		if _, known := p.Get(to.short()); known {
			verb = sink.Update
			p.Set(to.short(), to.entry("")) // so that the process is renewed too
		}
		run := &lineagepb.Run{
			Name:        to.String() + "/runs/release-" + p.periodName(),
			DisplayName: "Release",
			Attributes:  attributes("compilation", p.Job.Live.Compilation.ID, "commit", p.Job.Live.Compilation.Commit),
			StartTime:   now, EndTime: now, State: lineagepb.Run_COMPLETED,
		}
		if err := p.writeRun(ctx, to, run, append(tableLinks(to.task), columnLinks(to.task.Columns)...)); err != nil {
			return err
		}
		p.Set(to.short(), to.entry(p.declaredDigest(to)))
		p.Changed(verb, "process", to.task.Name())
		return nil
	})
}
