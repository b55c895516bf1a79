package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/spf13/cobra"

	"github.com/dflineage/dflineage/handlers"
	"github.com/dflineage/dflineage/internal/app"
	"github.com/dflineage/dflineage/internal/local"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
)

type syncFlags struct {
	publishFlags
	environment, commit, format string
	force, allowMassDeletion    bool
}

func (c *cli) syncCommand() *cobra.Command {
	var f syncFlags
	cmd := &cobra.Command{
		Use:   "sync [GRAPH] --environment PROJECT/LOCATION/REPOSITORY/RELEASE --state DIR",
		Short: "Publish one environment to each sink that is set up",
		Long: `Sync does what the deployed Reconcile function does, to the end, and prints the
run report. It writes only what has changed.

GRAPH is a Dataform project's folder, what 'dataform compile --json' prints, or -
for standard input. With it, nothing calls Google unless you ask. Without it, the
live release and its runs are read from Dataform, and schemas from BigQuery.

A GRAPH that would withdraw every action, or most of the tables, is refused
unless --allow-mass-deletion is given.

` + sinksHelp,
		Example: `  dflineage sync graph.json --environment acme/europe-west1/warehouse/prod --state .state --dry-run
  dflineage sync --environment acme/europe-west1/warehouse/prod --state gs://acme-dflineage`,
		Args: arguments("[GRAPH]"),
		RunE: func(cmd *cobra.Command, args []string) error { return c.sync(cmd.Context(), args, &f) },
	}
	f.add(cmd)
	cmd.Flags().StringVar(&f.environment, "environment", "",
		"the environment's `ID`: PROJECT/LOCATION/REPOSITORY/RELEASE")
	cobra.CheckErr(cmd.MarkFlagRequired("environment"))
	cmd.Flags().StringVar(&f.commit, "commit", "", "the git `SHA` that GRAPH was compiled from")
	cmd.Flags().BoolVar(&f.force, "force", false, "compare with each sink afresh, and repair what was changed by hand")
	allowMassDeletionFlag(cmd, &f.allowMassDeletion)
	formatFlag(cmd, &f.format, "text", "json")
	return cmd
}

func (c *cli) sync(ctx context.Context, args []string, f *syncFlags) error {
	env, err := dataform.ParseEnvironment(f.environment)
	if err != nil {
		return usageError{err}
	}
	fromFile := len(args) > 0
	if f.commit != "" && !fromFile {
		return usageErrorf("--commit needs a GRAPH")
	}
	settings, err := c.publishSettings(&f.publishFlags, fromFile)
	if err != nil {
		return err
	}
	log := slog.New(slog.NewTextHandler(c.stderr, &slog.HandlerOptions{Level: settings.LogLevel}))
	a, err := app.New(settings, buildVersion(), log)
	if err != nil {
		return err
	}
	defer a.Close()

	options := a.Options
	options.Progress = c.status.progress
	if err := c.useFiles(ctx, &options, args, env, f); err != nil {
		return err
	}

	ctx, stop := interruptible(ctx)
	defer stop()
	work := handlers.Work{Environment: env, Force: f.force, AllowMassDeletion: f.allowMassDeletion}
	report, err := handlers.New(settings.Handlers, options).Sync(ctx, work)
	if err != nil {
		err = fmt.Errorf("sync failed: %s", report.Error)
	}
	if f.format == "json" {
		return errors.Join(err, printJSON(c.stdout, report))
	}
	return errors.Join(err, printReport(c.stdout, report))
}

// useFiles has a run take its release and its schemas from the command line's files, where it names any.
func (c *cli) useFiles(
	ctx context.Context, options *handlers.Options, args []string, env dataform.Environment, f *syncFlags,
) error {
	var inputs []*input
	if len(args) > 0 {
		in, err := c.readGraph(ctx, args[0])
		if err != nil {
			return err
		}
		compilation := dataform.Compilation{ID: local.CompilationID(in.text), Commit: f.commit}
		options.Source = &local.OneGraph{Environment: env, Compilation: compilation, Compiled: in.graph}
		inputs = append(inputs, in)
	}
	if f.schemas == fromBigQuery {
		return nil
	}
	source, err := c.openSchemas(f.schemas, inputs)
	if err != nil || len(source.folders) == 0 {
		return err
	}
	options.Metadata = local.Known(source.catalog)
	// A second analysis is needed only where no schema is that of a declaration.
	hasSchema := func(a *dataform.Action) bool { return source.catalog.Tables[a.Target.String()] != nil }
	if len(inputs) > 0 && !slices.ContainsFunc(inputs[0].graph.Actions, hasSchema) {
		c.warnOfUnusedSchemas(source, lineage.Analyze(inputs[0].graph, source.catalog))
	}
	return nil
}
