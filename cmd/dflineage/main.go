// Command dflineage analyzes the lineage of Dataform projects and publishes it.
//
// Each command has a file, and is a thin layer of flags and printing over the
// packages that the deployed functions use. All that a command may touch of its
// process is in [cli], so tests run commands in-process and side by side.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/dflineage/dflineage/internal/compile"
	"github.com/dflineage/dflineage/internal/config"
	"github.com/dflineage/dflineage/internal/gcp"
)

// version is set by the release script. Other builds take theirs from the module.
var version string

func main() {
	postponeGarbageCollection()
	c := &cli{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, environ: os.Environ()}
	if dir, err := os.UserCacheDir(); err == nil {
		c.compiler.CacheDir = filepath.Join(dir, "dflineage", "graphs")
	}
	os.Exit(c.run(context.Background(), os.Args[1:]))
}

// cli is the process that a command runs in.
type cli struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	environ        []string

	configFile string
	status     *statusLine
	compiler   compile.Compiler
}

// Exit statuses.
const (
	exitFailed    = 1
	exitWrongCall = 2
)

// exitStatus ends a command that has already printed all it has to say.
type exitStatus int //nolint:errname // it is a result as often as a failure

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

// usageError is a wrong call that only the command itself could see.
type usageError struct{ error }

func usageErrorf(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// run executes one command line and returns its exit status.
func (c *cli) run(ctx context.Context, args []string) int {
	c.status = newStatusLine(c.stderr)
	c.stderr = c.status.around(plainText{c.stderr})
	if isTerminal(c.stdout) {
		c.stdout = c.status.around(plainText{c.stdout})
	}
	defer c.status.clear()

	// Whatever cobra refuses before a command starts is a wrong call.
	started := false
	root := c.rootCommand()
	for _, cmd := range root.Commands() {
		if run := cmd.RunE; run != nil {
			cmd.RunE = func(cmd *cobra.Command, args []string) error {
				started = true
				return run(cmd, args)
			}
		}
	}
	root.SetArgs(append([]string{}, args...)) // nil would mean os.Args
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	fmt.Fprintln(c.stderr, "dflineage:", err)
	if _, wrongCall := errors.AsType[usageError](err); wrongCall || !started {
		fmt.Fprintf(c.stderr, "Run '%s --help' for usage.\n", cmd.CommandPath())
		return exitWrongCall
	}
	return exitFailed
}

func (c *cli) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "dflineage",
		Short: "Table and column lineage for Dataform, kept true in your catalog",
		Long: `dflineage works out table and column lineage from a Dataform project,
and keeps it true in Blindata, Google Data Lineage and OpenLineage.

Exit status: 0 when the job ran, gaps or not; 1 when it failed; 2 for a wrong
call; 3 when diff finds a breaking change or lint an error.`,
		Example: `  dflineage demo
  dflineage analyze .
  dflineage lint .
  dflineage explore . --out lineage.html`,
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetIn(c.stdin)
	root.SetOut(c.stdout)
	root.SetErr(c.stderr)
	root.PersistentFlags().StringVar(&c.configFile, "config", "", "YAML `FILE` of settings")
	root.AddCommand(
		c.demoCommand(),
		c.withCompileFlags(c.analyzeCommand()),
		c.withCompileFlags(c.traceCommand()),
		c.withCompileFlags(c.lintCommand()),
		c.withCompileFlags(c.explainCommand()),
		c.withCompileFlags(c.diffCommand()),
		c.withCompileFlags(c.exploreCommand()),
		c.withCompileFlags(c.schemasCommand()),
		c.withCompileFlags(c.syncCommand()),
		c.serveCommand(),
		c.replayCommand(),
		c.checkCommand(),
	)
	// Cobra checks the arguments only of a command that runs, and would answer an unknown shell with help and 0.
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.RunE = func(*cobra.Command, []string) error {
			return usageErrorf("name a shell: bash, zsh, fish or powershell")
		}
	}
	return root
}

// settings reads the settings file and the environment.
func (c *cli) settings() (*config.Config, error) { return config.Load(c.configFile, c.environ) }

// googleSettings is for commands that call Google and no sink, and so need no sink's credentials.
func (c *cli) googleSettings() (gcp.Config, error) {
	settings, err := config.LoadWithoutSinks(c.configFile, c.environ)
	if err != nil {
		return gcp.Config{}, err
	}
	return settings.Google, nil
}

// interruptible returns a context that the first interrupt ends, so that a command can
// free its leases. The second one ends the process.
func interruptible(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

func buildVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
