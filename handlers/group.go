package handlers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"path"
	"slices"
	"time"

	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/internal/snapshot"
	"github.com/dflineage/dflineage/internal/state"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/schema"
)

// A group's joined snapshot follows its members in three steps. A run that has changed its snapshot marks
// the group as stale, and the first to do so queues one piece of work. That work takes the group's lease,
// which clears the mark, and only then reads the members. So a change is either read, or marks the group
// again. A tick queues the groups whose message was lost.

// groupOf returns an environment's group, which is empty if it has none. The longest pattern that matches decides.
func (c *Config) groupOf(env dataform.Environment) string {
	group, longest := env.Name, -1
	for _, pattern := range slices.Sorted(maps.Keys(c.Groups)) {
		if matches, _ := path.Match(pattern, env.String()); matches && len(pattern) > longest {
			group, longest = c.Groups[pattern], len(pattern)
		}
	}
	return group
}

// tellGroup marks the environment's group as stale, after the snapshot sink has finished. If that fails, so does
// the sink's call, and it is made again. New runs, or the same content under a new compilation, change nothing.
func (r *run) tellGroup(ctx context.Context, c *call) {
	if r.report.DryRun || !c.finished() {
		return
	}
	was, is := r.plan.record.Joined, state.Membership{Group: r.config.groupOf(r.env)}
	if c.job.Live != nil {
		is.Content, is.Held = r.release.summary.Content, c.job.HoldDeletions
	}
	if is == was && !c.job.Repair {
		return
	}
	ctx, cancel := afterwards(ctx)
	defer cancel()
	for _, group := range slices.Compact([]string{was.Group, is.Group}) {
		if err := r.markStale(ctx, group, r.budget == noDeadline); err != nil {
			c.Result = c.End(err)
			return
		}
	}
	r.plan.record.Joined, r.leftGroup = is, was.Group
}

// markStale has a group rebuilt: through the queue, unless the caller is to do it itself.
func (h *Handlers) markStale(ctx context.Context, group string, byCaller bool) error {
	if group == "" {
		return nil
	}
	isFirst, err := h.store.MarkStale(ctx, group)
	if err == nil && isFirst && !byCaller {
		err = h.opts.Queue.Enqueue(ctx, groupWork(group))
	}
	if err != nil {
		return fmt.Errorf("asking for group %s to be rebuilt: %w", group, err)
	}
	return nil
}

func groupWork(group string) Work { return Work{FormatVersion: messageVersion, Group: group} }

// processGroup is [Handlers.Process] for a group. Only a failure gives a report.
func (h *Handlers) processGroup(ctx context.Context, group string) error {
	report := h.newReport(ByMember)
	err := guard(h.opts.Logger, func() error {
		ctx, cancel := context.WithTimeoutCause(ctx, h.config.Deadline*hardStopPercent/100, errOutOfTime)
		defer cancel()
		delay := min(h.config.GroupDelay, h.config.Deadline/4)
		again, err := h.rebuild(ctx, group, delay, h.opts.Logger.With("group", group))
		if again {
			ctx, cancel := afterwards(ctx)
			defer cancel()
			return h.opts.Queue.Enqueue(ctx, groupWork(group))
		}
		return err
	})
	if err == nil {
		return nil
	}
	report.Group, report.Timings["total"] = group, time.Since(report.Started).Milliseconds()
	report.fail(fmt.Errorf("joining group %s: %w", group, err))
	return h.deliver(ctx, report)
}

// syncGroups rebuilds each of the groups that is stale, unless another process is at it.
func (h *Handlers) syncGroups(ctx context.Context, groups ...string) error {
	for _, group := range slices.Compact(groups) {
		for again := group != ""; again; {
			var err error
			if again, err = h.rebuild(ctx, group, 0, slog.New(slog.DiscardHandler)); err != nil {
				return fmt.Errorf("joining group %s: %w", group, err)
			}
		}
	}
	return nil
}

