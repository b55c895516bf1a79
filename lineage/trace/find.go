package trace

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/dflineage/dflineage/lineage"
)

// NameError says that a name stands for no asset, or for several.
type NameError struct {
	Problem string
	// Suggestions are the likeliest assets, best first.
	Suggestions []string
}

func (e *NameError) Error() string {
	if len(e.Suggestions) == 0 {
		return e.Problem
	}
	return e.Problem + "; did you mean " + strings.Join(e.Suggestions, " or ") + "?"
}

// Split reads TABLE or TABLE:COLUMN where TABLE is a full name. The colons of example.com:shop.d.t,
// of shop:d.t as bq writes it, and of gcs:bucket.path come before any table's name is complete.
func Split(name string) lineage.Column {
	all := readingsOf(name)
	for _, asset := range all[1:] {
		if strings.Count(asset.Table, ".") >= 2 {
			return asset
		}
	}
	return all[0]
}

// readingsOf returns the name as a table's, and then split at each colon, since a table and a column may both hold one.
func readingsOf(name string) []lineage.Column {
	const maxColons = 16
	name = strings.ReplaceAll(strings.TrimSpace(name), "`", "")
	readings := []lineage.Column{{Table: name}}
	for i := 0; i < len(name) && len(readings) <= maxColons; i++ {
		if name[i] == ':' {
			readings = append(readings, lineage.Column{Table: name[:i], Column: name[i+1:]})
		}
	}
	return readings
}

// Find returns the asset that TABLE or TABLE:COLUMN names, as the graph spells it. A table
// may lack its project, or its dataset too, if that leaves no doubt. Errors are [*NameError].
func (g *Graph) Find(name string) (lineage.Column, error) {
	readings := readingsOf(name)
	for _, asset := range readings {
		switch matches := g.tablesNamed(asset.Table); {
		case len(matches) > 1:
			problem := fmt.Sprintf("%d tables are named %q", len(matches), asset.Table)
			return asset, &NameError{problem, withColumn(matches[:min(len(matches), maxSuggestions)], asset.Column)}
		case len(matches) == 1 && asset.Column == "":
			return lineage.Column{Table: matches[0]}, nil
		case len(matches) == 1:
			return g.tables[matches[0]].find(asset.Column)
		}
	}
	return lineage.Column{}, g.noTable(readings)
}

func (g *Graph) tablesNamed(name string) (matches []string) {
	if _, found := slices.BinarySearch(g.names, name); found {
		return []string{name}
	}
	if colon := strings.LastIndexByte(name, ':'); colon >= 0 { // project:dataset.table
		if dotted := name[:colon] + "." + name[colon+1:]; g.tables[dotted] != nil {
			return []string{dotted}
		}
	}
	suffix := "." + name
	for _, full := range g.names {
		if strings.HasSuffix(full, suffix) {
			matches = append(matches, full)
		}
	}
	return matches
}

func (g *Graph) noTable(readings []lineage.Column) error {
	name := readings[0].Table
	problem := func(table string) string { return fmt.Sprintf("no table is named %q", table) }
	for dot := strings.LastIndexByte(name, '.'); dot > 0; dot = strings.LastIndexByte(name[:dot], '.') {
		if matches := g.tablesNamed(name[:dot]); len(matches) == 1 && g.tables[matches[0]].known(name[dot+1:]) != nil {
			return &NameError{problem(name), withColumn(matches, name[dot+1:])}
		}
	}
	for _, asset := range slices.Backward(readings) {
		if near := nearest(asset.Table, g.names); len(near) > 0 {
			return &NameError{problem(asset.Table), withColumn(near, asset.Column)}
		}
	}
	return &NameError{Problem: problem(name)}
}

func withColumn(tables []string, column string) []string {
	names := make([]string, len(tables))
	for i, table := range tables {
		names[i] = lineage.Column{Table: table, Column: column}.String()
	}
	return names
}

func (t *table) find(path string) (lineage.Column, error) {
	if n := t.known(path); n != nil {
		return n.asset, nil
	}
	var paths []string
	for _, n := range t.columns {
		if n.parent != nil {
			paths = append(paths, n.asset.Column)
		}
	}
	err := &NameError{Problem: fmt.Sprintf("%s has no column %q", t.asset.Table, path)}
	for _, near := range nearest(path, paths) {
		err.Suggestions = append(err.Suggestions, t.asset.Table+":"+near)
	}
	// What may exist is accepted, unless it has no lineage anyway and looks like a slip.
	if holder := t.holder(path); holder.open {
		if len(err.Suggestions) == 0 || holder.parent != nil {
			return t.column(path).asset, nil
		}
		err.Problem = fmt.Sprintf("the schema of %s is not known, and no SQL names a column %q of it",
			t.asset.Table, path)
	}
	if len(err.Suggestions) == 0 {
		err.Problem += "; it has " + listFields(t.holder(path))
	}
	return lineage.Column{}, err
}

func listFields(record *node) string {
	const shown = 20
	if len(record.fields) == 0 {
		return record.asset.Column
	}
	var names []string
	for _, field := range record.fields[:min(len(record.fields), shown)] {
		names = append(names, field.asset.Column)
	}
	if rest := len(record.fields) - shown; rest > 0 {
		names = append(names, fmt.Sprint(rest, " more"))
	}
	return strings.Join(names, ", ")
}

// holder returns the innermost known record around a path, or else all columns.
func (t *table) holder(path string) *node {
	for dot := strings.LastIndexByte(path, '.'); dot > 0; dot = strings.LastIndexByte(path[:dot], '.') {
		if n := t.known(path[:dot]); n != nil {
			return n
		}
	}
	return t.known(AllColumns)
}

func (t *table) mayHave(path string) bool { return t.known(path) != nil || t.holder(path).open }

const maxSuggestions = 5

// nearest returns the dotted names that wrong is likeliest to mean. They are compared from the
// last part, so a name in the wrong dataset or record is near too.
func nearest(wrong string, names []string) []string {
	const maxName = 2048 // above any that BigQuery allows
	if len(wrong) > maxName {
		return nil
	}
	type candidate struct {
		name        string
		last, whole int
	}
	wrong = strings.ToLower(wrong)
	wrongLast, parts := lastParts(wrong, 1), strings.Count(wrong, ".")+1
	tolerance := max(2, len(wrongLast)/3)
	var near []candidate
	for _, name := range names {
		lower := strings.ToLower(name)
		last := lastParts(lower, 1)
		distance := levenshtein.ComputeDistance(wrongLast, last)
		if len(wrongLast) >= 3 && strings.Contains(last, wrongLast) {
			distance = min(distance, tolerance)
		}
		if distance <= tolerance && distance < max(len(last), len(wrongLast)) {
			near = append(near, candidate{name, distance, levenshtein.ComputeDistance(wrong, lastParts(lower, parts))})
		}
	}
	slices.SortFunc(near, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(a.last+a.whole, b.last+b.whole), cmp.Compare(a.name, b.name))
	})
	var best []string
	for _, c := range near[:min(len(near), maxSuggestions)] {
		if c.last <= near[0].last+1 {
			best = append(best, c.name)
		}
	}
	return best
}

func lastParts(name string, n int) string {
	parts := strings.Split(name, ".")
	return strings.Join(parts[max(0, len(parts)-n):], ".")
}
