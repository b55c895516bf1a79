package main

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage/lint"
)

// object keeps the shape of a SARIF 2.1.0 log in sight. Most of its levels have one member.
type object = map[string]any

// writeSARIF leaves out accepted findings, as GitHub shows a suppressed result like any other.
func (r *lintReport) writeSARIF(w io.Writer) error {
	var rules []object
	for _, rule := range slices.Sorted(maps.Keys(lint.Rules)) {
		rules = append(rules, object{
			"id":                   rule,
			"shortDescription":     object{"text": lint.Rules[rule].Summary},
			"defaultConfiguration": object{"level": lint.Rules[rule].Severity},
		})
	}
	notifications := []object{}
	for _, note := range r.notes {
		notifications = append(notifications, object{"level": "note", "message": sarifMessage(note)})
	}
	return printJSON(w, object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json",
		"version": "2.1.0",
		"runs": []object{{
			"tool":        object{"driver": object{"name": "dflineage", "version": buildVersion(), "rules": rules}},
			"invocations": []object{{"executionSuccessful": true, "toolExecutionNotifications": notifications}},
			"columnKind":  "unicodeCodePoints",
			"results":     r.sarifResults(),
		}},
	})
}

func (r *lintReport) sarifResults() []object {
	locate := inRepository(r.input.folder())
	results := make([]object, len(r.Findings))
	occurrences := map[lint.Key]int{}
	for i := range r.Findings {
		f := &r.Findings[i]
		at := f.Position
		at.File = cmp.Or(at.File, "workflow_settings.yaml") // GitHub refuses a result with no file
		at = locate(at)
		place := object{"artifactLocation": object{"uri": (&url.URL{Path: at.File}).String()}}
		if at.InFile() {
			region := object{"startLine": at.Line, "startColumn": at.Column}
			if f.EndLine > 0 {
				region["endLine"], region["endColumn"] = f.EndLine, f.EndColumn
			}
			place["region"] = region
		}
		occurrences[f.Key()]++
		fingerprint := sha256.Sum256(fmt.Appendf(nil, "%q %d", f.Key(), occurrences[f.Key()]))
		results[i] = object{
			"ruleId":              f.Rule,
			"level":               f.Severity,
			"message":             sarifMessage(withCompiledPlace(fullMessage(f), at)),
			"locations":           []object{{"physicalLocation": place}},
			"partialFingerprints": object{"dflineage/v1": fmt.Sprintf("%x", fingerprint[:16])},
		}
	}
	return results
}

// In a message, "](" would make a link of what comes before it.
var sarifText = strings.NewReplacer("](", `\](`)

func sarifMessage(text string) object { return object{"text": sarifText.Replace(text)} }
