package blindatatest

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// The fields that the server sets on every row. Only modificationDate is known to clients.
const (
	created  = "createdAt"
	modified = "modificationDate"
	revision = "auditRevision"
)

// write checks and stores a row as a client sent it: a new one if old is nil, or
// else in place of all of old.
func (s *Server) write(kind Kind, row Row, old *record) (*record, error) {
	for _, field := range s.options.DroppedFields[kind] {
		delete(row, field)
	}
	if err := s.validate(kind, row, old); err != nil {
		return nil, err
	}
	var before Row
	row[modified] = s.date()
	if old == nil {
		row["uuid"], row[created], row[revision] = s.store.newUUID(), row[modified], 1
	} else {
		before = old.row()
		count, _ := before[revision].(float64)
		row["uuid"], row[created], row[revision] = old.uuid, before[created], count+1
	}
	// Jackson writes an absent value as null.
	for _, field := range []string{"description", "additionalProperties"} {
		if _, ok := row[field]; !ok {
			row[field] = nil
		}
	}
	switch kind {
	case Statements:
		s.admitStatement(row, before)
	case Routines:
		s.admitRoutine(row, before)
	}
	r := s.save(kind, row)
	if kind == Entities && old != nil && entityKey(before) != entityKey(row) {
		for _, field := range s.store.find(Fields, pointsTo(r.uuid)) {
			s.save(Fields, field.row())
		}
	}
	return r, nil
}

func (s *Server) validate(kind Kind, row Row, old *record) error {
	res := resources[kind]
	for _, field := range res.required {
		if row.Text(field) == "" {
			return refuse(http.StatusBadRequest, "%s must not be empty", field)
		}
	}
	for _, p := range row.Rows("additionalProperties") {
		if _, ok := p["value"].(string); !ok || p.Text("name") == "" {
			return refuse(http.StatusBadRequest, "additionalProperties must hold names and values as strings")
		}
		limit := cmp.Or(s.options.MaxPropertyLength, 255)
		if utf8.RuneCountInString(p.Text("value")) > limit || len(p.Text("name")) > 255 {
			return refuse(http.StatusBadRequest, "additionalProperties: value too long for varchar(%d)", limit)
		}
	}
	for field, target := range res.references {
		for _, ref := range row.Rows(field) {
			r := s.store.get(target, ref.UUID())
			if r == nil {
				return refuse(http.StatusBadRequest, "%s: no such object: %q", field, ref.UUID())
			}
			clear(ref)
			ref["uuid"] = r.uuid
			if s.options.ExpandReferences {
				ref["name"] = r.row()["name"]
			}
		}
	}
	for _, fields := range res.keys {
		if other := s.store.first(kind, key(row, fields...)); other != nil && other != old {
			return refuse(http.StatusConflict, "an object with this %s already exists", strings.Join(fields, ", "))
		}
	}
	switch kind {
	case Flows:
		return s.validateEnds(row)
	case Buckets:
		return validateRules(row)
	}
	return nil
}

// validateEnds checks that each end of a flow is a field of its entity, and an entity of its System.
func (s *Server) validateEnds(flow Row) error {
	for _, end := range []string{"from", "to"} {
		for _, pair := range [][2]string{{"PhysicalField", "PhysicalEntity"}, {"PhysicalEntity", "System"}} {
			part, whole := end+pair[0], end+pair[1]
			if r := s.store.byUUID[flow.Text(part)]; r != nil && !slices.Contains(r.terms, pointsTo(flow.Text(whole))) {
				return refuse(http.StatusBadRequest, "%s does not belong to %s", part, whole)
			}
		}
	}
	return nil
}

func validateRules(bucket Row) error {
	rules, _ := bucket["preProcessingRules"].([]any)
	for i, rule := range rules {
		if text, _ := rule.(string); strings.Count(text, "::::") != 1 {
			return refuse(http.StatusBadRequest, "preProcessingRules[%d] must be expression::::replacement", i)
		}
	}
	return nil
}

// save stores a row that has its uuid, unchecked.
func (s *Server) save(kind Kind, row Row) *record {
	var kept unseen
	if old := s.store.byUUID[row.UUID()]; old != nil {
		kept = old.unseen
	}
	return s.saveWith(kind, row, kept)
}

func (s *Server) saveWith(kind Kind, row Row, u unseen) *record {
	res := resources[kind]
	r := &record{kind: kind, uuid: row.UUID(), data: encode(row), unseen: u}
	if u.statement != "" {
		r.terms = append(r.terms, pointsTo(u.statement))
	}
	if u.result != "" {
		r.terms = append(r.terms, u.result)
	}
	for _, fields := range res.keys {
		r.terms = append(r.terms, key(row, fields...))
	}
	for field := range res.references {
		for _, ref := range row.Rows(field) {
			r.terms = append(r.terms, pointsTo(ref.UUID()))
		}
	}
	var parent Row
	for name, field := range res.filters {
		holder := row
		if via, inner, ok := strings.Cut(field, "."); ok {
			if parent == nil {
				parent = s.store.byUUID[row.Text(via)].row()
			}
			holder, field = parent, inner
		}
		r.terms = append(r.terms, term(name, holder.Text(field)))
	}
	s.store.put(r)
	return r
}

func key(row Row, fields ...string) string {
	values := make([]string, len(fields))
	for i, field := range fields {
		values[i] = row.Text(field)
	}
	return term("key", strings.Join(values, "\x00"))
}

func entityKey(entity Row) string { return key(entity, "system", "schema", "name") }

// remove deletes a row. A statement takes its flows with it, and a check its results.
// Any other row that points to it is in the way.
func (s *Server) remove(r *record) error {
	owner := r.kind == Statements || r.kind == Checks
	var referrers []*record
	for _, kind := range kinds() {
		referrers = append(referrers, s.store.find(kind, pointsTo(r.uuid))...)
	}
	if len(referrers) > 0 && !owner && !s.options.CascadeDeletes {
		return refuse(http.StatusConflict, "the object is still referenced from %s", referrers[0].kind)
	}
	s.destroy(r)
	return nil
}

// destroy deletes a row and what points to it. A row that only lists it loses that entry.
func (s *Server) destroy(r *record) {
	s.store.delete(r)
	for kind := range resources {
		for _, referrer := range s.store.find(kind, pointsTo(r.uuid)) {
			if row := referrer.row(); unlist(row, r.uuid) {
				s.save(kind, row)
			} else {
				s.destroy(referrer)
			}
		}
	}
}

// unlist takes the references to uuid out of the row's lists, and reports whether there were any.
func unlist(row Row, uuid string) bool {
	found := false
	for field, value := range row {
		if list, ok := value.([]any); ok {
			kept := slices.DeleteFunc(list, func(item any) bool { return asRow(item).UUID() == uuid })
			row[field], found = kept, found || len(kept) < len(list)
		}
	}
	return found
}

func kinds() []Kind { return slices.Sorted(maps.Keys(resources)) }

func (s *Server) date() any {
	now := time.Now
	if s.options.Now != nil {
		now = s.options.Now
	}
	if s.options.EpochDates {
		return now().UnixMilli()
	}
	return now().UTC().Format("2006-01-02T15:04:05.000-07:00")
}
