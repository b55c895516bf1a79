package lineage

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/digest"
	"github.com/dflineage/dflineage/lineage/resolve"
)

// textDigest hashes an action's code as it is, to tell an action that was edited from one that was not.
func textDigest(a *dataform.Action) digest.Sum {
	sum := a.Code
	for _, texts := range [][]string{
		a.Queries, a.Script.Pre, {a.Script.Query}, a.Script.Post,
		a.Incremental.Pre, {a.Incremental.Query}, a.Incremental.Post,
	} {
		for _, text := range texts {
			if text = strings.TrimSpace(text); text != "" {
				sum = sum.Int(len(texts)).Text(text)
			}
		}
	}
	if sum == 0 {
		return 0
	}
	return sum.Short()
}

// addDigests keeps the digests of an action's first run, and those of its later runs that differ.
func (n *node) addDigests(outcomes []*resolve.Outcome) {
	if n.Disabled || n.Kind == dataform.Declaration || n.Kind == dataform.UnitTest {
		return
	}
	if len(outcomes) == 0 {
		n.Digests = n.unanalyzedDigests()
		return
	}
	n.Digests = slices.Clone(outcomes[0].Digests) // an outcome may be used again
	n.addStorage(n.Digests)
	if len(outcomes) == 1 {
		return
	}
	first, later := slices.Clip(n.Digests), slices.Clone(outcomes[1].Digests)
	n.addStorage(later)
	for _, d := range first {
		if digestNamed(later, d.Name) == nil {
			later = append(later, digest.Table{Name: d.Name, Values: []digest.Value{}})
		}
	}
	for _, d := range later {
		if same := digestNamed(first, d.Name); same == nil || !same.Equal(&d) {
			d.Incremental = true
			n.Digests = append(n.Digests, d)
		}
	}
}

func digestNamed(list []digest.Table, name string) *digest.Table {
	if i := slices.IndexFunc(list, func(d digest.Table) bool { return d.Name == name }); i >= 0 {
		return &list[i]
	}
	return nil
}

// unanalyzedDigests are those of code that is no SQL: all that it writes depends on all its text and all that it reads.
func (n *node) unanalyzedDigests() (digests []digest.Table) {
	names := n.Writes
	if len(names) == 0 {
		names = []string{""}
	}
	for _, name := range names {
		digests = append(digests, digest.Table{
			Name: name, Inputs: []digest.Input{{Columns: []string{digest.Rows}}},
			Values: []digest.Value{{Digest: cmp.Or(n.TextDigest, 1), Inputs: []int32{0}}},
		})
	}
	return digests
}

// addStorage makes a table's rows depend on the settings that decide which of them Dataform and BigQuery keep.
func (n *node) addStorage(digests []digest.Table) {
	d, c := digestNamed(digests, n.ID), n.Config
	if d == nil || c == nil || len(d.Values) == 0 || d.Values[0].Column != digest.Rows {
		return
	}
	if n.Kind != dataform.IncrementalTable && c.PartitionExpirationDays == 0 {
		return
	}
	d.Values, d.Inputs = slices.Clone(d.Values), slices.Clip(d.Inputs)
	rows := &d.Values[0]
	var keys []string
	if n.Kind == dataform.IncrementalTable {
		rows.Digest = rows.Digest.And(c.MergeFilter).Int(len(c.UniqueKey)).Short()
		keys = slices.Concat(c.UniqueKey, mergeConditions(n.Source))
	}
	if c.PartitionExpirationDays > 0 {
		rows.Digest = rows.Digest.And(c.PartitionBy).Int(c.PartitionExpirationDays).Short()
	}
	if c.PartitionExpirationDays > 0 || n.Source.InsertOverwrite {
		keys = append(keys, n.Source.Keys.Partition)
	}
	own := digest.Input{Table: n.ID, Columns: columnsNamedIn(strings.Join(keys, " "), d.Values)}
	if len(own.Columns) > 0 {
		first := len(d.Sources())
		for i := range own.Columns {
			rows.Inputs = append(rows.Inputs, int32(first+i))
		}
		d.Inputs = append(d.Inputs, own)
	}
}

// columnsNamedIn returns the words of some SQL that are, or may be, columns among the values.
func columnsNamedIn(sql string, values []digest.Value) (names []string) {
	isBreak := func(c rune) bool { return c != '_' && !unicode.IsLetter(c) && !unicode.IsDigit(c) }
	for word := range strings.FieldsFuncSeq(strings.ToLower(sql), isBreak) {
		isColumn := slices.ContainsFunc(values, func(v digest.Value) bool {
			name, _, _ := strings.Cut(v.Column, ".")
			return strings.EqualFold(name, word) || name == digest.Unlisted
		})
		if isColumn && !slices.Contains(names, word) {
			names = append(names, word)
		}
	}
	return names
}
