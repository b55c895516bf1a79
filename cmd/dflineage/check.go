package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/dflineage/dflineage/blindata"
	"github.com/dflineage/dflineage/blindata/api"
	"github.com/dflineage/dflineage/internal/check"
	"github.com/dflineage/dflineage/internal/config"
	"github.com/dflineage/dflineage/internal/datalineage"
	"github.com/dflineage/dflineage/internal/gcp"
	"github.com/dflineage/dflineage/internal/httpclient"
	"github.com/dflineage/dflineage/internal/openapi"
)

func (c *cli) checkCommand() *cobra.Command {
	var document, probe, format string
	var probeBlindata bool
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Try each permission and route, and say what to grant or set",
		Long: `Check tries each Google permission and each Blindata route that the settings need,
as the caller, and says what to grant or set. It writes nothing, unless a --probe
flag asks it to. The exit status is 1 if anything failed.

Part of Blindata's API is assumed. --probe-blindata tries that part for real, in a
System that it creates and deletes again. With --openapi, check instead compares it
with the API document of your own instance, which needs no credentials.`,
		Example: `  DFLINEAGE_PROJECTS=acme dflineage check
  dflineage check --probe-blindata
  dflineage check --openapi api-docs.json
  dflineage check --probe-data-lineage acme/europe-west1`,
		Args: arguments(),
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			var findings []check.Finding
			if cmd.Flags().Changed("openapi") {
				findings, err = c.checkDocument(cmd.Context(), document)
			} else {
				findings, err = c.checkServices(cmd.Context(), probe, probeBlindata)
			}
			if err != nil {
				return err
			}
			return reportFindings(c.stdout, format, findings)
		},
	}
	cmd.Flags().StringVar(&document, "openapi", "", "compare with this OpenAPI 3 or Swagger 2 `FILE`, in JSON or YAML")
	cmd.Flags().StringVar(&probe, "probe-data-lineage", "",
		"write a link to Data Lineage in `PROJECT/LOCATION`, read it back and delete it")
	cmd.Flags().BoolVar(&probeBlindata, "probe-blindata", false,
		"create, change and delete each kind of row in a throwaway System in Blindata")
	cmd.MarkFlagsMutuallyExclusive("openapi", "probe-data-lineage")
	cmd.MarkFlagsMutuallyExclusive("openapi", "probe-blindata")
	formatFlag(cmd, &format, "text", "json")
	return cmd
}

func (c *cli) checkDocument(ctx context.Context, file string) ([]check.Finding, error) {
	settings, err := config.LoadWithoutSinks(c.configFile, c.environ)
	if err != nil {
		return nil, err
	}
	text, err := c.readInput(ctx, file)
	if err != nil {
		return nil, inputError(file, err)
	}
	operations, err := openapi.Read(bytes.NewReader(text))
	if err != nil {
		return nil, inputError(file, err)
	}
	return settings.Blindata.CheckDocument(operations), nil
}

func (c *cli) checkServices(ctx context.Context, probe string, probeBlindata bool) ([]check.Finding, error) {
	project, location, _ := strings.Cut(probe, "/")
	if probe != "" && (project == "" || datalineage.Config{Locations: []string{location}}.Validate() != nil) {
		return nil, usageErrorf("--probe-data-lineage must be PROJECT/LOCATION")
	}
	settings, err := c.settings()
	if err != nil {
		return nil, err
	}
	ctx, stop := interruptible(ctx)
	defer stop()

	c.status.progress("Checking Google Cloud", 0, 0)
	google := gcp.New(settings.Google)
	defer google.Close()
	findings := google.Check(ctx, gcp.Scope{
		Projects: settings.Handlers.Projects, Locations: settings.Handlers.Locations,
		State: settings.State, NoMetadata: !settings.BigQueryMetadata,
	})

	c.status.progress("Checking Blindata", 0, 0)
	found, err := checkBlindata(ctx, settings, probeBlindata)
	if err != nil {
		return nil, err
	}
	findings = append(findings, found...)

	if probe != "" {
		c.status.progress("Probing Data Lineage", 0, 0)
		client := datalineage.New(settings.DataLineage, slog.New(slog.DiscardHandler))
		defer client.Close()
		findings = append(findings, client.Probe(ctx, project, location)...)
	}
	return findings, ctx.Err()
}

func checkBlindata(ctx context.Context, settings *config.Config, probe bool) ([]check.Finding, error) {
	if !settings.Blindata.Enabled() {
		status := check.Skipped
		if probe {
			status = check.Failed
		}
		return []check.Finding{{
			Service: api.Service, Tried: "each route", Status: status, Detail: "it is not set up",
			Fix: "To publish to it, set BLINDATA_URL, BLINDATA_TENANT, BLINDATA_USER and BLINDATA_API_KEY.",
		}}, nil
	}
	// Someone is waiting, and wants to hear of a fault rather than have it ridden out.
	impatient := httpclient.Options{Attempts: 2, Timeout: 20 * time.Second, MaxWait: time.Second}
	sink, err := blindata.New(settings.Blindata, impatient)
	if err != nil {
		return nil, err
	}
	return sink.Check(ctx, settings.Handlers.Projects, probe), nil
}

// reportFindings prints the findings, and fails if one did or if none could be tried.
func reportFindings(w io.Writer, format string, findings []check.Finding) error {
	counts := map[check.Status]int{}
	for _, f := range findings {
		counts[f.Status]++
	}
	if format == "json" {
		if err := printJSON(w, map[string]any{"formatVersion": 1, "findings": findings}); err != nil {
			return err
		}
	} else {
		printFindings(w, findings)
		fmt.Fprintf(w, "%d ok, %d failed, %d skipped\n", counts[check.OK], counts[check.Failed], counts[check.Skipped])
	}
	switch {
	case counts[check.Failed] > 0:
		return fmt.Errorf("%s failed", count(counts[check.Failed], "check"))
	case counts[check.OK] == 0:
		return errors.New("nothing could be checked")
	}
	return nil
}

// printFindings groups by service. A fix that several findings in a row share follows the last of them.
func printFindings(w io.Writer, findings []check.Finding) {
	var services []string
	byService := map[string][]check.Finding{}
	for _, f := range findings {
		if byService[f.Service] == nil {
			services = append(services, f.Service)
		}
		byService[f.Service] = append(byService[f.Service], f)
	}
	for _, service := range services {
		fmt.Fprintln(w, service)
		group := byService[service]
		for i, f := range group {
			status, text := string(f.Status), f.Tried
			if f.Status == check.Failed {
				status = strings.ToUpper(status)
			}
			if f.Detail != "" {
				text += ": " + f.Detail
			}
			fmt.Fprintf(w, "  %-8s %s\n", status, printable(text))
			if f.Fix != "" && (i == len(group)-1 || group[i+1].Fix != f.Fix) {
				fmt.Fprintf(w, "  %-8s -> %s\n", "", printable(f.Fix))
			}
		}
		fmt.Fprintln(w)
	}
}
