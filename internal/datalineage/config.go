package datalineage

import (
	"fmt"
	"net"
	"regexp"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage/dataform"
)

// Config sets up the client. The zero value of each field means its default.
type Config struct {
	// Enabled turns publishing on or off. Unset, lineage.enabled in workflow_settings.yaml decides.
	Enabled *bool `yaml:"enabled" env:"DFLINEAGE_DATA_LINEAGE"`
	// Endpoint is a HOST:PORT to use in place of Google's regional and global ones. On
	// loopback it is called in plain text, with no credentials.
	Endpoint string `yaml:"endpoint" env:"DFLINEAGE_DATA_LINEAGE_ENDPOINT"`
	// Projects, if set, are the only ones to publish in. Lineage is stored in its output table's project.
	Projects []string `yaml:"projects" env:"DFLINEAGE_DATA_LINEAGE_PROJECTS"`
	// Locations are searched besides those of a query.
	Locations []string `yaml:"locations" env:"DFLINEAGE_DATA_LINEAGE_LOCATIONS"`
	// Debug logs every request and how it ended.
	Debug bool `yaml:"debug" env:"DATAFORM_LINEAGE_DEBUG"`

	// Flag is --emit-lineage or --no-emit-lineage, which outranks Enabled.
	Flag *bool `yaml:"-"`
	// Offline says that graphs come from files, so that what one holds is no reason to call Google.
	Offline bool `yaml:"-"`
}

// A location becomes part of a host name.
var validLocation = regexp.MustCompile(`^[a-z][a-z0-9-]*$`)

// Validate names the setting that is wrong, if any.
func (c Config) Validate() error {
	if c.Endpoint != "" {
		if host, port, err := net.SplitHostPort(c.Endpoint); err != nil || host == "" || strings.Contains(port, "/") {
			return fmt.Errorf("DFLINEAGE_DATA_LINEAGE_ENDPOINT %q is not HOST:PORT", c.Endpoint)
		}
	}
	for _, location := range c.Locations {
		if !validLocation.MatchString(normalLocation(location)) {
			return fmt.Errorf("DFLINEAGE_DATA_LINEAGE_LOCATIONS: %q is not a location such as europe-west1", location)
		}
	}
	return nil
}

// lists reports whether Projects names a project.
func (c Config) lists(project string) bool {
	return slices.ContainsFunc(c.Projects, func(listed string) bool { return strings.TrimSpace(listed) == project })
}

func normalLocation(location string) string { return strings.ToLower(strings.TrimSpace(location)) }

// NotEnabled is the result's SkipReason when nothing turns the sink on or off. It is not logged.
const NotEnabled = "not_enabled"

// The values of skip_reason. All but the last two are the Dataform CLI's.
const (
	skipInvocationOverride = "invocation_override"
	skipWorkflowOptOut     = "workflow_opt_out"
	skipDryRun             = "dry_run"
	skipAPIDisabled        = "api_disabled"
	skipUnauthenticated    = "unauthenticated"
	skipRegionMismatch     = "endpoint_region_mismatch"
	skipGraphFile          = "graph_file"
	skipWriteFailed        = "write_failed"
)

// decide applies flag over setting over graph over default. A deleted environment has
// no graph to ask, and withdraws whatever it published.
func (c Config) decide(graph *dataform.Graph, published bool) (on bool, whyNot string) {
	switch {
	case c.Flag != nil:
		return *c.Flag, skipInvocationOverride
	case c.Enabled != nil:
		return *c.Enabled, skipWorkflowOptOut
	case graph == nil:
		return published, NotEnabled
	case graph.LineageEnabled != nil:
		return *graph.LineageEnabled, skipWorkflowOptOut
	}
	return false, NotEnabled
}

// mayCallGoogle reports whether a sink that is on was turned on by more than a file's contents.
func (c Config) mayCallGoogle() bool { return !c.Offline || c.Flag != nil || c.Enabled != nil }
