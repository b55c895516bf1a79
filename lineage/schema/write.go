package schema

import (
	"encoding/json"
	"fmt"
	"path"
	"strings"
)

// A name may hold characters that Windows allows in no file name.
var (
	escapeName   = strings.NewReplacer("*", "%2A", ":", "%3A", "/", "%2F", `\`, "%5C")
	unescapeName = strings.NewReplacer("%2A", "*", "%3A", ":")
)

// Files returns the contents of a folder that [ReadDir] reads as this catalog, by path.
// It leaves out what is missing or unreadable.
func (c *Catalog) Files() (map[string][]byte, error) {
	files := map[string][]byte{}
	for name, table := range c.Tables {
		if table == nil || table.Unreadable {
			continue
		}
		resource := tableResource{Type: table.Type, Location: table.Location, Description: table.Description}
		resource.Name, resource.Schema.Fields = table.Name, append([]Field{}, table.Fields...)
		text, err := json.MarshalIndent(resource, "", "  ")
		if err != nil {
			return nil, fmt.Errorf("encoding the schema of %s: %w", name, err)
		}
		files[escapeName.Replace(name)+".json"] = append(text, '\n')
	}
	for name, routine := range c.Routines {
		if routine != nil && routine.DDL != "" {
			files[path.Join(routinesFolder, escapeName.Replace(name)+".sql")] = []byte(routine.DDL + "\n")
		}
	}
	return files, nil
}
