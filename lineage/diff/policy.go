package diff

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/lint"
)

// OutsideReadersTag is the Dataform tag that marks a table as read from outside the project.
const OutsideReadersTag = "outside-readers"

// Policy is what a team has decided about changes to its project.
type Policy struct {
	// OutsideReaders are patterns for more such tables, as [lint.MatchTable] takes them.
	OutsideReaders []string `yaml:"outsideReaders"`
	// Accept lets breaks through. An entry with no rule is for any.
	Accept []lint.Acceptance `yaml:"accept"`
}

// Validate names each entry that is wrong.
func (p *Policy) Validate() error {
	var errs []error
	patterns := slices.Clone(p.OutsideReaders)
	for i, a := range p.Accept {
		patterns = append(patterns, a.Table, a.Column, a.File)
		_, isLintRule := lint.Rules[a.Rule]
		switch {
		case strings.TrimSpace(a.Reason) == "":
			errs = append(errs, fmt.Errorf("entry %d of accept gives no reason", i+1))
		case a.Table+a.File == "":
			errs = append(errs, fmt.Errorf("entry %d of accept names no table or file", i+1))
		case a.Rule != "" && !isLintRule && !slices.Contains(ownReasons, lineage.Reason(a.Rule)):
			errs = append(errs, fmt.Errorf("entry %d of accept: there is no rule %q", i+1, a.Rule))
		}
	}
	for _, pattern := range patterns {
		if _, err := path.Match(pattern, ""); err != nil {
			errs = append(errs, fmt.Errorf("%q: %w", pattern, err))
		}
	}
	return errors.Join(errs...)
}

var ownReasons = []lineage.Reason{RemovedObject, RemovedColumn, IncrementalRunFails, OutsideReaders}

// justification returns why a break is accepted, or "".
func (c *comparison) justification(b Break) string {
	f := lint.Finding{
		Rule: lint.Rule(b.Reason), Table: cmp.Or(b.Table, b.Action), Subject: b.Subject, Position: b.Position,
	}
	if c.Lint.Rules[f.Rule] == lint.Off {
		return "the rule is off"
	}
	maker := cmp.Or(c.after.actions[f.Table], c.before.actions[f.Table], &lineage.Action{})
	for _, a := range slices.Concat(c.Accept, c.Lint.Accept) {
		if a.Matches(&f, maker.CanonicalID) {
			return strings.TrimSpace(a.Reason)
		}
	}
	return ""
}

// applyPolicy adds the breaks that only the team knows of, and sets aside those that it accepts.
func (c *comparison) applyPolicy() {
	for i := range c.Tables {
		if t := &c.Tables[i]; c.hasOutsideReaders(t.Name) {
			c.protect(t)
		}
	}
	for _, list := range []*[]Break{&c.Breaking, &c.Warnings} {
		slices.SortStableFunc(*list, func(a, b Break) int { return cmp.Compare(a.Action, b.Action) })
		*list = slices.DeleteFunc(*list, func(b Break) bool {
			if b.Justification = c.justification(b); b.Justification != "" {
				c.Accepted = append(c.Accepted, b)
			}
			return b.Justification != ""
		})
	}
}

// hasOutsideReaders also heeds the old side, so that removing a table does not remove its protection.
func (c *comparison) hasOutsideReaders(table string) bool {
	was := c.before.maker(table)
	if was == nil {
		return false
	}
	is := cmp.Or(c.after.maker(table), was)
	return slices.Contains(configOf(was).Tags, OutsideReadersTag) ||
		slices.Contains(configOf(is).Tags, OutsideReadersTag) ||
		slices.ContainsFunc(c.OutsideReaders, func(pattern string) bool {
			return lint.MatchTable(pattern, table) || was.ID == table && lint.MatchTable(pattern, was.CanonicalID)
		})
}

func (c *comparison) protect(t *Table) {
	maker := cmp.Or(c.after.maker(t.Name), c.before.maker(t.Name))
	add := func(subject, what string, cause *Cause) {
		c.Breaking = append(c.Breaking, Break{
			Reason: OutsideReaders, Action: maker.ID, Position: inFile(maker),
			Table: t.Name, Subject: subject, Cause: cause,
			Detail: fmt.Sprintf("%s is read outside the project, and %s", t.Name, what),
		})
	}
	if t.Change == Removed {
		add(t.Name, "no action builds it any more", nil)
		return
	}
	for _, column := range t.Columns {
		parent, _ := split(column.Name)
		switch changed := (lineage.Column{Table: t.Name, Column: column.Name}); {
		case column.Is != "":
			add(column.Name, fmt.Sprintf("its column %s turns from %s to %s", column.Name, column.Was, column.Is), nil)
		case column.Change == Removed && c.changeOf(lineage.Column{Table: t.Name, Column: parent}) != Removed:
			cause := c.cause(changedColumn{changed, Removed})
			if cause.Origin == nil {
				cause = nil
			}
			add(column.Name, "loses its column "+column.Name, cause)
		}
	}
}
