package main

import (
	"io"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/jsonfile"
	"github.com/dflineage/dflineage/lineage/lint"
)

const lintFormatVersion = 1

// findingJSON calls a position's column startColumn, as column is the table's.
type findingJSON struct {
	Rule        lint.Rule         `json:"rule"`
	Severity    lint.Severity     `json:"severity"`
	Action      string            `json:"action"`
	Table       string            `json:"table"`
	Column      string            `json:"column,omitempty"`
	Subject     string            `json:"subject,omitempty"`
	Message     string            `json:"message"`
	File        string            `json:"file,omitempty"`
	Part        string            `json:"part,omitempty"`
	Line        int               `json:"line,omitempty"`
	StartColumn int               `json:"startColumn,omitempty"`
	EndLine     int               `json:"endLine,omitempty"`
	EndColumn   int               `json:"endColumn,omitempty"`
	Compiled    *lineage.Position `json:"compiled,omitempty"`
	Path        []lineage.Column  `json:"path,omitempty"`
	Fix         string            `json:"fix,omitempty"`
	Reason      string            `json:"reason,omitempty"`
}

func findingsJSON(findings []lint.Finding) []findingJSON {
	list := make([]findingJSON, len(findings))
	for i, f := range findings {
		at := f.Position
		list[i] = findingJSON{
			Rule: f.Rule, Severity: f.Severity, Action: f.Action, Table: f.Table, Column: f.Column, Subject: f.Subject,
			Message: f.Message, File: at.File, Part: at.Part, Line: at.Line, StartColumn: at.Column,
			EndLine: f.EndLine, EndColumn: f.EndColumn, Compiled: at.Compiled,
			Path: f.Path, Fix: f.Fix, Reason: f.Reason,
		}
	}
	return list
}

func (r *lintReport) writeJSON(w io.Writer) error {
	out := jsonfile.NewWriter(w, lintFormatVersion)
	jsonfile.List(out, "findings", findingsJSON(r.Findings))
	jsonfile.List(out, "accepted", findingsJSON(r.Accepted))
	jsonfile.List(out, "notes", r.notes)
	return out.Close()
}
