package blindata_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/dflineage/dflineage/blindata"
	"github.com/dflineage/dflineage/blindata/blindatatest"
	"github.com/dflineage/dflineage/internal/check"
	"github.com/dflineage/dflineage/internal/httpclient"
)

func TestCheck(t *testing.T) {
	type options = blindatatest.Options
	failing := func(route string, fault blindatatest.Fault) options {
		return options{Fault: func(c blindatatest.Call) blindatatest.Fault {
			if c.Route != route {
				return blindatatest.Fault{}
			}
			return fault
		}}
	}
	for name, test := range map[string]struct {
		server   options
		settings func(*blindata.Config)
		systems  []string
		// failure is what was tried and part of its fix, for the one finding that fails.
		failure [2]string
		// stops says that nothing is tried after the failure.
		stops bool
	}{
		"healthy": {server: blindatatest.Awkward()},
		"a wrong key": {
			settings: func(c *blindata.Config) { c.APIKey = "wrong-secret" },
			failure:  [2]string{"GET systems", "BLINDATA_API_KEY"}, stops: true,
		},
		"no reply": {
			server:  failing("GET systems", blindatatest.Fault{HangUp: true}),
			failure: [2]string{"GET systems", "Set BLINDATA_URL"}, stops: true,
		},
		"a missing route": {
			server:  options{MissingRoutes: []string{"query-buckets"}},
			failure: [2]string{"GET query-buckets", "blindata.paths.bucket"},
		},
		"a missing route that is not used": {
			server:   options{MissingRoutes: []string{"query-buckets"}},
			settings: func(c *blindata.Config) { c.Capabilities.ColumnLineage = false },
		},
		"a missing route to one row": {
			server:  options{MissingRoutes: []string{"GET systems/{uuid}"}},
			failure: [2]string{"GET systems/{uuid}", "--openapi"},
		},
		"a missing right": {
			server:  failing("GET data-quality/checks", blindatatest.Fault{Status: 403}),
			failure: [2]string{"GET data-quality/checks", "give the user the right"},
		},
		"a reply that is no page": {
			server:  failing("GET dataflows", blindatatest.Fault{Status: 200}),
			failure: [2]string{"GET dataflows", "sign-in page"},
		},
		"two Systems": {
			systems: []string{"SHOP"},
			failure: [2]string{`find the System "shop"`, "blindata.systems.shop"},
		},
		"two Systems, and a setting that chooses": {
			systems:  []string{"SHOP"},
			settings: func(c *blindata.Config) { c.Systems = map[string]string{"shop": "Shop"} },
		},
	} {
		t.Run(name, func(t *testing.T) {
			server := blindatatest.New(test.server)
			for _, system := range append(test.systems, "Shop") {
				server.Seed(blindatatest.Systems, blindatatest.Row{"name": system})
			}
			config := blindata.DefaultConfig()
			config.URL, config.RequestsPerSecond = server.URL, 1e6
			config.User, config.APIKey, config.Tenant = blindatatest.User, blindatatest.APIKey, blindatatest.Tenant
			if test.settings != nil {
				test.settings(&config)
			}
			sink, err := blindata.New(config, httpclient.Options{Transport: server, Attempts: 1})
			if err != nil {
				t.Fatal(err)
			}

			findings := sink.Check(t.Context(), []string{"shop"}, false)

			var failed []check.Finding
			for _, f := range findings {
				if f.Status == check.Failed {
					failed = append(failed, f)
				}
			}
			tried, fix := test.failure[0], test.failure[1]
			if len(failed) != min(len(tried), 1) ||
				len(failed) == 1 && (failed[0].Tried != tried || !strings.Contains(failed[0].Fix, fix)) {
				t.Errorf("got the failures %+v, want %q", failed, test.failure)
			}
			if stopped := len(findings) == 1; stopped != test.stops {
				t.Errorf("got %d findings", len(findings))
			}
			if strings.Contains(fmt.Sprint(findings), config.APIKey) {
				t.Error("a finding shows the key")
			}
			if writes := server.TakeCounts().Writes(); len(writes) > 0 {
				t.Errorf("it wrote: %v", writes)
			}
		})
	}
}
