package e2e_test

import (
	"testing"
	"time"

	"github.com/dflineage/dflineage/handlers"
	"github.com/dflineage/dflineage/internal/gcp/gcptest"
	"github.com/dflineage/dflineage/lineage/dataform"
)

// Whatever else Dataform lists, and in whichever order, a tick finds the environment's new invocation.
func TestAnInvocationIsFoundInAnAwkwardList(t *testing.T) {
	refused := func(origin handlers.Origin) func(*gcptest.Dataform) {
		return func(source *gcptest.Dataform) {
			id := source.Compile(prod.Repository, origin, graph(sales))
			source.Refuse(prod.Repository, id)
			source.Invoke(prod.Repository, dataform.Invocation{CompilationID: id, State: dataform.Succeeded})
		}
	}
	for name, prepare := range map[string]func(*gcptest.Dataform){
		"private workspace":   refused(handlers.Origin{Workspace: "draft"}),
		"refused compilation": refused(handlers.Origin{Commitish: "main"}),
		"ascending order":     (*gcptest.Dataform).IgnoreOrderBy,
	} {
		t.Run(name, func(t *testing.T) {
			d := newDeployment(t)
			source := d.google.Dataform
			live := source.Release(prod, graph(sales))
			invoke := func(start time.Time) {
				source.Invoke(prod.Repository, dataform.Invocation{
					CompilationID: live, State: dataform.Succeeded, Start: start, End: start,
					Actions: []dataform.Execution{{Target: sales.Target, State: dataform.Succeeded}},
				})
			}
			for days := 60; days < 65; days++ {
				invoke(time.Now().AddDate(0, 0, -days))
			}
			invoke(time.Now())
			prepare(source)
			d.startFunctions()

			report := d.deliver(tick())
			equal(d, "outcome", report.Outcome, handlers.Succeeded)
			equal(d, "invocations", report.Invocations, 1)
		})
	}
}
