package openlineage

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/dflineage/dflineage/internal/emit"
	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/lineage"
)

// declaration is the event that gives a job the lineage of the live release.
//
// A catalog that takes schemas links only the columns that it has heard of. Each schema is
// sent once: a table's by its writer, and a source's by one of its readers. The other
// readers wait for that declaration, which is the table's provider.
type declaration struct {
	task   *emit.Task
	name   string // of the job
	digest string
	due    bool
	// sources are the inputs whose schemas it carries.
	sources   []*lineage.Table
	providers []*declaration
	// wave counts from 1, and is later than that of any provider.
	wave   int
	failed bool
}

func (d *declaration) key() string { return jobKey(d.task.Action.ID, d.name) }

// declare sends the declarations that are due for some of the live tasks.
func (p *publisher) declare(ctx context.Context, tasks []*emit.Task) {
	waves := p.plan(tasks)
	var keys []string
	for _, d := range slices.Concat(waves...) {
		keys = append(keys, d.key())
	}
	p.Reserve(ctx, keys)
	emit.EachWave(ctx, p.Pass, "sending the release", waves, func(d *declaration) error {
		err := p.sendDeclaration(ctx, d)
		d.failed = err != nil && !errors.Is(err, emit.ErrDeferred)
		return err
	})
}

// plan returns the declarations that are due, in waves.
func (p *publisher) plan(tasks []*emit.Task) [][]*declaration {
	var all []*declaration
	providers := map[string]*declaration{}
	for _, t := range tasks {
		if d := p.declarationOf(t); d != nil {
			all = append(all, d)
			if d.due && (t.Own() || providers[t.Output] == nil) {
				providers[t.Output] = d
			}
		}
	}
	if len(all) > 0 && p.catalog.describe {
		p.assignSources(all, providers)
	} else {
		clear(providers)
	}
	var waves [][]*declaration
	for _, d := range all {
		if d.due {
			p.assignWave(d, providers)
			waves = append(waves, make([][]*declaration, max(0, d.wave-len(waves)))...)
			waves[d.wave-1] = append(waves[d.wave-1], d)
		}
	}
	return waves
}

func (p *publisher) isDeclared(t *emit.Task) bool {
	return t.Declared() && (!p.catalog.edgesOnly || len(t.Inputs) > 0)
}

// declarationOf returns nil for a task that the catalog is to hear nothing of.
func (p *publisher) declarationOf(t *emit.Task) *declaration {
	if !p.isDeclared(t) {
		return nil
	}
	d := &declaration{task: t, name: t.Name(), digest: p.digest(p.Live, t), due: true}
	key := d.key()
	sent, known := p.getJob(key)
	pending, hasPending := p.Get(jobKey(t.Action.ID, d.name+pendingSuffix))
	switch {
	case sent.digest == d.digest:
		p.setJob(key, sent.updated(t, d.digest, p.Job.Now)) // the SQL may have changed, to no effect
		// A pending version has replaced the table's schema, which this one puts back.
		d.due = hasPending
	case !known || !p.mustKeep(sent, t): // it may replace what the catalog has
	case sent.sql == shortDigest(t.SQLDigest()) && (t.Action.Incomplete || sent.digest == ""):
		return nil // nothing is known to be new
	case !p.catalog.edgesOnly:
		d.name += pendingSuffix
		d.due = pending.Digest != d.digest
	}
	return d
}

// assignSources gives each source whose schema is new or has changed to a reader, if possible one that is due anyway.
func (p *publisher) assignSources(all []*declaration, providers map[string]*declaration) {
	assigned := map[string]bool{}
	for _, t := range p.Live.All {
		assigned[t.Output] = assigned[t.Output] || p.isDeclared(t)
	}
	for _, mustBeDue := range []bool{true, false} {
		for _, d := range all {
			for _, name := range d.task.Inputs {
				if assigned[name] || mustBeDue && !d.due {
					continue
				}
				assigned[name] = true
				sent, _ := p.Get(sourcePrefix + name)
				table := p.Live.Table(name)
				if table != nil && !table.Unreadable && sent.Digest != p.tableDigest(table) {
					d.sources, d.due, providers[name] = append(d.sources, table), true, d
				}
			}
		}
	}
}

// assignWave sets the providers and the wave of a declaration, and of those that it waits for.
func (p *publisher) assignWave(d *declaration, providers map[string]*declaration) {
	const visiting = -1
	if d.wave != 0 {
		return
	}
	d.wave = visiting
	latest := 0
	for _, name := range d.task.Inputs {
		switch provider, table := providers[name], p.Live.Table(name); {
		case provider == nil, provider == d:
		case provider.wave != visiting:
			p.assignWave(provider, providers)
			d.providers, latest = append(d.providers, provider), max(latest, provider.wave)
		case table != nil: // operations can make a cycle, in which the provider waits for d
			d.sources = append(d.sources, table)
		}
	}
	d.wave = latest + 1
}

func (p *publisher) sendDeclaration(ctx context.Context, d *declaration) error {
	t, key := d.task, d.key()
	sent, known := p.getJob(key)
	entry := sent.updated(t, d.digest, p.Job.Now)
	if slices.ContainsFunc(d.providers, func(provider *declaration) bool { return provider.failed }) {
		entry.digest = "" // its table edges go out now, and its column links when that schema has arrived
	}
	e := p.newEvent(d.name, t)
	p.addDatasets(&e, p.Live, t)
	for _, table := range d.sources {
		e.Inputs[slices.Index(t.Inputs, table.Name)].Facets = p.tableFacets(table)
	}
	verb := sink.Create
	if known {
		verb = sink.Update
	}
	p.Set(key, emit.Entry{})
	err := p.sendAsRelease(ctx, e, entry.version, entry.since)
	if errors.Is(err, errEdgesMissing) {
		p.Gap(notCataloguedGap(t))
		p.RevisitBy(p.Job.Now.Add(crawlInterval))
		return emit.ErrDeferred
	}
	if err != nil {
		return err
	}
	p.setJob(key, entry)
	for _, table := range d.sources {
		p.Set(sourcePrefix+table.Name, emit.Entry{Digest: p.tableDigest(table)})
	}
	p.Changed(verb, "job", e.Job.Name)
	return nil
}

// sendAsRelease sends an event as the run that stands for a version of its job. A repair
// repeats that run, so that no job seems to have succeeded each day. A rollback gets a new one.
func (p *publisher) sendAsRelease(ctx context.Context, e event, version string, since time.Time) error {
	e.Type, e.Time = complete, since
	e.Run.ID = emit.UUID(e.Job.Namespace, e.Job.Name, version, since.UTC().String())
	return p.send(ctx, e)
}

// replacedTasks returns the live tasks that must be declared again.
func (p *publisher) replacedTasks() []*emit.Task {
	return slices.DeleteFunc(slices.Clone(p.Live.All), func(t *emit.Task) bool {
		_, replaced := p.replaced.Load(t)
		return !replaced
	})
}
