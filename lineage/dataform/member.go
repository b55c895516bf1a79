package dataform

import (
	"path"
	"strings"
)

// Member is one of the repositories in a joined graph. It is zero in the graph of one repository.
type Member struct {
	// Name starts the path of each of its files. One member's may be empty.
	Name string
	// These take the place of the graph's.
	DefaultProject, DefaultLocation string
}

// Path returns the name that one of the repository's files has in the joined graph.
func (m Member) Path(file string) string {
	if m.Name == "" || file == "" {
		return file
	}
	return path.Join(m.Name, file)
}

// File undoes [Member.Path].
func (m Member) File(joined string) string { return strings.TrimPrefix(joined, m.Name+"/") }

// Clash is a table that two repositories build in different ways.
type Clash struct {
	Table string
	// Owner keeps the table's name. Other's action and table are called [Clash.Alias].
	Owner, Other string
}

// Alias returns TABLE@REPOSITORY.
func (c Clash) Alias() string { return c.Table + "@" + c.Other }
