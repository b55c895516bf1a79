package plan

import (
	"slices"
	"strings"

	"github.com/dflineage/dflineage/blindata/api"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/schema"
)

// Submission is a statement or a script of an action, for Blindata's parser.
type Submission struct {
	*lineage.Statement
	Action *lineage.Action
	Key    Digest
	// Blocked is why it cannot be posted, if it cannot.
	Blocked lineage.Reason

	// digest stands for the text and all that its analysis depends on, and columns for its tables' columns.
	digest, columns Digest
	// blocker is the table or project that Blocked is about.
	blocker string
	policy  Policy
	// unwanted marks a blocked one of which no earlier version may stay in the bucket either.
	unwanted bool
}

// IsScript reports whether it goes as a routine.
func (s *Submission) IsScript() bool { return s.Kind == lineage.ScriptStatement }

// Submissions returns what the bucket is to analyze.
func (d *Desired) Submissions(c Catalog) []*Submission {
	var all []*Submission
	for i := range d.source.Lineage.Actions {
		a := &d.source.Lineage.Actions[i]
		for j := range a.Statements {
			s := &Submission{Statement: &a.Statements[j], Action: a}
			// A script is reported as not analyzed even where column lineage is turned off.
			wanted := d.WantsBucket() || s.IsScript() && !d.settings.Capabilities.ColumnLineage
			if wanted && !a.Disabled && s.Kind != lineage.RoutineStatement {
				d.prepare(c, s)
				all = append(all, s)
			}
		}
	}
	return all
}

// prepare gives a submission its key and digests, and decides whether it can be posted.
func (d *Desired) prepare(c Catalog, s *Submission) {
	var layouts []string
	var colliding, unknown string
	for _, name := range slices.Concat(s.Writes, s.Reads) {
		layouts = append(layouts, name, string(c.Layouts[name]))
		if c.Layouts[name] == "" {
			unknown = name
		}
		if t := d.byName[name]; t != nil && (t.collides || c.Collisions[name]) {
			colliding = name
		}
	}
	s.Key, s.columns = Hash(s.Name), Hash(layouts...)
	if s.IsScript() {
		s.Key = routineKey(d.scriptRoutine(c, s))
	}
	// While deletions are held, a changed statement is posted beside the old one. A script has only one row.
	certainty := flag(d.mayDeleteFor(s.Action.ID))
	if d.source.HasErrors || s.Action.Incomplete || d.source.HoldDeletions && s.IsScript() {
		s.policy = CreateOnly
	} else if d.source.HoldDeletions {
		certainty = "held"
	}
	s.digest = Hash(s.Head, s.Body, string(s.columns), string(d.rules), c.Bucket, certainty)

	block := func(reason lineage.Reason, blocker string, unwanted bool) {
		s.Blocked, s.blocker, s.policy, s.unwanted = reason, blocker, Leave, unwanted
	}
	switch project := d.source.Environment.Repository.Project; {
	case s.IsScript() && (!d.WantsBucket() || !d.wantsProcesses()):
		block(lineage.ScriptNotAnalyzed, "", true)
	case colliding != "":
		block(AmbiguousTableName, colliding, true)
	case s.IsScript() && (c.Bucket == "" || c.Systems[ProcessLayer] == ""):
		block(lineage.ScriptNotAnalyzed, "", false)
	case c.Systems[project] == "":
		block(lineage.ColumnsUnavailable, project, false)
	case unknown != "" && !s.IsScript():
		block(lineage.ColumnsUnavailable, unknown, false)
	case c.Bucket == "":
		block(lineage.QueryNotAnalyzed, "", false)
	}
}

func (s *Submission) claim(d *Desired) claim {
	return claim{Actions: []string{s.Action.ID}, Columns: s.columns, Rules: d.rules}
}

// analysisOutdated reports whether a row was analyzed with other columns or rules than now hold.
func (b *baseKind[T]) analysisOutdated(row *api.Common, s *Submission) bool {
	mine, _ := b.owner.claimOn(row)
	grew := func(table string) bool { return b.catalog.NewColumns[table] }
	return mine.Columns != s.columns || mine.Rules != b.rules ||
		slices.ContainsFunc(s.Writes, grew) || slices.ContainsFunc(s.Reads, grew)
}

// Statements returns the plain statements of the bucket.
func (d *Desired) Statements(c Catalog, submissions []*Submission) *Set[api.Statement] {
	k := &statements{baseKind[api.Statement]{d, c}}
	set := newSet(d, k)
	set.keyless = true
	for _, s := range submissions {
		if !s.IsScript() && !s.unwanted {
			set.add(&Goal[api.Statement]{
				Key: s.Key, Name: s.Name, Digest: s.digest, Policy: s.policy,
				Unchangeable: true, spec: &statement{k, s},
			})
		}
	}
	return set
}

type statements struct{ baseKind[api.Statement] }

func (*statements) Name(row *api.Statement) string { return row.Name }

func (k *statements) Key(row *api.Statement) Digest {
	// The statements of a script may carry a copy of its properties.
	if !k.Claims(&row.Common) || row.Bucket.UUID != k.catalog.Bucket || row.Routine.UUID != "" {
		return ""
	}
	return Hash(row.Name)
}

func (k *statements) Withdraw(row *api.Statement) removal {
	return remove.when(!k.protected(&row.Common))
}

// statement is unchangeable, since Blindata does not analyze a confirmed statement again when its text changes.
type statement struct {
	k   *statements
	sql *Submission
}

func (s *statement) Matches(row *api.Statement) bool { return sameSQL(row.Text, s.sql.Text()) }

func (s *statement) NeedsAnalysis(row *api.Statement) bool {
	return s.k.analysisOutdated(&row.Common, s.sql)
}

func (s *statement) Apply(row *api.Statement) Conflict {
	if row.UUID == "" {
		row.Bucket.UUID, row.Name, row.Text = s.k.catalog.Bucket, s.sql.Name, s.sql.Text()
		_, row.DefaultSchema, _ = schema.SplitName(s.sql.Action.ID)
	}
	s.k.owner.claim(&row.Common, s.sql.claim(s.k.Desired))
	return ""
}

// sameSQL ignores the white space around a text, which a server may trim.
func sameSQL(a, b string) bool { return strings.TrimSpace(a) == strings.TrimSpace(b) }
