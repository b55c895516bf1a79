package blindata

import (
	"strings"
	"testing"

	bt "github.com/dflineage/dflineage/blindata/blindatatest"
)

func TestValidate(t *testing.T) {
	for fault, change := range map[string]func(*Config){
		"":                                  func(c *Config) { c.User, c.APIKey, c.Token = "", "", "token" },
		"BLINDATA_URL must be set":          func(c *Config) { c.URL = "" },
		"BLINDATA_URL must use https":       func(c *Config) { c.URL = "http://blindata.example" },
		"BLINDATA_API_KEY must be set":      func(c *Config) { c.APIKey = "\n" },
		"requestsPerSecond":                 func(c *Config) { c.RequestsPerSecond = 0 },
		"requestsInFlight":                  func(c *Config) { c.RequestsInFlight = 0 },
		`"flows" is none of system, entity`: func(c *Config) { c.Paths = map[string]string{"flows": "x"} },
		"paths.flow must be a path":         func(c *Config) { c.Paths = map[string]string{"flow": "a/../b"} },
		"must be fill, bucket or analysis":  func(c *Config) { c.FieldFlows = "all" },
		"must hold <projectId>":             func(c *Config) { c.SystemPattern = "BigQuery" },
		"cannot hold <environment>":         func(c *Config) { c.DataFlowScope = "<environment>" },
		"a and b cannot share a System":     func(c *Config) { c.Systems = map[string]string{"a": "x", "b": "x"} },
		"daysFromLastUpdate":                func(c *Config) { c.DaysFromLastUpdate = 0 },
	} {
		config := newWorld(t, bt.Options{}).config
		change(&config)
		if err := config.Validate(); (err == nil) != (fault == "") || err != nil &&
			!strings.Contains(err.Error(), fault) {
			t.Errorf("the error is %v, want %q", err, fault)
		}
	}
}
