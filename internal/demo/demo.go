// Package demo plays a short story through the real handlers: two environments of the
// bundled example are released, one is run, and an event arrives twice. Only the edges
// are stand-ins: files for Dataform and BigQuery, and blindatatest for the catalog.
package demo

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/cloudevents/sdk-go/v2/event"

	"github.com/dflineage/dflineage/blindata/blindatatest"
	"github.com/dflineage/dflineage/handlers"
	"github.com/dflineage/dflineage/internal/app"
	"github.com/dflineage/dflineage/internal/config"
	"github.com/dflineage/dflineage/internal/local"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/schema"
)

var (
	repository = dataform.Repository{Project: "acme-shop", Location: "us-central1", Name: "ecommerce"}
	prod       = dataform.Environment{Repository: repository, Name: "prod"}
	staging    = dataform.Environment{Repository: repository, Name: "staging"}
)

// Step is an event of the story, and what came of it.
type Step struct {
	Event  string
	Report *handlers.Report
}

// Run plays the story, and leaves what it made in the folder out, in place of an earlier demo's.
func Run(ctx context.Context, out, version string) ([]Step, error) {
	dir := folder(out)
	if err := dir.prepare(); err != nil {
		return nil, fmt.Errorf("preparing %s: %w", out, err)
	}
	catalog := blindatatest.Start(blindatatest.Options{Pace: blindatatest.AtOnce})
	defer catalog.Close()

	settings := config.Default()
	settings.State, settings.OpenLineage.File = dir.path(State), dir.path(Events)
	settings.DataLineage.Offline = true
	b := &settings.Blindata
	b.URL, b.Tenant, b.User, b.APIKey = catalog.URL, blindatatest.Tenant, blindatatest.User, blindatatest.APIKey
	b.RequestsPerSecond = 10_000 // a stand-in needs no sparing
	a, err := app.New(settings, version, slog.New(slog.DiscardHandler))
	if err != nil {
		return nil, err
	}
	defer a.Close()

	s := &story{
		functions: &local.Functions{Config: settings.Handlers, Options: a.Options},
		source:    &source{Graphs: local.Graphs{Dir: os.DirFS(dir.path(Graphs))}},
	}
	options := &s.functions.Options
	options.Source = s.source
	options.Metadata = local.Schemas(func() (*schema.Catalog, error) {
		return schema.ReadDir(os.DirFS(dir.path(Schemas)))
	})
	playErr := s.play(ctx) // what it came to is saved even so
	if err := errors.Join(playErr, dir.saveReports(s.steps), dir.saveCatalog(catalog)); err != nil {
		return nil, err
	}
	return s.steps, dir.saveExplorer(ctx)
}

type story struct {
	functions *local.Functions
	source    *source
	steps     []Step
}

func (s *story) play(ctx context.Context) error {
	if err := s.send(ctx, "prod is released", released(prod)); err != nil {
		return err
	}
	if err := s.send(ctx, "staging is released", released(staging)); err != nil {
		return err
	}
	if err := s.source.invoke(ctx, prod, time.Now()); err != nil {
		return err
	}
	if err := s.send(ctx, "a run of prod ends", completed(prod, s.source.invocation)); err != nil {
		return err
	}
	return s.send(ctx, "the first event comes again", released(prod))
}

// send delivers a log entry as a log sink would, over Pub/Sub.
func (s *story) send(ctx context.Context, what, logEntry string) error {
	e := event.New()
	e.SetID(fmt.Sprint(len(s.steps) + 1))
	e.SetSource("//pubsub.googleapis.com/projects/acme-shop/topics/dflineage-events")
	e.SetType("google.cloud.pubsub.topic.v1.messagePublished")
	push := map[string]any{"message": map[string][]byte{"data": []byte(logEntry)}}
	if err := e.SetData(event.ApplicationJSON, push); err != nil {
		return err
	}
	// Each event concerns one environment, so its reports come one at a time.
	s.functions.Options.Reporter = local.Reporter(func(report *handlers.Report) error {
		s.steps = append(s.steps, Step{what, report})
		if report.Outcome == handlers.Failed {
			return errors.New(report.Error)
		}
		return nil
	})
	if err := s.functions.Deliver(ctx, e); err != nil {
		return fmt.Errorf("when %s: %w", what, err)
	}
	return nil
}
