package lint

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage"
)

// Settings are a project's choices about its findings. The zero value changes none.
type Settings struct {
	// Rules replaces default severities.
	Rules  map[Rule]Severity `yaml:"rules"`
	Accept []Acceptance      `yaml:"accept"`
}

// Acceptance accepts the findings of a rule that match all its other members. Those may hold * for any text.
type Acceptance struct {
	Rule Rule `yaml:"rule"`
	// Table is TABLE, DATASET.TABLE or PROJECT.DATASET.TABLE, with or without an environment's suffixes.
	Table string `yaml:"table"`
	// Column also matches the fields inside it, and the subject of a finding that has no column.
	Column string `yaml:"column"`
	File   string `yaml:"file"`
	Reason string `yaml:"reason"`
}

// Validate names each setting that is wrong.
func (s *Settings) Validate() error {
	var errs []error
	for _, rule := range slices.Sorted(maps.Keys(s.Rules)) {
		errs = append(errs, checkRule(rule))
		if severity := s.Rules[rule]; severity != Error && severity != Warning && severity != Off {
			errs = append(errs, fmt.Errorf("the severity of %s is %q: choose error, warning or off", rule, severity))
		}
	}
	for i, a := range s.Accept {
		if err := a.validate(); err != nil {
			errs = append(errs, fmt.Errorf("entry %d of accept: %w", i+1, err))
		}
	}
	return errors.Join(errs...)
}

func (a *Acceptance) validate() error {
	if a.Rule == "" {
		return errors.New("it names no rule")
	}
	if strings.TrimSpace(a.Reason) == "" {
		return errors.New("it gives no reason")
	}
	if a.Table+a.Column+a.File == "" {
		return errors.New("it names no table, column or file; to drop a whole rule, set it to off")
	}
	for _, pattern := range []string{a.Table, a.Column, a.File} {
		if _, err := path.Match(pattern, ""); err != nil {
			return fmt.Errorf("%q: %w", pattern, err)
		}
	}
	return checkRule(a.Rule)
}

func checkRule(rule Rule) error {
	if _, isKnown := Rules[rule]; isKnown {
		return nil
	}
	var names []string
	for _, known := range slices.Sorted(maps.Keys(Rules)) {
		names = append(names, string(known))
	}
	return fmt.Errorf("there is no rule %q%s", rule, didYouMean(string(rule), names))
}

// Report is findings as settings leave them.
type Report struct {
	Findings []Finding
	// Accepted are those with a [Finding.Reason]. They fail no check.
	Accepted []Finding
	// Unmatched are the acceptances of findings that are not there.
	Unmatched []Acceptance
}

// Apply sets the severities of a result's findings, drops the rules that are off, and sets apart what is accepted.
func (s *Settings) Apply(result *lineage.Result, findings []Finding) *Report {
	canonical := map[string]string{}
	for i := range result.Actions {
		if a := &result.Actions[i]; a.CanonicalID != "" {
			canonical[a.ID] = a.CanonicalID
		}
	}
	report := &Report{Findings: make([]Finding, 0, len(findings))}
	isMatched := make([]bool, len(s.Accept))
	for _, f := range findings {
		for i := range s.Accept {
			if a := &s.Accept[i]; a.Matches(&f, canonical[f.Table]) {
				f.Reason, isMatched[i] = strings.TrimSpace(a.Reason), true
			}
		}
		if severity, isSet := s.Rules[f.Rule]; isSet {
			f.Severity = severity
		}
		switch {
		case f.Severity == Off:
		case f.Reason != "":
			report.Accepted = append(report.Accepted, f)
		default:
			report.Findings = append(report.Findings, f)
		}
	}
	for i, a := range s.Accept {
		if !isMatched[i] {
			report.Unmatched = append(report.Unmatched, a)
		}
	}
	return report
}

// Matches reports whether it accepts a finding, whose table has the other name in every environment.
func (a *Acceptance) Matches(f *Finding, canonicalTable string) bool {
	if a.Rule != f.Rule && a.Rule != "" {
		return false
	}
	column := f.Column
	if column == "" {
		column = f.Subject
	}
	return (a.Table == "" || MatchTable(a.Table, f.Table) || MatchTable(a.Table, canonicalTable)) &&
		(a.Column == "" || match(strings.ToLower(a.Column), strings.ToLower(column)) ||
			match(strings.ToLower(a.Column)+".*", strings.ToLower(column))) &&
		(a.File == "" || match(a.File, strings.TrimPrefix(f.Position.File, f.Repository+"/")))
}

// MatchTable reports whether a pattern of the settings matches the last parts of a table's name, as many as it has.
func MatchTable(pattern, table string) bool {
	parts := strings.Split(table, ".")
	last := parts[max(0, len(parts)-1-strings.Count(pattern, ".")):]
	return table != "" && match(pattern, strings.Join(last, "."))
}

// match lets * match a slash too.
func match(pattern, text string) bool {
	ok, _ := path.Match(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(text, "/", "\x00"))
	return ok
}
