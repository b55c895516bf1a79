package schema

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/dflineage/dflineage/lineage/jsonfile"
)

// MaxFileMiB is the largest schema file that is read: 10,000 columns with long descriptions fit.
const MaxFileMiB = 64

var errNotSchema = errors.New("it is not the output of `bq show --schema`")

// ReadDir reads a folder of project.dataset.table.json files. Each holds what
// `bq show --schema` or `bq show --format=json` prints. Subfolders, hidden files
// and files of other types are passed over.
func ReadDir(dir fs.FS) (*Catalog, error) {
	entries, err := fs.ReadDir(dir, ".")
	if err != nil {
		return nil, err
	}
	catalog := &Catalog{Tables: make(map[string]*Table, len(entries))}
	for _, entry := range entries {
		file := entry.Name()
		if entry.IsDir() || strings.HasPrefix(file, ".") || !strings.EqualFold(path.Ext(file), ".json") {
			continue
		}
		name, err := tableName(file)
		if err == nil {
			catalog.Tables[name], err = readTable(dir, file)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
	}
	return catalog, nil
}

func tableName(file string) (string, error) {
	name := strings.TrimSuffix(file, path.Ext(file))
	// bq itself spells a table project:dataset.table.
	if i := strings.LastIndexByte(name, ':'); i >= 0 && strings.Count(name[i:], ".") == 1 {
		name = name[:i] + "." + name[i+1:]
	}
	if project, dataset, table := SplitName(name); project == "" || dataset == "" || table == "" {
		return "", errors.New("a schema file must be named project.dataset.table.json")
	}
	return name, nil
}

// tableResource is the part of BigQuery's Table resource that lineage needs.
type tableResource struct {
	Type        string `json:"type"`
	Location    string `json:"location"`
	Description string `json:"description"`
	Schema      struct {
		Fields []Field `json:"fields"`
	} `json:"schema"`
	// Fields is set where a file holds only the resource's schema.
	Fields []Field `json:"fields"`
}

func readTable(dir fs.FS, fileName string) (*Table, error) {
	file, err := dir.Open(fileName)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := jsonfile.ReadText(file, MaxFileMiB)
	if err != nil {
		return nil, err
	}

	var resource tableResource
	var into any = &resource
	if bytes.HasPrefix(bytes.TrimSpace(text), []byte("[")) {
		into = &resource.Fields
	}
	err = jsonfile.Decode(text, into)
	if _, wrongShape := errors.AsType[*jsonfile.ShapeError](err); wrongShape {
		return nil, fmt.Errorf("%w: %w", errNotSchema, err)
	} else if err != nil {
		return nil, err
	}
	fields := resource.Fields
	if fields == nil {
		fields = resource.Schema.Fields
	}
	if fields == nil {
		return nil, fmt.Errorf("%w: it has no list of fields", errNotSchema)
	}
	for name, field := range Walk(fields) {
		if field.Name == "" {
			return nil, fmt.Errorf("%w: a field has no name", errNotSchema)
		}
		if field.PolicyTags != nil { // BigQuery leaves an empty list where a tag was removed
			field.PolicyTags = NewPolicyTags(field.PolicyTags.Names)
		}
		field.Type = StandardType(strings.TrimSpace(field.Type))
		switch field.Mode = strings.ToUpper(strings.TrimSpace(field.Mode)); field.Mode {
		case "", "NULLABLE", "REQUIRED", Repeated:
		default:
			return nil, fmt.Errorf("the mode of %s is %.20q, not NULLABLE, REQUIRED or REPEATED", name, field.Mode)
		}
	}
	return &Table{
		Type: resource.Type, Location: resource.Location, Description: resource.Description, Fields: fields,
	}, nil
}
