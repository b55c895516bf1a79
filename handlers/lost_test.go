package handlers_test

import (
	"context"
	"encoding/json"
	"io"
	"slices"
	"testing"
	"time"

	"github.com/dflineage/dflineage/handlers"
	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/internal/state"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/schema"
)

func TestASinkKeepsItsCheckpointWhenTheRecordIsDeleted(t *testing.T) {
	scenario(t, func(f *fixture) {
		f.reconcile(handlers.Succeeded)
		must(f.t, f.objects.Delete(f.t.Context(), state.Path(prod, "state.json"), 0))
		f.reconcile(handlers.Succeeded)
		f.equal("job", []any{string(f.catalog.last().Checkpoint), f.catalog.last().Repair}, []any{"1", true})
	})
}

func TestACheckpointSavedAheadOutlivesAKilledRun(t *testing.T) {
	scenario(t, func(f *fixture) {
		f.opts.Sinks = f.opts.Sinks[:1]
		f.catalog.publish = func(ctx context.Context, job *sink.Job) (sink.Result, error) {
			must(f.t, job.SaveCheckpoint(ctx, json.RawMessage(`"ahead"`)))
			f.mu.Lock()
			defer f.mu.Unlock()
			f.faults["state.Swap"] = io.ErrUnexpectedEOF
			return sink.Result{}, nil
		}
		f.reconcile(handlers.Failed)
		clear(f.faults)
		f.catalog.publish = nil
		time.Sleep(2 * state.LeaseTerm)
		f.reconcile(handlers.Succeeded)
		f.equal("checkpoint", string(f.catalog.last().Checkpoint), `"ahead"`)
	})
}

func TestADeletedSnapshotIsWrittenAgain(t *testing.T) {
	for _, file := range []string{"lineage.json", "lineage.html"} {
		for _, bySync := range []bool{false, true} {
			scenario(t, func(f *fixture) {
				f.reconcile(handlers.Succeeded)
				must(f.t, f.objects.Delete(f.t.Context(), state.Path(prod, file), 0))
				if bySync {
					_, err := f.sync(handlers.Work{})
					must(f.t, err)
				} else {
					must(f.t, f.handlers().Dispatch(f.t.Context(), pushed(tick)))
					f.process(f.queue[0], handlers.Succeeded)
				}
				f.equal(file+", calls of a sink", []any{slices.Contains(f.stored(), file), len(f.catalog.jobs)},
					[]any{true, 1})
			})
		}
	}
}

func TestWritesThatOutliveTheirLeaseAreRepaired(t *testing.T) {
	scenario(t, func(f *fixture) {
		f.reconcile(handlers.Succeeded)
		f.release(prod, "c2", views(selectID))
		f.catalog.publish = func(ctx context.Context, _ *sink.Job) (sink.Result, error) {
			// As if this process slept, while another took the lease, published and recorded it.
			time.Sleep(time.Second)
			entry, err := state.New(f.objects).Read(ctx, prod)
			must(f.t, err)
			entry.Holder, entry.ReleasedBy = nil, "another"
			must(f.t, f.objects.Put(ctx, entry.Name, []byte(asJSON(entry))))
			f.live[prod] = "c1"
			return sink.Result{}, nil
		}
		f.equal("comes again", f.reconcile(handlers.Failed).Retry, true)
		f.catalog.publish = nil
		f.reconcile(handlers.Succeeded)
		f.equal("job", []any{f.catalog.last().Repair, f.catalog.last().Live.Compilation.ID}, []any{true, "c1"})
	})
}

func TestATableThatLosesItsSchemaKeepsWhatWasPublished(t *testing.T) {
	const built = "acme-data.mart.v1"
	columns := func(result *lineage.Result) map[string][]schema.Field {
		byTable := map[string][]schema.Field{}
		for _, table := range result.Tables {
			byTable[table.Name] = table.Columns
		}
		return byTable
	}
	for name, test := range map[string]struct {
		lose       []string
		unreadable int
	}{
		"all schemas are left out":     {[]string{users, built}, 2},
		"a source is gone":             {[]string{users}, 1},
		"a table to be built was lost": {[]string{built}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			scenario(t, func(f *fixture) {
				f.useFiles(true)
				f.tables[built] = table("x")
				queries := []string{"SELECT * FROM `" + users + "`", "SELECT CAST(1 AS STRING) AS x"}
				f.publish(views(queries...))
				before := f.catalog.last().Live.Lineage
				for _, name := range test.lose {
					delete(f.tables, name)
				}
				for range 2 {
					queries[1] += " -- another release"
					report := f.publish(views(queries...))
					after := f.catalog.last().Live.Lineage
					f.equal("flows", after.ColumnFlows, before.ColumnFlows)
					unreadable := slices.DeleteFunc(slices.Clone(after.Tables),
						func(t lineage.Table) bool { return !t.Unreadable })
					f.equal("unreadable", len(unreadable), test.unreadable)
					if f.equal("incomplete", report.Incomplete, test.unreadable > 0); test.unreadable > 0 {
						f.equal("columns", columns(after), columns(before))
					}
					f.equal("flows when nothing changes", f.reconcile(handlers.Unchanged).Lineage, report.Lineage)
				}

				f.tables[users], f.tables[built] = table("id"), table("x")
				report := f.reconcile(handlers.Succeeded)
				f.equal("once they are back", []any{report.Incomplete, len(f.snapshot().ColumnFlows)}, []any{false, 1})
			})
		})
	}
}
