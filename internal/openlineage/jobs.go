package openlineage

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/dflineage/dflineage/internal/emit"
	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/schema"
)

// key is what a job is remembered under: its action, then a tab and the rest of its name.
func key(action, name string) string {
	if name == action {
		return action
	}
	return action + "\t" + strings.TrimPrefix(name, action)
}

// digest sums up all that describe would tell this destination of a job, at a fraction of the cost.
func (p *publisher) digest(release *emit.Release, j *emit.Job) string {
	text := make(emit.Text, 0, 2048)
	text.Add(p.destination.String(), p.config.Namespace, emit.Type(j.Action), j.Links())
	if p.Job.IncludeSQL {
		text.Add(j.SQL())
	}
	for _, flow := range j.Rows {
		text.Add(flow.From.Table, flow.From.Column, string(flow.Kind))
	}
	for _, name := range j.Inputs {
		addTable(&text, sourceTable(release, name))
	}
	addTable(&text, release.Table(j.Output))
	return text.Digest()
}

func addTable(text *emit.Text, table *lineage.Table) {
	if table == nil {
		return
	}
	text.Add(table.Name, table.Description, strconv.FormatBool(table.Partial))
	for path, field := range schema.Walk(table.Columns) {
		text.Add(path, field.Type, field.Mode, field.Description)
	}
}

// source stands for a job's SQL. It is remembered after the digest, if analysis saw all that it needed.
func source(j *emit.Job) string { return "." + emit.Digest(j.SQL())[:6] }

// current reports whether the destination needs no news of a job. If only unreadable
// metadata has changed the job's lineage, what was sent before is nearer the truth.
func (p *publisher) current(j *emit.Job, digest string) bool {
	sent, _ := p.Sent(key(j.Action.ID, j.Name()))
	return strings.HasPrefix(sent, digest) || j.Action.Incomplete && strings.HasSuffix(sent, source(j))
}

func (p *publisher) remember(j *emit.Job, digest string) {
	if !j.Action.Incomplete {
		digest += source(j)
	}
	p.Remember(key(j.Action.ID, j.Name()), digest)
}

// declare sends a job event for each output of which the destination has heard nothing, or something else.
func (p *publisher) declare(ctx context.Context) {
	declared := slices.DeleteFunc(slices.Clone(p.Live.Jobs), func(j *emit.Job) bool { return !j.Declared() })
	emit.Each(ctx, p.Pass, "job events", declared, func(j *emit.Job) error {
		digest := p.digest(p.Live, j)
		if p.current(j, digest) {
			if !j.Action.Incomplete {
				p.remember(j, digest) // its SQL may have changed, to no effect
			}
			return nil
		}
		w := p.describe(p.Live, j)
		key, verb := key(j.Action.ID, j.Name()), sink.Create
		if _, known := p.Sent(key); known {
			verb = sink.Update
		}
		p.Remember(key, "") // a failed request may still arrive
		p.doubtFacet(j)
		if err := p.send(ctx, event{Time: p.Job.Now, work: w}); err != nil {
			return err
		}
		p.remember(j, digest)
		p.Changed(verb, "job", w.Job.Name)
		return nil
	})
}

// withdraw takes back the edges of jobs that the live release no longer has.
func (p *publisher) withdraw(ctx context.Context) {
	if !p.Job.MayDelete() {
		return
	}
	gone := slices.DeleteFunc(p.Keys(), func(key string) bool {
		return strings.HasPrefix(key, tablePrefix) || p.isLive(key)
	})
	emit.Each(ctx, p.Pass, "withdrawals", gone, func(key string) error {
		action, rest, _ := strings.Cut(key, "\t")
		w := p.named(action + rest)
		// Marquez keeps a job's edges after an empty job event, and drops them after an empty run event.
		id := emit.UUID(w.Job.Namespace, w.Job.Name, "withdrawn", p.Job.Now.UTC().String())
		events := []event{{Type: "OTHER", Time: p.Job.Now, Run: &run{ID: id}, work: w}}
		if !p.config.RunEventsOnly {
			events = append(events, event{Time: p.Job.Now, work: w})
			if rest == "" && p.Live.Table(action) == nil {
				p.Remember(tablePrefix+action, "") // so that its column lineage is deleted
			}
		}
		if err := p.send(ctx, events...); err != nil {
			return err
		}
		p.Forget(key)
		p.Changed(sink.Delete, "job", w.Job.Name)
		return nil
	})
}

func (p *publisher) isLive(key string) bool {
	action, rest, _ := strings.Cut(key, "\t")
	return slices.ContainsFunc(p.Live.Of(action), func(j *emit.Job) bool {
		isVerdict := rest == verdictSuffix && isAssertion(j)
		return j.Action.Incomplete || isVerdict || j.Output != "" && j.Name() == action+rest
	})
}
