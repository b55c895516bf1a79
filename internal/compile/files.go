package compile

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage/dataform"
)

// SchemasFolder and SettingsFile are where a project keeps what is dflineage's.
const (
	SchemasFolder = "schemas"
	SettingsFile  = ".dflineage.yaml"
)

// files holds texts by their paths, with slashes.
type files map[string]string

var (
	codeTypes = []string{".sqlx", ".js", ".cjs"}
	dataTypes = []string{".sql", ".json", ".yaml", ".yml", ".ipynb", ".md", ".npmrc", ".tgz"}
)

// readSources returns the files of a project that compiling it may read. It leaves
// out dflineage's own, so that saving a result or a schema there costs no compilation.
func readSources(dir string) (files, error) {
	r := reader{files: files{}, skip: modulesFolder}
	if err := r.readFolder(dir, ""); err != nil {
		return nil, err
	}
	readsSchemas := r.files.mention(SchemasFolder+"/", SchemasFolder+`"`, SchemasFolder+"'")
	maps.DeleteFunc(r.files, func(name, text string) bool {
		isResult := path.Ext(name) == ".json" && (text == "" || isOutput(text))
		return isResult || name == SettingsFile || strings.HasPrefix(name, SchemasFolder+"/") && !readsSchemas
	})
	return r.files, nil
}

func isOutput(json string) bool {
	return strings.Contains(json[:min(len(json), 32)], `"formatVersion"`)
}

// mention reports whether any code holds one of the texts.
func (f files) mention(texts ...string) bool {
	for name, code := range f {
		if isCode(name) && slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(code, text) }) {
			return true
		}
	}
	return false
}

func isCode(name string) bool { return slices.Contains(codeTypes, path.Ext(name)) }

func (f files) writeTo(dir string) error {
	for name, text := range f {
		file := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// reader gathers the files of the types that Dataform can read. It follows links, and passes over hidden folders.
type reader struct {
	files files
	// skip is the name of folders to pass over.
	skip    string
	size    int64
	parents []fs.FileInfo
}

func (r *reader) readFolder(dir, name string) error {
	info, err := os.Stat(dir)
	if err != nil || slices.ContainsFunc(r.parents, func(p fs.FileInfo) bool { return os.SameFile(p, info) }) {
		return err
	}
	r.parents = append(r.parents, info)
	defer func() { r.parents = r.parents[:len(r.parents)-1] }()

	entries, err := os.ReadDir(dir)
	if err != nil {
		return fmt.Errorf("listing its files: %w", err)
	}
	for _, entry := range entries {
		if err := r.read(filepath.Join(dir, entry.Name()), path.Join(name, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) read(file, name string) error {
	info, err := os.Stat(file)
	switch base := path.Base(name); {
	case err != nil:
		return nil //nolint:nilerr // a link to nothing, such as an editor's lock
	case info.IsDir() && base != r.skip && !strings.HasPrefix(base, "."):
		return r.readFolder(file, name)
	case !info.Mode().IsRegular() || !isCode(name) && !slices.Contains(dataTypes, path.Ext(name)):
		return nil
	}
	if r.size += info.Size(); r.size > dataform.MaxGraphMiB<<20 {
		return fmt.Errorf("with %s, its files are larger than the limit of %d MiB", name, dataform.MaxGraphMiB)
	}
	text, err := os.ReadFile(file)
	if err != nil {
		return fmt.Errorf("reading its files: %w", err)
	}
	r.files[name] = string(text)
	return nil
}
