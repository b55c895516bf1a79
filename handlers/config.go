package handlers

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/dflineage/dflineage/lineage/dataform"
)

// Config holds the settings of both functions.
type Config struct {
	// Deployment stamps what is published, so that two deployments can share a catalog.
	Deployment string `yaml:"deployment" env:"DFLINEAGE_DEPLOYMENT"`
	// Projects and Locations are where a tick looks, and the only places whose events
	// count. An empty list sets no limit.
	Projects  []string `yaml:"projects" env:"DFLINEAGE_PROJECTS"`
	Locations []string `yaml:"locations" env:"DFLINEAGE_LOCATIONS"`
	// Branches maps the id of an environment that has no release configuration to a
	// git branch. Its live compilation is the one of that branch that was invoked last.
	Branches map[string]string `yaml:"branches" env:"DFLINEAGE_BRANCHES" envKeyValSeparator:"="`
	// Groups maps patterns of environment ids to the group that joins them, or to "" for none.
	// Any other environment is in the group that has its release's name.
	Groups map[string]string `yaml:"groups" env:"DFLINEAGE_GROUPS" envKeyValSeparator:"="`
	// GroupDelay is how long a group's rebuild waits for further changes.
	GroupDelay time.Duration `yaml:"groupDelay" env:"DFLINEAGE_GROUP_DELAY"`
	// MaxInvocationsPerRepository is how many new invocations one reconciliation reads,
	// newest first. Zero reads none.
	MaxInvocationsPerRepository int `yaml:"maxInvocationsPerRepository" env:"DFLINEAGE_MAX_INVOCATIONS_PER_REPOSITORY"`
	// FirstLookback is how far back an environment's first reconciliation looks for invocations.
	FirstLookback time.Duration `yaml:"firstLookback" env:"DFLINEAGE_FIRST_LOOKBACK"`
	// FullPassInterval is the time between passes that read everything again and
	// repair what was changed by hand. Zero turns them off.
	FullPassInterval time.Duration `yaml:"fullPassInterval" env:"DFLINEAGE_FULL_PASS_INTERVAL"`
	// DeletionHold is how long a mass deletion, or the withdrawal of a deleted environment, waits. Zero is not at all.
	DeletionHold time.Duration `yaml:"deletionHold" env:"DFLINEAGE_DELETION_HOLD"`
	// Deadline is how long the platform lets a function run.
	Deadline   time.Duration `yaml:"deadline" env:"DFLINEAGE_DEADLINE"`
	IncludeSQL bool          `yaml:"includeSql" env:"DFLINEAGE_INCLUDE_SQL"`
	DryRun     bool          `yaml:"dryRun" env:"DFLINEAGE_DRY_RUN"`
}

// DefaultConfig returns the settings that hold where none is given.
func DefaultConfig() Config {
	return Config{
		Deployment:                  "dflineage",
		MaxInvocationsPerRepository: 200,
		FirstLookback:               24 * time.Hour,
		FullPassInterval:            24 * time.Hour,
		DeletionHold:                24 * time.Hour,
		GroupDelay:                  10 * time.Second,
		Deadline:                    540 * time.Second,
	}
}

var (
	plainID       = regexp.MustCompile(`^[\w-][\w.:-]*$`)
	projectNumber = regexp.MustCompile(`^\d+$`)
)

// isGroupName reports whether a name can be that of a folder, as a release's can.
func isGroupName(name string) bool { return plainID.MatchString(name) && len(name) <= 200 }

// Validate names each setting that cannot work.
func (c *Config) Validate() error {
	var errs []error
	check := func(ok bool, format string, args ...any) {
		if !ok {
			errs = append(errs, fmt.Errorf(format, args...))
		}
	}
	check(plainID.MatchString(c.Deployment), "deployment: %q is not a name of letters, digits and _-.:", c.Deployment)
	for _, project := range c.Projects {
		check(plainID.MatchString(project) && !projectNumber.MatchString(project),
			"projects: %q is not a project id, such as acme-data", project)
	}
	for _, location := range c.Locations {
		check(plainID.MatchString(location), "locations: %q is not a location, such as europe-west1", location)
	}
	for _, id := range slices.Sorted(maps.Keys(c.Branches)) {
		_, err := dataform.ParseEnvironment(id)
		check(err == nil, "branches: %w", err)
		check(c.Branches[id] != "", "branches: %s names no branch", id)
	}
	for _, pattern := range slices.Sorted(maps.Keys(c.Groups)) {
		_, err := path.Match(pattern, "")
		check(err == nil && strings.Count(pattern, "/") == 3,
			"groups: %q is not PROJECT/LOCATION/REPOSITORY/RELEASE, with * for any text", pattern)
		check(c.Groups[pattern] == "" || isGroupName(c.Groups[pattern]),
			"groups: %q is not a name of letters, digits and _-.:", c.Groups[pattern])
	}
	check(c.GroupDelay >= 0, "groupDelay: %s is negative", c.GroupDelay)
	check(c.MaxInvocationsPerRepository >= 0,
		"maxInvocationsPerRepository: %d is negative", c.MaxInvocationsPerRepository)
	check(c.FirstLookback >= 0, "firstLookback: %s is negative", c.FirstLookback)
	check(c.FullPassInterval >= 0, "fullPassInterval: %s is negative", c.FullPassInterval)
	check(c.DeletionHold >= 0, "deletionHold: %s is negative", c.DeletionHold)
	check(c.Deadline >= time.Second, "deadline: %s is under a second", c.Deadline)
	return errors.Join(errs...)
}

// covers reports whether a project and location are within the settings. An empty location is any.
func (c *Config) covers(project, location string) bool {
	return (len(c.Projects) == 0 || slices.Contains(c.Projects, project)) &&
		(len(c.Locations) == 0 || location == "" || slices.Contains(c.Locations, location))
}
