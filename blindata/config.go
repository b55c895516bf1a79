package blindata

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/dflineage/dflineage/blindata/api"
	"github.com/dflineage/dflineage/blindata/plan"
	"github.com/dflineage/dflineage/internal/httpclient"
)

// Config holds the settings of the sink. Where Blindata's own connector has a
// setting, it has the same name here.
type Config struct {
	URL    string `yaml:"url" env:"BLINDATA_URL"`
	Tenant string `yaml:"tenant" env:"BLINDATA_TENANT"`
	User   string `yaml:"user" env:"BLINDATA_USER"`
	APIKey string `yaml:"-" env:"BLINDATA_API_KEY"`
	// Token is a bearer token, in place of User and APIKey.
	Token string `yaml:"-" env:"BLINDATA_TOKEN"`

	RequestsPerSecond float64 `yaml:"requestsPerSecond" env:"BLINDATA_REQUESTS_PER_SECOND"`
	RequestsInFlight  int     `yaml:"requestsInFlight" env:"BLINDATA_REQUESTS_IN_FLIGHT"`
	// StatementWait is how long a run waits for the parser to take up pending statements.
	StatementWait time.Duration `yaml:"statementWait" env:"BLINDATA_STATEMENT_WAIT"`
	// Paths replaces the path of a resource, by its kind.
	Paths api.Paths `yaml:"paths"`

	plan.Settings `yaml:",inline"`
}

// DefaultConfig returns the settings that hold unless they are changed.
func DefaultConfig() Config {
	return Config{
		RequestsPerSecond: 50, RequestsInFlight: 16, StatementWait: 2 * time.Second,
		Settings: plan.DefaultSettings(),
	}
}

// Enabled reports whether the sink is set up.
func (c *Config) Enabled() bool { return c.URL != "" }

var plainPath = regexp.MustCompile(`^/?[\w-]+(/[\w-][\w.-]*)*/?$`)

// Validate returns every fault of the settings.
func (c *Config) Validate() error {
	faults := []error{c.validateAccess(), c.Settings.Validate()}
	require := func(holds bool, format string, args ...any) {
		if !holds {
			faults = append(faults, fmt.Errorf(format, args...))
		}
	}
	require(c.RequestsPerSecond > 0, "requestsPerSecond (BLINDATA_REQUESTS_PER_SECOND) must be above 0")
	require(c.RequestsInFlight >= 1, "requestsInFlight (BLINDATA_REQUESTS_IN_FLIGHT) must be at least 1")
	require(c.StatementWait >= 0, "statementWait (BLINDATA_STATEMENT_WAIT) must not be negative")
	var kinds []string
	for _, r := range c.Paths.Resources() {
		kinds = append(kinds, r.Kind)
	}
	kinds = append(kinds, api.ResultKind)
	for _, kind := range slices.Sorted(maps.Keys(c.Paths)) {
		require(slices.Contains(kinds, kind), "paths: %q is none of %s", kind, strings.Join(kinds, ", "))
		require(plainPath.MatchString(c.Paths[kind]), "paths.%s must be a path below %s", kind, api.Root)
	}
	return errors.Join(faults...)
}

func (c *Config) validateAccess() error {
	if !c.Enabled() {
		if c.Tenant+c.User+c.APIKey+c.Token != "" {
			return errors.New("BLINDATA_URL must be set, as other Blindata credentials are")
		}
		return nil
	}
	var faults []error
	if _, err := httpclient.ParseURL(c.URL); err != nil {
		faults = append(faults, fmt.Errorf("BLINDATA_URL %w", err))
	}
	need := func(name, value string) {
		if strings.TrimSpace(value) == "" {
			faults = append(faults, fmt.Errorf("%s must be set, as BLINDATA_URL is", name))
		}
	}
	need("BLINDATA_TENANT", c.Tenant)
	if c.Token == "" {
		need("BLINDATA_USER", c.User)
		need("BLINDATA_API_KEY", c.APIKey)
	}
	return errors.Join(faults...)
}