// rebuild joins a group if it is stale, after a delay in which the rest of a burst can arrive.
// It reports whether a member has changed again since.
func (h *Handlers) rebuild(
	ctx context.Context, group string, delay time.Duration, log *slog.Logger,
) (again bool, _ error) {
	entry, err := h.store.ReadGroup(ctx, group)
	if err != nil || !h.store.IsDue(&entry) || h.config.DryRun {
		return false, err
	}
	if delay > 0 {
		sleep(ctx, delay)
		return h.rebuild(ctx, group, 0, log) // a duplicate of the message may have done it meanwhile
	}
	lease, err := h.store.AcquireGroup(ctx, entry)
	if errors.Is(err, sink.ErrBusy) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	defer lease.Close()
	members, started := 0, time.Now()
	err = lease.Do(ctx, func(ctx context.Context) (err error) {
		members, err = h.join(ctx, group)
		return err
	})

	ctx, cancel := afterwards(ctx)
	defer cancel()
	switch {
	case errors.Is(err, state.ErrLeaseLost): // its writes may have arrived after those of the next holder
		_, markErr := h.store.MarkStale(ctx, group)
		return false, errors.Join(err, markErr)
	case err != nil:
		_, endErr := lease.End(ctx, state.Record{}, &state.Request{})
		return false, errors.Join(err, endErr)
	case members == 0:
		again, err = lease.Forget(ctx)
	default:
		again, err = lease.End(ctx, state.Record{}, nil)
	}
	log.InfoContext(ctx, "group joined", "members", members, "milliseconds", time.Since(started).Milliseconds())
	return again && err == nil, err
}

func (h *Handlers) join(ctx context.Context, group string) (members int, _ error) {
	stored, err := h.store.Environments(ctx, "")
	if err != nil {
		return 0, err
	}
	var envs []dataform.Environment
	for env := range stored {
		if h.config.groupOf(env) == group {
			envs = append(envs, env)
		}
	}
	started := time.Now()
	analyze := func(ctx context.Context, member *lineage.Snapshot, catalog *schema.Catalog) *lineage.Result {
		if time.Since(started) > h.config.Deadline/3 { // the files have yet to be written
			return nil
		}
		result, err := h.analyzeAgain(ctx, member, catalog)
		if err != nil {
			h.opts.Logger.InfoContext(ctx, "a member is joined with the schemas that it last had",
				"group", group, "environment", member.Environment.String(), "error", err)
		}
		return result
	}
	return snapshot.Group{Objects: h.opts.State, Name: group, Analyze: analyze}.Rebuild(ctx, envs)
}

func (h *Handlers) analyzeAgain(
	ctx context.Context, member *lineage.Snapshot, catalog *schema.Catalog,
) (*lineage.Result, error) {
	_, graph, err := h.opts.Source.Graph(ctx, member.Environment, member.Compilation.ID)
	if err != nil {
		return nil, err
	}
	return lineage.AnalyzeFetching(graph, catalog, func(tables, routines []string) error {
		return cmp.Or(h.opts.Metadata.Fill(ctx, catalog, tables, routines), ctx.Err())
	})
}

// staleGroups returns work for the groups whose rebuild was lost, or whose files were deleted.
func (d *dispatch) staleGroups(ctx context.Context) (work []Work) {
	if d.config.DryRun {
		return nil
	}
	groups, err := d.store.Groups(ctx)
	d.fail(scope{}, err)
	for _, group := range slices.Sorted(maps.Keys(groups)) {
		entry, err := d.store.ReadGroup(ctx, group)
		isLost := err == nil && entry.Idle() && !snapshot.IsAmong(groups[group])
		if isLost {
			_, err = d.store.MarkStale(ctx, group)
		}
		if d.fail(scope{}, err); err == nil && (isLost || d.store.IsDue(&entry)) {
			work = append(work, groupWork(group))
		}
	}
	return work
}
