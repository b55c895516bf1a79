package main

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/lint"
)

// lintSettings are those of each input. Inputs that have one file share a pointer.
type lintSettings struct {
	inputs   []*input
	settings []*lint.Settings
}

func readLintSettings(flag string, inputs []*input) (*lintSettings, error) {
	all, byFolder := &lintSettings{inputs: inputs}, map[string]*lint.Settings{}
	for _, in := range inputs {
		folder := filepath.Clean(in.folder())
		if flag != "" {
			folder = ""
		}
		if byFolder[folder] == nil {
			settings, err := readProjectSettings(flag, in)
			if err != nil {
				return nil, err
			}
			byFolder[folder] = &settings.Lint
		}
		all.settings = append(all.settings, byFolder[folder])
	}
	return all, nil
}

// apply treats each finding as its own repository's settings say, whose files count from that repository.
func (all *lintSettings) apply(result *lineage.Result, findings []lint.Finding) *lint.Report {
	if len(all.inputs) == 1 {
		return all.settings[0].Apply(result, findings)
	}
	shares := map[*lint.Settings][]lint.Finding{}
	for _, f := range findings {
		at := max(0, slices.IndexFunc(all.inputs, func(in *input) bool {
			return f.Repository == in.repository ||
				f.Repository == "" && strings.HasPrefix(f.Position.File, in.repository+"/")
		}))
		f.Repository = cmp.Or(f.Repository, all.inputs[at].repository) // a file that did not compile has no action
		shares[all.settings[at]] = append(shares[all.settings[at]], f)
	}
	report := &lint.Report{}
	for i, settings := range all.settings {
		if slices.Index(all.settings, settings) == i {
			share := settings.Apply(result, shares[settings])
			report.Findings = append(report.Findings, share.Findings...)
			report.Accepted = append(report.Accepted, share.Accepted...)
			report.Unmatched = append(report.Unmatched, share.Unmatched...)
		}
	}
	return report
}
