package main

import (
	"context"
	"encoding/json"
	"log/slog"
	"net"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/dflineage/dflineage/handlers"
	"github.com/dflineage/dflineage/internal/app"
	"github.com/dflineage/dflineage/internal/local"
)

type serveFlags struct {
	publishFlags
	listen, graphs string
}

func (c *cli) serveCommand() *cobra.Command {
	var f serveFlags
	cmd := &cobra.Command{
		Use:   "serve --listen HOST:PORT --state DIR",
		Short: "Run both functions in one process, behind one HTTP endpoint",
		Long: `Serve takes CloudEvents by POST /, and answers when the work that an event led to
is done: 200, or 500 if the event should be sent again. It prints each run report
as one line of JSON, and logs to standard error. It asks for no credentials.

With --graphs, an environment's live release is the file
PROJECT/LOCATION/REPOSITORY/RELEASE.json there, read afresh for each event, and
nothing calls Google unless you ask. Removing a file withdraws its lineage once
the setting deletionHold (24h) has passed.

` + sinksHelp,
		Example: `  dflineage serve --listen 127.0.0.1:8080 --state .state --graphs graphs --schemas schemas
  curl http://127.0.0.1:8080 -H ce-specversion:1.0 -H ce-id:1 -H ce-source:curl -H ce-type:tick \
    --json '{"tick": {}}'`,
		Args: arguments(),
		RunE: func(cmd *cobra.Command, _ []string) error { return c.serve(cmd.Context(), &f) },
	}
	f.add(cmd)
	cmd.Flags().StringVar(&f.listen, "listen", "127.0.0.1:8080", "`HOST:PORT` to listen on")
	cmd.Flags().StringVar(&f.graphs, "graphs", "", "`DIR` of compiled graphs that stands for Dataform")
	cobra.CheckErr(cmd.MarkFlagDirname("graphs"))
	return cmd
}

func (c *cli) serve(ctx context.Context, f *serveFlags) error {
	if _, _, err := net.SplitHostPort(f.listen); err != nil {
		return usageErrorf("--listen %q is not HOST:PORT", f.listen)
	}
	fromFiles := f.graphs != ""
	settings, err := c.publishSettings(&f.publishFlags, fromFiles)
	if err != nil {
		return err
	}
	log := app.CloudLogger(c.stderr, settings.LogLevel)
	a, err := app.New(settings, buildVersion(), log)
	if err != nil {
		return err
	}
	defer a.Close()

	options := a.Options
	if fromFiles {
		if err := checkFolder("--graphs", f.graphs); err != nil {
			return err
		}
		options.Source = local.Graphs{Dir: os.DirFS(f.graphs)}
	}
	if read := f.schemaFolder(); read != nil {
		if _, err := read(); err != nil {
			return err
		}
		options.Metadata = read
	}
	var oneAtATime sync.Mutex
	options.Reporter = local.Reporter(func(report *handlers.Report) error {
		oneAtATime.Lock()
		defer oneAtATime.Unlock()
		return json.NewEncoder(c.stdout).Encode(report)
	})

	routes := http.NewServeMux()
	routes.Handle("POST /", &local.Functions{Config: settings.Handlers, Options: options})
	return listenAndServe(ctx, f.listen, routes, log)
}

// listenAndServe serves until it is interrupted, and then lets the events in hand finish.
func listenAndServe(ctx context.Context, address string, handler http.Handler, log *slog.Logger) error {
	ctx, stop := interruptible(ctx)
	defer stop()
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return err
	}
	log.InfoContext(ctx, "listening", "url", "http://"+listener.Addr().String())
	if bound, ok := listener.Addr().(*net.TCPAddr); ok && !bound.IP.IsLoopback() {
		log.WarnContext(ctx, "anyone who can reach this address can start a run")
	}
	server := &http.Server{
		Handler:     handler,
		ReadTimeout: time.Minute,
		ErrorLog:    slog.NewLogLogger(log.Handler(), slog.LevelError),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		log.InfoContext(ctx, "stopping once the events in hand are done")
		return server.Shutdown(context.WithoutCancel(ctx))
	}
}
