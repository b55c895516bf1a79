package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/dflineage/dflineage/internal/config"
	"github.com/dflineage/dflineage/internal/local"
	"github.com/dflineage/dflineage/lineage/schema"
)

const sinksHelp = `Blindata is set up by BLINDATA_URL, BLINDATA_USER, BLINDATA_API_KEY and
BLINDATA_TENANT, OpenLineage by OPENLINEAGE_URL, and Google Data Lineage by
--emit-lineage. A lineage.json and an explorer page always go into the state.`

// publishFlags are the flags that sync and serve share.
type publishFlags struct {
	state, schemas string
	dryRun         bool
	emitLineage    *bool
}

func (f *publishFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.state, "state", "", "`DIR` or gs:// address that keeps what was published")
	cobra.CheckErr(cmd.MarkFlagDirname("state"))
	schemasFlag(cmd, &f.schemas)
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "report the plan and write nothing")
	switchFlag(cmd, "emit-lineage", "publish to Google Data Lineage", func(on bool) { f.emitLineage = &on })
	switchFlag(cmd, "no-emit-lineage", "do not, whatever the settings say",
		func(off bool) { f.emitLineage = new(!off) })
	cmd.MarkFlagsMutuallyExclusive("emit-lineage", "no-emit-lineage")
}

func allowMassDeletionFlag(cmd *cobra.Command, allow *bool) {
	cmd.Flags().BoolVar(allow, "allow-mass-deletion", false, "let a deletion of most of an environment through")
}

// publishSettings lays the flags over the settings.
func (c *cli) publishSettings(f *publishFlags, graphsAreFiles bool) (*config.Config, error) {
	settings, err := c.settings()
	if err != nil {
		return nil, err
	}
	settings.State = cmp.Or(f.state, settings.State)
	if settings.State == "" {
		return nil, usageErrorf("--state is required: a folder, or the gs:// address of a deployment")
	}
	settings.Handlers.DryRun = settings.Handlers.DryRun || f.dryRun
	settings.DataLineage.Flag, settings.DataLineage.Offline = f.emitLineage, graphsAreFiles
	// With files, only a flag is a reason to call Google.
	settings.BigQueryMetadata = f.schemas == fromBigQuery || settings.BigQueryMetadata && !graphsAreFiles
	if settings.Blindata.Enabled() {
		// Such a run waits on the network, so it can spend CPU to fit where the deployed function does.
		collectGarbageAt(50)
	}
	return settings, nil
}

// schemaFolder returns what reads the folder of --schemas, or nil if there is none.
func (f *publishFlags) schemaFolder() local.Schemas {
	if f.schemas == "" || f.schemas == fromBigQuery {
		return nil
	}
	return func() (*schema.Catalog, error) { return loadSchemas(f.schemas) }
}
