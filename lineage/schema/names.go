package schema

import (
	"cmp"
	"strings"
)

// IsWildcard reports whether a table's name is a pattern such as p.d.events_*.
func IsWildcard(name string) bool { return strings.HasSuffix(name, "*") }

// Shard is a table that a wildcard may match.
type Shard struct {
	Name string
	// Type is as in [Table].
	Type string
	// Created is in milliseconds since 1970, or 0 if it is not known.
	Created int64
}

// Matches reports whether a wildcard reads the table. BigQuery reads no view or external table through one.
func (s Shard) Matches(pattern string) bool {
	prefix, isWildcard := strings.CutSuffix(pattern, "*")
	return isWildcard && strings.HasPrefix(s.Name, prefix) && !IsWildcard(s.Name) &&
		!strings.HasSuffix(s.Type, "VIEW") && s.Type != "EXTERNAL"
}

// IsDated reports whether what the wildcard's star stands for starts with a digit.
func (s Shard) IsDated(pattern string) bool {
	at := len(pattern) - 1
	return at < len(s.Name) && '0' <= s.Name[at] && s.Name[at] <= '9'
}

// NewestShard returns the table whose columns a wildcard has: the match that was created last.
// Where times do not tell, names do, and events_20270102 is a likelier shard than events_summary.
func NewestShard(pattern string, tables []Shard) (newest Shard, found bool) {
	rank := func(s Shard) string {
		if s.IsDated(pattern) {
			return "1" + s.Name
		}
		return "0" + s.Name
	}
	for _, s := range tables {
		if s.Matches(pattern) &&
			(!found || cmp.Or(cmp.Compare(s.Created, newest.Created), cmp.Compare(rank(s), rank(newest))) > 0) {
			newest, found = s, true
		}
	}
	return newest, found
}

// TableSuffix is the pseudo-column that only a wildcard has.
const TableSuffix = "_TABLE_SUFFIX"

// PseudoColumns are those that BigQuery offers without listing them. A star omits them.
var PseudoColumns = []Field{
	{Name: TableSuffix, Type: "STRING"},
	{Name: "_PARTITIONTIME", Type: "TIMESTAMP"},
	{Name: "_PARTITIONDATE", Type: "DATE"},
	{Name: "_FILE_NAME", Type: "STRING"},
}

// PseudoColumn returns the pseudo-column with a name, in any case, or nil.
func PseudoColumn(name string) *Field {
	if strings.HasPrefix(name, "_") {
		for i := range PseudoColumns {
			if strings.EqualFold(PseudoColumns[i].Name, name) {
				return &PseudoColumns[i]
			}
		}
	}
	return nil
}

// IsPseudoColumn reports whether the name, in any case, is one of [PseudoColumns].
func IsPseudoColumn(name string) bool { return PseudoColumn(name) != nil }
