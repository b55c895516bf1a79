package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
)

// arguments accepts exactly the named arguments, of which those in brackets may be left out.
// One that ends in dots may be repeated.
func arguments(names ...string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		switch {
		case len(args) > len(names) && !strings.Contains(strings.Join(names, ""), "..."):
			return fmt.Errorf("unexpected argument %q", args[len(names)])
		case len(args) < len(names) && !strings.HasPrefix(names[len(args)], "["):
			return fmt.Errorf("missing argument %s", strings.TrimSuffix(names[len(args)], "..."))
		}
		return nil
	}
}

// formatFlag adds --format, whose default is the first of formats.
func formatFlag(cmd *cobra.Command, format *string, formats ...string) {
	*format = formats[0]
	cmd.Flags().Var(choice{format, formats}, "format", "what to print")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("format",
		cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp)))
}

// fromBigQuery stands in the place of a folder of schemas.
const fromBigQuery = "bigquery://"

// schemasFlag adds --schemas, and --bigquery as the other way to set dir.
func schemasFlag(cmd *cobra.Command, dir *string) {
	cmd.Flags().StringVar(dir, "schemas", "",
		"`DIR` of project.dataset.table.json files, as bq show --schema prints them (default FOLDER/schemas)")
	cobra.CheckErr(cmd.MarkFlagDirname("schemas"))
	switchFlag(cmd, "bigquery", "read schemas and routines from BigQuery, with your Google credentials", func(on bool) {
		if on {
			*dir = fromBigQuery
		}
	})
	cmd.MarkFlagsMutuallyExclusive("schemas", "bigquery")
}

// switchFlag adds a boolean flag that calls set only if it is given.
func switchFlag(cmd *cobra.Command, name, usage string, set func(on bool)) {
	cmd.Flags().BoolFunc(name, usage, func(text string) error {
		on, err := strconv.ParseBool(text)
		if err != nil {
			return errors.New("choose true or false")
		}
		set(on)
		return nil
	})
}

// choice is a flag that takes one of a few words.
type choice struct {
	value   *string
	allowed []string
}

func (c choice) String() string { return *c.value }
func (c choice) Type() string   { return strings.Join(c.allowed, "|") }

func (c choice) Set(word string) error {
	if !slices.Contains(c.allowed, word) {
		return fmt.Errorf("choose one of %s", strings.Join(c.allowed, ", "))
	}
	*c.value = word
	return nil
}
