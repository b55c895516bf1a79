package main

import (
	"cmp"
	"context"
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/dflineage/dflineage/internal/compile"
	"github.com/dflineage/dflineage/internal/parallel"
	"github.com/dflineage/dflineage/lineage"
)

// compileFlags are passed on to `dataform compile` as they are.
var compileFlags = []struct{ name, usage string }{
	{"vars", "compile a folder with these `NAME=VALUE,...`"},
	{"schema-suffix", "compile a folder with this `SUFFIX` on its datasets"},
	{"database-suffix", "compile a folder with this `SUFFIX` on its Google Cloud projects"},
	{"table-prefix", "compile a folder with this `PREFIX` on its tables"},
	{"default-database", "compile a folder with this default Google Cloud `PROJECT`"},
	{"default-schema", "compile a folder with this default `DATASET`"},
	{"default-location", "compile a folder with this default `LOCATION`"},
}

// withCompileFlags adds the flags of a command that takes a project's folder.
func (c *cli) withCompileFlags(cmd *cobra.Command) *cobra.Command {
	for _, flag := range compileFlags {
		at := -1
		cmd.Flags().Func(flag.name, flag.usage, func(value string) error {
			// Dataform takes each flag once.
			switch flags := &c.compiler.Flags; {
			case at < 0:
				at, *flags = len(*flags), append(*flags, "--"+flag.name+"="+value)
			case flag.name == "vars":
				(*flags)[at] += "," + value
			default:
				(*flags)[at] = "--" + flag.name + "=" + value
			}
			return nil
		})
	}
	cmd.Flags().BoolVar(&c.compiler.Recompile, "recompile", false, "compile a folder even if it has not changed")
	return cmd
}

// projectOrHere returns the arguments of a command for which they are optional.
func projectOrHere(args []string) ([]string, error) {
	switch {
	case len(args) > 0:
		return args, nil
	case compile.IsProject("."):
		return []string{"."}, nil
	}
	return nil, usageErrorf("missing argument GRAPH, as the current folder is not a Dataform project")
}

func (c *cli) compileFolders(ctx context.Context, inputs []*input, folders []string) error {
	ctx, stop := interruptible(ctx) // so that temporary copies are removed
	defer stop()
	c.compiler.Progress = func(step string) { c.status.progress(step, 0, 0) }
	return parallel.ForEach(ctx, max(2, runtime.GOMAXPROCS(0)), inputs, func(in *input) error {
		if !in.isFolder {
			return nil
		}
		compilation, err := c.compiler.Compile(ctx, in.arg, folders...)
		if err != nil {
			return fmt.Errorf("reading %s: %w", in.name, err)
		}
		in.graph, in.text = compilation.Graph, compilation.JSON
		return nil
	})
}

// warnOfCompilationErrors passes on Dataform's messages for a folder. Whoever made a graph has seen them.
func (c *cli) warnOfCompilationErrors(in *input) {
	const maxShown = 10
	if in.graph == nil || len(in.graph.Errors) == 0 {
		return
	}
	errs := in.graph.Errors
	fmt.Fprintf(c.stderr, "warning: %s has %s, so its lineage may be incomplete\n",
		in.name, count(len(errs), "compilation error"))
	if !in.isFolder {
		return
	}
	for _, e := range errs[:min(len(errs), maxShown)] {
		at := lineage.Position{File: cmp.Or(e.File, in.name), Line: e.Place.Line, Column: e.Place.Column}
		fmt.Fprintf(c.stderr, "  %s: %s\n", printable(at.String()), e.Message)
	}
	if len(errs) > maxShown {
		fmt.Fprintln(c.stderr, "  'dflineage lint' lists them all.")
	}
}
