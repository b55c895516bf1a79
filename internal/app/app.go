// Package app wires the handlers to what the settings name: Google's services, the state
// store and the sinks. The deployed functions and the command line both start from here.
// Nothing is dialled, and no credentials are looked for, before a request needs them.
package app

import (
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"github.com/dflineage/dflineage/blindata"
	"github.com/dflineage/dflineage/handlers"
	"github.com/dflineage/dflineage/internal/config"
	"github.com/dflineage/dflineage/internal/datalineage"
	"github.com/dflineage/dflineage/internal/gcp"
	"github.com/dflineage/dflineage/internal/httpclient"
	"github.com/dflineage/dflineage/internal/local"
	"github.com/dflineage/dflineage/internal/openlineage"
	"github.com/dflineage/dflineage/internal/state"
	"github.com/dflineage/dflineage/lineage/schema"
)

var _ handlers.History = (*gcp.Dataform)(nil)

// App holds a process's clients.
type App struct {
	// Options reads Dataform and BigQuery. It has neither a Queue nor a Reporter.
	Options handlers.Options

	google      *gcp.Clients
	dataLineage *datalineage.Client
}

// New returns the clients for valid settings. The caller closes them.
func New(settings *config.Config, version string, log *slog.Logger) (*App, error) {
	a := &App{google: gcp.New(settings.Google), dataLineage: datalineage.New(settings.DataLineage, log)}
	a.Options = handlers.Options{Source: a.google.Dataform, Metadata: a.google.BigQuery, Version: version, Logger: log}
	if !settings.BigQueryMetadata {
		a.Options.Metadata = local.Known(&schema.Catalog{})
	}
	var stateErr, sinksErr error
	a.Options.State, stateErr = OpenState(a.google, settings.State)
	a.Options.Sinks, sinksErr = a.sinks(settings, log)
	if err := errors.Join(stateErr, sinksErr); err != nil {
		return nil, err
	}
	return a, nil
}

// Close closes the clients that were used.
func (a *App) Close() error { return errors.Join(a.google.Close(), a.dataLineage.Close()) }

// OpenState returns the state store in a folder or at a gs:// address.
func OpenState(google *gcp.Clients, address string) (state.Objects, error) {
	switch {
	case address == "":
		return nil, errors.New("state (DFLINEAGE_STATE) is not set")
	case !strings.Contains(address, "://") && !strings.HasPrefix(address, "gs:"):
		return state.NewFolder(address), nil
	}
	bucket, err := google.Storage.Bucket(address)
	if err != nil {
		return nil, fmt.Errorf("state: %w", err)
	}
	return bucket, nil
}

// sinks pairs each sink with the settings that decide what it writes. Credentials,
// rates and debugging are not among them, so changing those repairs nothing.
func (a *App) sinks(settings *config.Config, log *slog.Logger) (sinks []handlers.Destination, err error) {
	if c := settings.Blindata; c.Enabled() {
		sink, err := blindata.New(c, httpclient.Options{})
		if err != nil {
			return nil, err
		}
		sinks = append(sinks, handlers.Destination{Sink: sink, Settings: []any{c.URL, c.Tenant, c.Paths, c.Settings}})
	}
	if c := settings.OpenLineage; c.Enabled() {
		sink, err := openlineage.New(c, log, httpclient.Options{})
		if err != nil {
			return nil, err
		}
		c.APIKey, c.Debug = "", false
		sinks = append(sinks, handlers.Destination{Sink: sink, Settings: c})
	}
	// A project's own workflow_settings.yaml can switch this sink on, so it is always there.
	c := settings.DataLineage
	c.Debug = false
	return append(sinks, handlers.Destination{Sink: a.dataLineage, Settings: c}), nil
}
