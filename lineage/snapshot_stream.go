package lineage

import (
	"cmp"
	"io"
	"slices"
	"sort"
	"strings"

	"github.com/segmentio/encoding/json"

	"github.com/dflineage/dflineage/lineage/digest"
	"github.com/dflineage/dflineage/lineage/jsonfile"
	"github.com/dflineage/dflineage/lineage/schema"
)

// SnapshotReader reads large snapshots in little memory. It never holds their text, and keeps one
// copy of each name, however many flows and snapshots have it. The zero value is ready.
type SnapshotReader struct {
	// SkipDigests leaves out what only a comparison needs.
	SkipDigests bool
	// Like is a result that the snapshot may have much in common with. The two then share equal columns and digests.
	Like *Result

	names map[string]string
}

// Read is [ReadSnapshot] for a stream.
func (sr *SnapshotReader) Read(r io.Reader) (*Snapshot, error) {
	var s Snapshot
	var actions chunks[Action]
	var tables chunks[Table]
	var columnFlows chunks[ColumnFlow]
	var rowFlows chunks[RowFlow]
	err := jsonfile.DecodeStream(r, &s, map[string]func([]byte) error{
		"actions": func(item []byte) error { return sr.action(item, actions.next()) },
		"tables": func(item []byte) error {
			t := tables.next()
			err := jsonfile.Decode(item, t)
			sr.share(&t.Name, &t.Action, &t.Type, &t.Location)
			if like := find(sr.like().Tables, t.Name, func(t *Table) string { return t.Name }); like != nil &&
				schema.Equal(t.Columns, like.Columns) {
				t.Columns = like.Columns
			} else {
				t.Columns = sr.fields(t.Columns)
			}
			return err
		},
		"columnFlows": func(item []byte) error {
			f := columnFlows.next()
			_, err := json.Parse(item, f, json.DontCopyString)
			sr.share(&f.From.Table, &f.From.Column, &f.To.Table, &f.To.Column, (*string)(&f.Kind), &f.Action)
			return err
		},
		"rowFlows": func(item []byte) error {
			f := rowFlows.next()
			_, err := json.Parse(item, f, json.DontCopyString)
			sr.share(&f.From.Table, &f.From.Column, &f.To.Table, &f.To.Column, (*string)(&f.Kind), &f.Action)
			return err
		},
	})
	s.Actions, s.Tables = actions.appendTo(s.Actions), tables.appendTo(s.Tables)
	s.ColumnFlows, s.RowFlows = columnFlows.appendTo(s.ColumnFlows), rowFlows.appendTo(s.RowFlows)
	if sr.SkipDigests {
		s.DigestVersion = 0
	}
	return s.checked(err)
}

func (sr *SnapshotReader) like() *Result { return cmp.Or(sr.Like, &Result{}) }

// find returns the item of that name in a sorted list, or nil.
func find[T any](list []T, name string, nameOf func(*T) string) *T {
	i, isFound := sort.Find(len(list), func(i int) int { return cmp.Compare(name, nameOf(&list[i])) })
	if !isFound {
		return nil
	}
	return &list[i]
}

func (sr *SnapshotReader) action(item []byte, a *Action) error {
	defer func() { // decoding leaves room to spare in every list
		a.Reads, a.Writes, a.Names = slices.Clone(a.Reads), slices.Clone(a.Writes), slices.Clone(a.Names)
	}()
	if sr.SkipDigests {
		return jsonfile.Decode(item, &struct {
			*Action
			Digests json.RawMessage `json:"digests"`
		}{Action: a})
	}
	err := jsonfile.Decode(item, a)
	if like := find(sr.like().Actions, a.ID, func(a *Action) string { return a.ID }); like != nil &&
		slices.EqualFunc(a.Digests, like.Digests, func(a, b digest.Table) bool {
			return a.Name == b.Name && a.Incremental == b.Incremental && a.Equal(&b)
		}) {
		a.Digests = like.Digests
		return err
	}
	a.Digests = slices.Clone(a.Digests)
	for i := range a.Digests {
		d := &a.Digests[i]
		d.Values, d.Inputs = slices.Clone(d.Values), slices.Clone(d.Inputs)
		for j := range d.Values {
			sr.share(&d.Values[j].Column)
			d.Values[j].Inputs = slices.Clone(d.Values[j].Inputs)
		}
		for j := range d.Inputs {
			in := &d.Inputs[j]
			in.Columns = slices.Clone(in.Columns)
			for k := range in.Columns {
				sr.share(&in.Columns[k])
			}
		}
	}
	return err
}

func (sr *SnapshotReader) fields(fields []schema.Field) []schema.Field {
	fields = slices.Clone(fields)
	for i := range fields {
		f := &fields[i]
		sr.share(&f.Name, &f.Type, &f.Mode, &f.Description)
		f.Fields = sr.fields(f.Fields)
	}
	return fields
}

// share replaces each string with the reader's own copy.
func (sr *SnapshotReader) share(texts ...*string) {
	if sr.names == nil {
		sr.names = map[string]string{}
	}
	for _, text := range texts {
		own, isKnown := sr.names[*text]
		if !isKnown {
			own = strings.Clone(*text)
			sr.names[own] = own
		}
		*text = own
	}
}

// chunks is a list that grows without being copied.
type chunks[T any] [][]T

func (c *chunks[T]) next() *T {
	const size = 512
	if len(*c) == 0 || len((*c)[len(*c)-1]) == size {
		*c = append(*c, make([]T, 0, size))
	}
	last := &(*c)[len(*c)-1]
	*last = (*last)[:len(*last)+1]
	return &(*last)[len(*last)-1]
}

func (c *chunks[T]) appendTo(list []T) []T {
	if len(*c) > 0 {
		list, *c = slices.Concat(append(*c, list)...), nil
	}
	return list
}
