package lint_test

import (
	"strings"
	"testing"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/lint"
)

func TestWhatAnAcceptanceMatches(t *testing.T) {
	result := &lineage.Result{Actions: []lineage.Action{{ID: "p.crm_dev.contacts", CanonicalID: "p.crm.contacts"}}}
	findings := []lint.Finding{{
		Rule: lint.PolicyTagLost, Table: "p.crm_dev.contacts", Column: "Mail.address",
		Position: lineage.Position{File: "definitions/crm/contacts.sqlx"},
	}}
	for acceptance, want := range map[lint.Acceptance]bool{
		{Table: "contacts"}:                          true,
		{Table: "crm.contacts"}:                      true,
		{Table: "p.crm_dev.*"}:                       true,
		{Table: "contacts", Column: "mail"}:          true,
		{Column: "*.ADDRESS"}:                        true,
		{File: "definitions/*"}:                      true,
		{Table: "tacts"}:                             false,
		{Table: "crm*"}:                              false,
		{Table: "other.contacts"}:                    false,
		{Table: "contacts", Column: "mai"}:           false,
		{Table: "contacts", File: "contacts.sqlx"}:   false,
		{Table: "contacts", Rule: lint.UnusedColumn}: false,
	} {
		if acceptance.Reason = "agreed"; acceptance.Rule == "" {
			acceptance.Rule = lint.PolicyTagLost
		}
		report := (&lint.Settings{Accept: []lint.Acceptance{acceptance}}).Apply(result, findings)
		got := [3]int{len(report.Accepted), len(report.Findings), len(report.Unmatched)}
		if want && got != [3]int{1, 0, 0} || !want && got != [3]int{0, 1, 1} {
			t.Errorf("%+v: got %+v", acceptance, report)
		}
	}
}

func TestSeverities(t *testing.T) {
	result, findings := leak("SELECT STRUCT(email AS address) AS `e-mail` FROM p.d.clean")
	settings := lint.Settings{Rules: map[lint.Rule]lint.Severity{
		lint.PolicyTagLost: lint.Error, lint.UnknownDocumentedColumn: lint.Off,
	}}
	left := settings.Apply(result, findings).Findings
	if len(findings) != 2 || len(left) != 1 || left[0].Rule != lint.PolicyTagLost || left[0].Severity != lint.Error {
		t.Errorf("%+v became %+v", findings, left)
	}
}

func TestWrongSettingsAreNamed(t *testing.T) {
	accept := func(a lint.Acceptance) lint.Settings { return lint.Settings{Accept: []lint.Acceptance{a}} }
	for want, settings := range map[string]lint.Settings{
		"did you mean UNUSED_COLUMN?":  {Rules: map[lint.Rule]lint.Severity{"unused_columns": lint.Off}},
		"choose error, warning or off": {Rules: map[lint.Rule]lint.Severity{lint.MissingRef: "false"}},
		"names no rule":                accept(lint.Acceptance{Table: "a", Reason: "r"}),
		"gives no reason":              accept(lint.Acceptance{Rule: lint.MissingRef, Table: "a", Reason: " "}),
		"names no table":               accept(lint.Acceptance{Rule: lint.MissingRef, Reason: "r"}),
		"syntax error in pattern":      accept(lint.Acceptance{Rule: lint.MissingRef, Table: "[", Reason: "r"}),
	} {
		if err := settings.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
