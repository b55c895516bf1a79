// Package openlineage publishes lineage as OpenLineage events, to a server or a file.
//
// A release gives a job event for each table that it writes, and an invocation gives run
// events. A catalog shows what it heard last of a job, so runs go first, and the live
// release is then declared again wherever it is new, has changed, or a run said otherwise.
package openlineage

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"strings"

	"github.com/segmentio/encoding/json"

	"github.com/dflineage/dflineage/internal/emit"
	"github.com/dflineage/dflineage/internal/httpclient"
	"github.com/dflineage/dflineage/internal/sink"
)

// Sink sends events to one destination. It is safe for concurrent use.
type Sink struct {
	config      Config
	log         *slog.Logger
	destination destination
}

// New returns a sink for a config that is [Config.Enabled]. It opens nothing yet.
func New(config Config, log *slog.Logger) (*Sink, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	config.Namespace = cmp.Or(strings.TrimSpace(config.Namespace), "dataform")
	s := &Sink{config: config, log: log}
	if config.File != "" {
		s.destination = &file{path: config.File}
		return s, nil
	}
	address, err := config.address()
	if err != nil {
		return nil, err
	}
	s.destination = newServer(address, config.APIKey, httpclient.Options{})
	return s, nil
}

// Name names the sink in reports.
func (*Sink) Name() string { return "openlineage" }

// Publish records the job's runs, and brings the destination up to its live release.
func (s *Sink) Publish(ctx context.Context, job *sink.Job) sink.Result {
	pass, err := emit.Begin(job, s.destination.workers())
	if err != nil {
		return sink.Result{}.End(err)
	}
	p := &publisher{
		Sink: s, Pass: pass,
		root: strings.ReplaceAll(job.Environment.String(), "/", "."), writers: writersByTable(pass.Live),
	}
	pass.Record(ctx, job.Invocations, p.recorder(ctx))
	if !s.config.RunEventsOnly {
		p.declare(ctx)
	}
	p.withdraw(ctx)
	if !s.config.RunEventsOnly {
		p.mendFacets(ctx)
	}
	outcome, err := pass.End()
	return outcome.End(cmp.Or(s.destination.flush(), err))
}

// publisher is one call of Publish.
type publisher struct {
	*Sink
	*emit.Pass
	// root names the environment's job. Marquez joins the names of a parent and a child
	// with a dot unless they are so already, which would part a job's runs from its job event.
	root    string
	writers map[string]writers // by table
}

// named returns a job of the environment, with nothing that it reads or writes.
func (p *publisher) named(name string) *work {
	return &work{job{Namespace: p.config.Namespace, Name: p.root + "." + name}, []dataset{}, []dataset{}}
}

// describe returns a job with its facets and its lineage.
func (p *publisher) describe(release *emit.Release, j *emit.Job) *work {
	w := p.named(j.Name())
	w.Job.Facets = jobOfType(emit.Type(j.Action))
	if p.Job.IncludeSQL {
		if sql := j.SQL(); sql != "" {
			w.Job.Facets.SQL = &sqlFacet{facetOf("SQLJobFacet", "1-1-0"), sql, "bigquery"}
		}
	}
	w.Inputs, w.Outputs = inputs(release, j), outputs(release, j)
	return w
}

func jobOfType(kind string) *jobFacets {
	return &jobFacets{JobType: &jobTypeFacet{facetOf("JobTypeJobFacet", "2-0-4"), "BATCH", "DATAFORM", kind}}
}

// send delivers events in order, unless this is a dry run.
func (p *publisher) send(ctx context.Context, events ...event) error {
	for _, e := range events {
		kind, subject := e.about()
		e.Producer, e.SchemaURL, e.Time = producer, specURL+kind, e.Time.UTC()
		body, err := json.Append(make([]byte, 0, e.roughSize()), e, json.SortMapKeys)
		if err == nil && p.config.Debug {
			p.log.InfoContext(ctx, "OpenLineage event",
				"environment", p.Job.Environment.String(), "payload", string(body))
		}
		if err == nil && !p.Job.DryRun {
			err = p.destination.send(ctx, body)
		}
		if err != nil {
			return fmt.Errorf("sending the %s of %s: %w", kind, subject, err)
		}
	}
	return nil
}
