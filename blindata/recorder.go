package blindata

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/blindata/api"
	"github.com/dflineage/dflineage/blindata/plan"
	"github.com/dflineage/dflineage/internal/sink"
)

// placeholder starts the uuid of a row that a dry run would create. Later plans need one to point at.
const placeholder = "planned:"

// recorder is the executor of a dry run. It reads from Blindata, and takes each step to have succeeded.
type recorder[T any] struct{ remote remote[T] }

func (r *recorder[T]) Execute(ctx context.Context, set *plan.Set[T], step plan.Step[T]) (sink.Verb, *T, error) {
	if step.KeepIfEdited {
		var err error
		if _, step, err = r.remote.reread(ctx, set, step); err != nil {
			return plan.NoWrite, nil, err
		}
	}
	row := *step.New
	switch p := r.remote.p; {
	case step.Verb == sink.Delete:
		p.locked(func() { p.recordedDeletions[api.Base(&row).UUID] = true })
		return sink.Delete, nil, nil
	case step.Verb == sink.Create:
		api.Base(&row).UUID = placeholder + string(step.Key)
	case step.Reanalyze:
		step.Verb = sink.Update
	default:
		return step.Verb, &row, nil
	}
	if status := api.StatusOf(&row); status != nil {
		*status = api.Status(plan.Planned)
	}
	return step.Verb, &row, nil
}

// List leaves out the rows that would have been deleted, and asks for none under a parent that does not exist.
func (r *recorder[T]) List(ctx context.Context, q api.Query[T]) (api.Listing[T], error) {
	q.Filter = maps.Clone(q.Filter)
	isPlaceholder := func(uuid string) bool { return strings.HasPrefix(uuid, placeholder) }
	for name, values := range q.Filter {
		q.Filter[name] = slices.DeleteFunc(slices.Clone(values), isPlaceholder)
	}
	keep, deleted := q.Keep, r.remote.p.recordedDeletions
	q.Keep = func(row *T) bool {
		statement, _ := any(row).(*api.Statement) // which goes with its script
		return !deleted[api.Base(row).UUID] && (statement == nil || !deleted[statement.Routine.UUID]) && keep(row)
	}
	return r.remote.List(ctx, q)
}
