package blindata

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/dflineage/dflineage/blindata/api"
	"github.com/dflineage/dflineage/blindata/plan"
	"github.com/dflineage/dflineage/blindata/rules"
	"github.com/dflineage/dflineage/internal/check"
)

// The probe ends within a minute: probeTime for its trials, and cleanupTime to delete what it made.
const (
	probeTime, cleanupTime = 40 * time.Second, 20 * time.Second
	// parserWait is how long each analysis may take.
	parserWait = 10 * time.Second
)

// probe is one call of [Sink.Probe].
type probe struct {
	config *Config
	client *api.Client
	// tag is in the name of every row that the probe creates. It is also their dataset.
	tag      string
	findings []check.Finding
	// cleanups are run last to first.
	cleanups []func(context.Context)
}

// Probe takes every assumed route through create, read, list, change and delete, in a System of its own.
// It deletes what it made, even after a failure or once ctx has ended. The findings hold
// no address and no credential, so that they can go into a bug report as they are.
func (s *Sink) Probe(ctx context.Context) []check.Finding {
	p := &probe{config: &s.config, client: s.client, tag: "dflineage_probe_" + strings.ToLower(rand.Text()[:8])}
	trials, cancel := context.WithTimeout(ctx, probeTime)
	defer cancel()
	p.run(trials)

	cleanup, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTime)
	defer cancel()
	for _, remove := range slices.Backward(p.cleanups) {
		remove(cleanup)
	}
	return p.findings
}

// probeTable is a catalogued table with a column, and a field of a record.
type probeTable struct{ entity, column, nested api.Ref }

func (p *probe) run(ctx context.Context) {
	system := create(ctx, p, p.client.Systems,
		&api.System{Name: p.tag, Technology: "Google BigQuery", Subtype: api.DatabaseSystem})
	if system.UUID == "" {
		return
	}
	from, ok := p.table(ctx, system, "source")
	to, alsoOK := from, false
	if ok {
		to, alsoOK = p.table(ctx, system, "target")
	}
	if !alsoOK {
		p.skip("flows, statements and scripts", "they need the tables")
		return
	}
	change(ctx, p, p.client.Entities, to.entity)
	change(ctx, p, p.client.Fields, to.nested)

	flow := api.Flow{
		Name: p.tag, Scope: p.tag, FromSystem: system, FromEntity: from.entity, ToSystem: system, ToEntity: to.entity,
	}
	change(ctx, p, p.client.Flows, create(ctx, p, p.client.Flows, new(flow)))
	flow.Name, flow.FromField, flow.ToField = p.tag+" between fields", from.nested, to.nested
	create(ctx, p, p.client.Flows, &flow)

	sql := fmt.Sprintf("CREATE OR REPLACE TABLE `%s.target` AS SELECT id FROM `%[1]s.source`", "a-project."+p.tag)
	script := create(ctx, p, p.client.Routines, &api.Routine{
		System: system, Catalog: p.tag, Schema: p.tag, Name: p.tag, Type: api.ScriptRoutine,
		Definition: "BEGIN " + sql + "; END",
	})
	change(ctx, p, p.client.Routines, script)
	if !p.config.uses(api.BucketKind) {
		return
	}
	bucket := create(ctx, p, p.client.Buckets,
		&api.Bucket{Name: p.tag, Systems: []api.Ref{system}, Rules: rules.All(), Strategy: api.FieldStrategy})
	if bucket.UUID == "" {
		p.skip("statements, and the analysis of a script", "they need the bucket")
		return
	}
	change(ctx, p, p.client.Buckets, bucket)
	p.statement(ctx, &api.Statement{Bucket: bucket, Name: p.tag, Text: sql, DefaultSchema: p.tag}, from, to)
	if script.UUID != "" {
		p.script(ctx, script, bucket)
	}
}

func (p *probe) table(ctx context.Context, system api.Ref, name string) (t probeTable, ok bool) {
	t.entity = create(ctx, p, p.client.Entities,
		&api.Entity{System: system, Schema: p.tag, Name: name, TableType: "TABLE"})
	if t.entity.UUID == "" {
		return t, false
	}
	t.column = create(ctx, p, p.client.Fields,
		&api.Field{Entity: t.entity, Name: "id", Type: "INT64", Position: new(1)})
	if t.column.UUID == "" {
		return t, false
	}
	t.nested = create(ctx, p, p.client.Fields,
		&api.Field{Entity: t.entity, Name: "record." + p.tag, Type: "STRING", Position: new(2)})
	return t, t.nested.UUID != ""
}

