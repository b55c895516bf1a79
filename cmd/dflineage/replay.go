package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/dflineage/dflineage/handlers"
	"github.com/dflineage/dflineage/internal/gcp"
)

func (c *cli) replayCommand() *cobra.Command {
	var (
		replay    handlers.Replay
		topic     string
		onlyPrint bool
	)
	cmd := &cobra.Command{
		Use:   "replay PROJECT[/LOCATION[/REPOSITORY[/RELEASE]]]",
		Short: "Ask a deployment to reconcile again, or to backfill past runs",
		Long: `Replay publishes one message to a deployment's events topic. The deployment then
reconciles every environment in the scope, and publishes a run report for each.
A replay is always safe to repeat.

A TIME is a date (2027-01-31, in UTC), a moment (2027-01-31T09:00:00+01:00), or
how long ago (36h, 7d).`,
		Example: `  dflineage replay acme --topic projects/acme-ops/topics/dflineage-events --since 30d
  dflineage replay acme/europe-west1/warehouse/prod --force --dry-run
  dflineage replay acme --print`,
		Args: arguments("PROJECT[/LOCATION[/REPOSITORY[/RELEASE]]]"),
		RunE: func(cmd *cobra.Command, args []string) error {
			replay.Scope = args[0]
			if err := replay.Validate(); err != nil {
				return usageError{err}
			}
			message := handlers.ReplayMessage{Replay: replay}
			if onlyPrint {
				return json.NewEncoder(c.stdout).Encode(message)
			}
			settings, err := c.googleSettings()
			if err != nil {
				return err
			}
			topic = cmp.Or(topic, settings.Topics.Events)
			if topic == "" {
				return usageErrorf("give the events topic with --topic or DFLINEAGE_EVENTS_TOPIC, or use --print")
			}
			settings.Topics.Events = topic
			if err := settings.Validate(); err != nil {
				return usageError{err}
			}
			google := gcp.New(settings)
			defer google.Close()
			if err := google.PubSub.Topic(topic).Replay(cmd.Context(), message); err != nil {
				return err
			}
			_, err = fmt.Fprintf(c.stdout, "Published a replay of %s to %s.\n", replay.Scope, printable(topic))
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&topic, "topic", "", "the events `TOPIC`: projects/PROJECT/topics/NAME")
	flags.Func("since", "record the invocations created from this `TIME` on again", setTime(&replay.Since))
	flags.Func("until", "only those created before this `TIME`", setTime(&replay.Until))
	flags.BoolVar(&replay.Force, "force", false, "compare with each sink afresh, and repair what was changed by hand")
	allowMassDeletionFlag(cmd, &replay.AllowMassDeletion)
	flags.BoolVar(&replay.DryRun, "dry-run", false, "have the deployment report its plans and write nothing")
	flags.BoolVar(&onlyPrint, "print", false, "print the message instead of publishing it")
	return cmd
}

func setTime(t *time.Time) func(string) error {
	return func(text string) (err error) {
		*t, err = parseTime(text, time.Now())
		return err
	}
}

func parseTime(text string, now time.Time) (time.Time, error) {
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if t, err := time.Parse(layout, text); err == nil {
			return t.UTC(), nil
		}
	}
	now = now.UTC().Truncate(time.Second)
	if digits, ok := strings.CutSuffix(text, "d"); ok {
		if days, err := strconv.ParseUint(digits, 10, 16); err == nil {
			return now.AddDate(0, 0, -int(days)), nil
		}
	}
	if ago, err := time.ParseDuration(text); err == nil && ago >= 0 {
		return now.Add(-ago), nil
	}
	return time.Time{}, errors.New(
		"give a date (2027-01-31), a moment (2027-01-31T09:00:00Z) or how long ago (36h, 7d)")
}
