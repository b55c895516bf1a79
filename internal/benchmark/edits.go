//go:build unix

package main

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// The files that writeEdits makes.
const (
	oneEdited = "one.json"
	allEdited = "all.json"
)

// writeEdits saves a graph with a filter added to its middle model, and with one added to every query.
func writeEdits(graphFile, dir string) error {
	text, err := os.ReadFile(graphFile)
	if err != nil {
		return err
	}
	var graph map[string]any
	if err := json.Unmarshal(text, &graph); err != nil {
		return err
	}
	save := func(name string, edited []any) error {
		for _, action := range edited {
			addFilter(action.(map[string]any))
		}
		text, err := json.Marshal(graph)
		return errors.Join(err, os.WriteFile(filepath.Join(dir, name), text, 0o600))
	}
	tables, _ := graph["tables"].([]any)
	assertions, _ := graph["assertions"].([]any)
	if len(tables) == 0 {
		return errors.New("the project has no model")
	}
	return errors.Join(save(oneEdited, tables[len(tables)/2:][:1]), save(allEdited, append(assertions, tables...)))
}

func addFilter(action map[string]any) {
	for _, member := range []string{"query", "incrementalQuery"} {
		if query, ok := action[member].(string); ok {
			action[member] = "SELECT * FROM (" + strings.TrimRight(query, "; \n") + "\n) WHERE RAND() < 0.5"
		}
	}
}