// statement has the parser turn a statement into a flow between two columns, and take that flow away again.
func (p *probe) statement(ctx context.Context, row *api.Statement, from, to probeTable) {
	rows, path := p.client.Statements, p.client.Statements.Path
	// The statement's flows are cleaned up after it, in case its deletion leaves them.
	var flows []*api.Flow
	p.cleanups = append(p.cleanups, func(ctx context.Context) {
		for _, flow := range flows {
			if doc, err := p.client.Flows.Get(ctx, flow.UUID); doc != nil || err != nil {
				p.report("a deleted statement takes its flows", cmp.Or(err, errors.New("its flow is still there")))
				remove(ctx, p, p.client.Flows, flow.UUID)
			}
		}
	})
	statement := create(ctx, p, rows, row)
	if statement.UUID == "" {
		return
	}
	analyzed := func() (bool, error) {
		doc, err := rows.Get(ctx, statement.UUID)
		if doc == nil {
			return true, cmp.Or(err, errors.New("the statement is gone"))
		}
		if verdict := plan.StatementVerdict(doc.Row.Status); verdict != plan.ColumnLineage {
			return verdict != plan.Pending, fmt.Errorf("the statement's status is %q", doc.Row.Status)
		}
		listing, err := p.client.Flows.List(ctx, api.Query[api.Flow]{MaxPages: longList, Keep: func(f *api.Flow) bool {
			return f.FromField == from.column && f.ToField == to.column
		}})
		switch flows = append(flows, listing.Rows...); {
		case listing.TooLong:
			return true, errTooManyFlows
		case err == nil && len(listing.Rows) == 0:
			return false, fmt.Errorf("the statement is %s, and no flow links the two columns", doc.Row.Status)
		}
		return true, err
	}
	if !p.report("the parser turns a statement into a flow between fields", await(ctx, analyzed)) {
		return
	}
	change(ctx, p, rows, statement)
	err := p.client.Refresh(ctx, statement.UUID)
	if err == nil {
		err = await(ctx, analyzed)
	}
	p.report("POST "+path+"/{uuid}/refresh", err)
}

var errTooManyFlows = errors.New("the statement was analyzed, but there are too many flows to look for its own")

// script has the statements of a script put into the bucket, and taken out again.
func (p *probe) script(ctx context.Context, script, bucket api.Ref) {
	path := "POST " + p.client.Routines.Path + "/{uuid}/"
	statements := func(wanted bool, otherwise string) func() (bool, error) {
		return func() (bool, error) {
			listing, err := p.client.Statements.List(ctx, api.Query[api.Statement]{
				Filter: url.Values{api.ByBucket: {bucket.UUID}},
				Keep:   func(s *api.Statement) bool { return s.Bucket == bucket && s.Routine == script },
			})
			if present := len(listing.Rows) > 0; err == nil && present != wanted {
				return false, errors.New(otherwise)
			}
			return true, err
		}
	}
	// Whatever the analysis put into the bucket has to go before the bucket can.
	p.cleanups = append(p.cleanups, func(ctx context.Context) {
		removeMatching(ctx, p, p.client.Statements, url.Values{api.ByBucket: {bucket.UUID}},
			func(s *api.Statement) bool { return s.Bucket == bucket && s.Name != p.tag })
	})
	err := p.client.Analyze(ctx, script.UUID, bucket.UUID)
	if err == nil {
		err = await(ctx, statements(true, "no statement that names the routine came into the bucket"))
	}
	p.report(path+"analyze", err)
	if err = p.client.Reset(ctx, script.UUID); err == nil {
		err = await(ctx, statements(false, "the script's statements are still in the bucket"))
	}
	p.report(path+"reset", err)
}

// await polls until a look is final, or parserWait is over. It returns the error of the last look.
func await(ctx context.Context, look func() (final bool, err error)) error {
	for deadline := time.Now().Add(parserWait); ; {
		final, err := look()
		if final {
			return err
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("after %s, %w", parserWait, err)
		}
		select {
		case <-time.After(250 * time.Millisecond):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}
