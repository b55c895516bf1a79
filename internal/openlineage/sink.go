// Package openlineage publishes lineage as OpenLineage events, to a server or a file.
//
// Each table that an action writes is a job. A release gives each new or changed job a run
// that completes, and an invocation gives the real runs. A catalog replaces a job's edges
// with those of any event that it gets, so every event carries all the edges of its job.
// What must not replace them goes to a second job, whose name has a suffix.
package openlineage

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"strings"
	"sync"

	"github.com/segmentio/encoding/json"

	"github.com/dflineage/dflineage/internal/emit"
	"github.com/dflineage/dflineage/internal/httpclient"
	"github.com/dflineage/dflineage/internal/sink"
)

// Sink sends events to one destination. It is safe for concurrent use.
type Sink struct {
	config      Config
	log         *slog.Logger
	catalog     catalog
	destination destination
}

// New returns a sink for a config that is [Config.Enabled]. It opens nothing yet.
func New(config Config, log *slog.Logger, options httpclient.Options) (*Sink, error) {
	catalog, address, err := config.resolve()
	if err := cmp.Or(config.Validate(), err); err != nil {
		return nil, err
	}
	config.Namespace = cmp.Or(strings.TrimSpace(config.Namespace), "dataform")
	if address == nil {
		return &Sink{config, log, catalog, &file{path: config.File}}, nil
	}
	return &Sink{config, log, catalog, newServer(address, config.APIKey, options)}, nil
}

// Name names the sink in reports.
func (*Sink) Name() string { return "openlineage" }

// Publish brings the destination up to the job's live release, and records its invocations.
func (s *Sink) Publish(ctx context.Context, job *sink.Job) sink.Result {
	pass, err := emit.Begin(job, s.destination.workers())
	if err != nil {
		return sink.Result{}.End(err)
	}
	p := &publisher{Sink: s, Pass: pass, root: strings.ReplaceAll(job.Environment.String(), "/", ".")}
	if s.catalog.edgesOnly {
		shareEdges(p.Live.All)
	}
	p.checkDestination()
	p.declare(ctx, p.Live.All)
	pass.Record(ctx, job.Invocations, p.recorder(ctx))
	p.declare(ctx, p.replacedTasks())
	p.withdraw(ctx)
	result, err := pass.End()
	return result.End(cmp.Or(s.destination.flush(), err))
}

// publisher is one call of Publish.
type publisher struct {
	*Sink
	*emit.Pass
	// root names the environment's job, and starts the name of every other. Marquez would
	// otherwise add it to a job whose run has a parent, and so make two jobs of one.
	root string
	// replaced holds each live *emit.Task whose lineage a run of another compilation has replaced.
	replaced sync.Map
	// tableDigests caches them by *lineage.Table, as thousands of actions may write to one log.
	tableDigests sync.Map
}

// engine is on every run, as DataHub names the platform of a job after it. The specification asks for a version.
var engine = &engineFacet{facetOf("ProcessingEngineRunFacet", "1-1-1"), "dataform", "unknown"}

// newEvent returns an event of a job of the environment, with no datasets. The task, if there is one, gives its facets.
func (p *publisher) newEvent(name string, t *emit.Task) event {
	e := event{Job: p.jobNamed(name), Inputs: []dataset{}, Outputs: []dataset{}}
	if t == nil {
		return e
	}
	e.Job.Facets = jobOfType(emit.Type(t.Action))
	if sql := p.sql(t); sql != "" {
		e.Job.Facets.SQL = &sqlFacet{facetOf("SQLJobFacet", "1-1-0"), sql, "bigquery"}
	}
	return e
}

func (p *publisher) jobNamed(name string) job {
	return job{Namespace: p.config.Namespace, Name: p.root + "." + name}
}

func jobOfType(kind string) *jobFacets {
	return &jobFacets{JobType: &jobTypeFacet{facetOf("JobTypeJobFacet", "2-0-4"), "BATCH", "DATAFORM", kind}}
}

// sql returns the task's SQL if that may be sent.
func (p *publisher) sql(t *emit.Task) string {
	if !p.Job.IncludeSQL {
		return ""
	}
	return t.SQL()
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// send delivers events in order, unless this is a dry run.
func (p *publisher) send(ctx context.Context, events ...event) error {
	for _, e := range events {
		if !p.catalog.reads(&e) {
			continue
		}
		e.Producer, e.SchemaURL, e.Time, e.Run.Facets.Engine = producer, runEventURL, e.Time.UTC(), engine
		body, err := encode(&e)
		if err == nil && p.config.Debug {
			p.log.InfoContext(ctx, "OpenLineage event",
				"environment", p.Job.Environment.String(), "payload", string(body))
		}
		if err == nil && !p.Job.DryRun {
			var reply []byte
			reply, err = p.destination.send(ctx, body)
			err = p.catalog.checkReply(&e, reply, err)
		}
		if err != nil {
			return fmt.Errorf("sending the %s event of %s: %w", e.Type, e.Job.Name, err)
		}
	}
	return nil
}

// encode returns the JSON in a slice of its own, as net/http may read a body after the reply has come.
func encode(e *event) ([]byte, error) {
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	var err error
	*buffer, err = json.Append((*buffer)[:0], e, json.SortMapKeys)
	return append(make([]byte, 0, len(*buffer)+len("\n")), *buffer...), err
}
