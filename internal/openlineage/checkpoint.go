package openlineage

import (
	"strconv"
	"strings"
	"time"

	"github.com/dflineage/dflineage/internal/emit"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/schema"
)

// The checkpoint has an entry for each job that may have edges, one for each source table
// whose schema was sent, and one for the destination.

const (
	// sourcePrefix starts the key of a source table. No job's key starts so.
	sourcePrefix   = "\t"
	destinationKey = sourcePrefix
)

// The suffixes of the jobs that stand beside a task's. No table's name has a tilde.
const (
	// pendingSuffix marks the new version of a job whose old edges may not be deleted yet.
	pendingSuffix = "~pending"
	// unlinkedSuffix marks the runs that have no lineage with which to replace their job's.
	unlinkedSuffix = "~unlinked"
	// verdictSuffix marks the result of a failed assertion, for catalogs that read only a run that completes.
	verdictSuffix = ".verdict"
)

// jobKey is the job's action, then a tab and the rest of its name if there is more.
func jobKey(action, name string) string {
	if name == action {
		return action
	}
	return action + "\t" + strings.TrimPrefix(name, action)
}

// checkDestination has everything sent again to a destination that has not had it in today's form.
func (p *publisher) checkDestination() {
	note := emit.Digest(p.destination.String(), p.config.Namespace, p.catalog.name)
	switch stored, known := p.Get(destinationKey); {
	case !known: // the checkpoint is new, or from a version that sent job events
		p.InvalidateAll()
	case stored.Note != note:
		for _, key := range p.Keys() {
			p.Set(key, emit.Entry{})
		}
	}
	p.Set(destinationKey, emit.Entry{Note: note})
}

// jobEntry is a job's entry, with its note taken apart. The last three fields outlast a repair.
type jobEntry struct {
	digest string
	// sql is the [shortDigest] of the job's SQL. It is empty if analysis could not read all the metadata.
	sql string
	// version is the [shortDigest] of digest, and since is when the catalog first got that version.
	version string
	since   time.Time
}

func shortDigest(digest string) string { return digest[:6] }

// updated returns the entry of a job that is sent as it is in the task.
func (e jobEntry) updated(t *emit.Task, digest string, now time.Time) jobEntry {
	if e.version != shortDigest(digest) {
		e = jobEntry{version: shortDigest(digest), since: now.Truncate(time.Millisecond)}
	}
	if !t.Action.Incomplete {
		e.sql = shortDigest(t.SQLDigest())
	}
	e.digest = digest
	return e
}

func (p *publisher) getJob(key string) (e jobEntry, known bool) {
	stored, known := p.Get(key)
	parts := strings.Split(stored.Note+"..", ".") // the first version stored only sql
	millis, _ := strconv.ParseInt(parts[2], 36, 64)
	return jobEntry{stored.Digest, parts[0], parts[1], time.UnixMilli(millis)}, known
}

func (p *publisher) setJob(key string, e jobEntry) {
	note := e.sql + "." + e.version + "." + strconv.FormatInt(e.since.UnixMilli(), 36)
	p.Set(key, emit.Entry{Digest: e.digest, Note: note})
}

// mustKeep reports whether the edges that were sent for a job may not be replaced: because
// deletions are held, or because they came from metadata that can no longer be read.
func (p *publisher) mustKeep(sent jobEntry, t *emit.Task) bool {
	return !p.Job.MayDelete() || t != nil && t.Action.Incomplete && sent.sql != ""
}

// digest sums up what an event says of a task, at a fraction of the cost of making one.
func (p *publisher) digest(tasks *emit.Tasks, t *emit.Task) string {
	text := make(emit.Text, 0, 1024)
	text.Add(emit.Type(t.Action), t.LinksDigest(), p.sql(t), p.tableDigest(p.table(tasks, t.Output)))
	for _, flow := range t.Columns {
		how := transformationOf(flow)
		text.Add(how.Subtype, strconv.FormatBool(how.Masking))
	}
	for _, flow := range t.Rows {
		text.Add(flow.From.Table, flow.From.Column, flow.To.Column, string(flow.Kind))
	}
	return text.Digest()
}

func (p *publisher) tableDigest(table *lineage.Table) string {
	if table == nil || !p.catalog.describe {
		return ""
	}
	if digest, ok := p.tableDigests.Load(table); ok {
		return digest.(string)
	}
	text := make(emit.Text, 0, 32*len(table.Columns))
	text.Add(table.Description, strconv.FormatBool(table.Partial))
	for path, field := range schema.Walk(table.Columns) {
		text.Add(path, field.Type, field.Mode, field.MarkedDescription())
	}
	digest := text.Digest()
	p.tableDigests.Store(table, digest)
	return digest
}
