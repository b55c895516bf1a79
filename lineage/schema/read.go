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

// routinesFolder is the subfolder that holds a project.dataset.routine.sql file for each routine.
const routinesFolder = "routines"

// ReadDir reads a folder of project.dataset.table.json files. Each holds what
// `bq show --schema` or `bq show --format=json` prints. The subfolder routines may hold CREATE
// statements. Other subfolders, hidden files and files of other types are passed over.
func ReadDir(dir fs.FS) (*Catalog, error) { return readDir(dir, false) }

// ReadSharedDir is [ReadDir] for a folder that may serve something else too.
// It also passes over files whose names are not those of tables.
func ReadSharedDir(dir fs.FS) (*Catalog, error) { return readDir(dir, true) }

func readDir(dir fs.FS, isShared bool) (*Catalog, error) {
	tables, err := readFiles(dir, ".", ".json", isShared, parseTable)
	if err != nil {
		return nil, err
	}
	catalog := &Catalog{Tables: tables}
	if info, err := fs.Stat(dir, routinesFolder); err == nil && info.IsDir() {
		catalog.Routines, err = readFiles(dir, routinesFolder, ".sql", true, func(text []byte) (*Routine, error) {
			return &Routine{DDL: string(text)}, nil
		})
		return catalog, err
	}
	return catalog, nil
}

// readFiles parses the files of one type in a folder, and keys them by the object that each is named for.
func readFiles[T any](
	dir fs.FS, folder, ext string, skipMisnamed bool, parse func([]byte) (T, error),
) (map[string]T, error) {
	entries, err := fs.ReadDir(dir, folder)
	if err != nil {
		return nil, err
	}
	objects := make(map[string]T, len(entries))
	for _, entry := range entries {
		file := entry.Name()
		name, err := objectName(file)
		if entry.IsDir() || file[0] == '.' || !strings.EqualFold(path.Ext(file), ext) || err != nil && skipMisnamed {
			continue
		}
		var text []byte
		if err == nil {
			text, err = readText(dir, path.Join(folder, file))
		}
		if err == nil {
			objects[name], err = parse(text)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path.Join(folder, file), err)
		}
	}
	return objects, nil
}

func readText(dir fs.FS, name string) ([]byte, error) {
	file, err := dir.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return jsonfile.ReadText(file, MaxFileMiB)
}

func objectName(file string) (string, error) {
	name := unescapeName.Replace(strings.TrimSuffix(file, path.Ext(file)))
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
	Type        string `json:"type,omitempty"`
	Location    string `json:"location,omitempty"`
	Description string `json:"description,omitempty"`
	Schema      struct {
		Fields []Field `json:"fields"`
	} `json:"schema"`
	// Fields is set where a file holds only the resource's schema.
	Fields []Field `json:"fields,omitempty"`
	// Name is [Table.Name], and no part of the resource.
	Name string `json:"storedName,omitempty"`
}

func parseTable(text []byte) (*Table, error) {
	var resource tableResource
	var into any = &resource
	if bytes.HasPrefix(bytes.TrimSpace(text), []byte("[")) {
		into = &resource.Fields
	}
	err := jsonfile.Decode(text, into)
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
		Name: resource.Name, Type: resource.Type, Location: resource.Location, Description: resource.Description,
		Fields: Clone(fields),
	}, nil
}
