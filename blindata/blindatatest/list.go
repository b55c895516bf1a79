package blindatatest

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/segmentio/encoding/json"
)

// page is Spring Data's.
type page struct {
	Content       []json.RawMessage `json:"content"`
	First         bool              `json:"first"`
	Last          bool              `json:"last"`
	Number        int               `json:"number"`
	Size          int               `json:"size"`
	TotalElements int               `json:"totalElements"`
	TotalPages    int               `json:"totalPages"`
}

func (s *Server) list(c Call) (any, error) {
	size, _ := strconv.Atoi(c.Query.Get("size"))
	size = min(cmp.Or(max(size, 0), 20), cmp.Or(s.options.MaxPageSize, 200))
	number, _ := strconv.Atoi(c.Query.Get("page"))
	number = max(number, 0)
	properties := c.Query.Get("includeProperties") == "true" && !s.options.HideProperties
	c.Query.Del("includeProperties")
	c.Query.Del("size")
	c.Query.Del("page")

	rows := s.view(c.Kind, c.Query)
	if s.options.Hidden != nil {
		rows = slices.DeleteFunc(slices.Clone(rows), s.hidden)
	}
	pages := (len(rows) + size - 1) / size
	p := page{
		Content: []json.RawMessage{},
		First:   number == 0, Last: number >= pages-1,
		Number: number, Size: size, TotalElements: len(rows), TotalPages: pages,
	}
	if number < pages {
		for _, r := range rows[number*size : min((number+1)*size, len(rows))] {
			data := r.data
			if !properties {
				row := r.row()
				row["additionalProperties"] = nil
				data = encode(row)
			}
			p.Content = append(p.Content, data)
		}
	}
	return p, nil
}

func (s *Server) hidden(r *record) bool {
	return s.options.Hidden != nil && s.options.Hidden(r.kind, r.row())
}

// view returns all the rows that answer a query.
func (s *Server) view(kind Kind, query url.Values) []*record {
	if s.options.IgnoreFilters {
		query = url.Values{"sort": query["sort"]}
	}
	t, id := s.store.tables[kind], query.Encode()
	if rows, ok := t.views[id]; ok {
		return rows
	}
	rows := s.filter(kind, query)
	if search := strings.ToLower(query.Get("search")); search != "" && resources[kind].searchable {
		rows = slices.DeleteFunc(rows, func(r *record) bool {
			row := r.row()
			return !strings.Contains(strings.ToLower(row.Text("name")+"\n"+row.Text("code")), search)
		})
	}
	// The sorts are stable, so the first key is applied last.
	for _, order := range slices.Backward(query["sort"]) {
		sortBy(rows, order)
	}
	if t.views == nil {
		t.views = map[string][]*record{}
	}
	t.views[id] = rows
	return rows
}

// filter returns the rows that match one value of each known filter. It starts from the narrowest.
func (s *Server) filter(kind Kind, query url.Values) []*record {
	index := s.store.tables[kind].index
	var filters [][]string
	narrowest, fewest := []string{everything}, len(index[everything])
	for name, values := range query {
		if _, known := resources[kind].filters[name]; !known {
			continue
		}
		terms, count := make([]string, len(values)), 0
		for i, value := range values {
			terms[i] = term(name, value)
			count += len(index[terms[i]])
		}
		filters = append(filters, terms)
		if count < fewest {
			narrowest, fewest = terms, count
		}
	}
	var rows []*record
	for _, term := range slices.Compact(slices.Sorted(slices.Values(narrowest))) {
		rows = append(rows, s.store.find(kind, term)...)
	}
	for _, terms := range filters {
		rows = slices.DeleteFunc(rows, func(r *record) bool {
			return !slices.ContainsFunc(terms, func(term string) bool { return slices.Contains(r.terms, term) })
		})
	}
	return rows
}

// sortBy applies one sort parameter: a text field, and perhaps ",asc" or ",desc".
func sortBy(rows []*record, order string) {
	field, direction, _ := strings.Cut(order, ",")
	value := func(r *record) string { return r.uuid }
	if field != "uuid" {
		values := make(map[*record]string, len(rows))
		for _, r := range rows {
			values[r] = r.row().Text(field)
		}
		value = func(r *record) string { return values[r] }
	}
	sign := 1
	if strings.EqualFold(direction, "desc") {
		sign = -1
	}
	slices.SortStableFunc(rows, func(a, b *record) int { return sign * strings.Compare(value(a), value(b)) })
}
