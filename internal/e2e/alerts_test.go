package e2e_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/dflineage/dflineage/lineage/dataform"
)

func TestFunctionsLogWhatTheAlertsLookFor(t *testing.T) {
	d := newDeployment(t)
	d.startFunctions()
	var models []*dataform.Action
	for i := range 6 {
		models = append(models, view(fmt.Sprint("v", i), "SELECT id FROM `acme.shop.orders`", orders))
	}
	for _, release := range []*dataform.Graph{graph(models...), graph(models[0])} {
		d.google.Dataform.Release(prod, release)
		d.deliver(tick())
	}
	for _, alert := range []struct{ file, filter, log, entry string }{
		{"silence.tf", `jsonPayload.message=\"tick dispatched\"`, d.dispatch.stop(), `"message":"tick dispatched"`},
		{"alerts.tf", `jsonPayload.deletionsHeld=true`, d.reconcile.stop(), `"deletionsHeld":true`},
	} {
		module, err := os.ReadFile("../../infra/" + alert.file)
		d.check(err)
		if !strings.Contains(string(module), alert.filter) || !strings.Contains(alert.log, alert.entry) {
			t.Errorf("want %s in %s, and %s in the log:\n%s", alert.filter, alert.file, alert.entry, alert.log)
		}
	}
}
