package compile

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/dflineage/dflineage/lineage/dataform"
)

// ErrNotProject says that a folder has no settings of Dataform's.
var ErrNotProject = errors.New("it is not a Dataform project: it has no workflow_settings.yaml or dataform.json")

// IsProject reports whether dir is the top of a Dataform project.
func IsProject(dir string) bool {
	return exists(filepath.Join(dir, "workflow_settings.yaml")) || exists(filepath.Join(dir, "dataform.json"))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// project is a folder as it was read.
type project struct {
	dir     string
	sources files
	// modules is the node_modules folder that it compiles with, its own or another's, if there is one.
	modules string
}

func readProject(dir string, others []string) (*project, error) {
	if !IsProject(dir) {
		return nil, ErrNotProject
	}
	sources, err := readSources(dir)
	if err != nil {
		return nil, err
	}
	p := &project{dir: dir, sources: sources}
	if !p.needsPackages() {
		return p, nil
	}
	for _, owner := range append([]string{dir}, others...) {
		modules := filepath.Join(owner, modulesFolder)
		if exists(filepath.Join(modules, corePackage)) && p.hasSamePackagesAs(owner) {
			p.modules = modules
			break
		}
	}
	return p, nil
}

// hasChanged reports whether a file was edited since the project was read, as during a compilation.
func (p *project) hasChanged() bool {
	now, err := readSources(p.dir)
	return err != nil || !maps.Equal(now, p.sources)
}

// needsPackages is false for a project that leaves it to Dataform to install its core.
func (p *project) needsPackages() bool { return p.pinnedCore() == "" && p.sources[manifestFile] != "" }

func (p *project) pinnedCore() string {
	var settings struct {
		Version string `yaml:"dataformCoreVersion"`
	}
	_ = yaml.Unmarshal([]byte(p.sources["workflow_settings.yaml"]), &settings) // Dataform reports what is wrong
	return settings.Version
}

// digest names all that the project's graph depends on.
func (p *project) digest(flags []string) (string, error) {
	inputs := maps.Clone(p.sources)
	if p.modules != "" {
		packages, err := p.readPackages(false)
		if err != nil {
			return "", err
		}
		maps.Copy(inputs, packages)
	}
	hash := sha256.New()
	fmt.Fprintf(hash, "%q\n", flags)
	if inputs.mention("new Date()", "Date.now()") {
		fmt.Fprintln(hash, time.Now().Format(time.DateOnly), time.Now().UTC().Format(time.DateOnly))
	}
	for _, name := range slices.Sorted(maps.Keys(inputs)) {
		fmt.Fprintf(hash, "%q %d %s", name, len(inputs[name]), inputs[name])
	}
	return fmt.Sprintf("%x", hash.Sum(nil)), nil
}

func (p *project) copyTo(dir string) error {
	if p.modules != "" {
		packages, err := p.readPackages(true)
		if err != nil {
			return err
		}
		if err := packages.writeTo(dir); err != nil {
			return err
		}
	}
	return p.sources.writeTo(dir)
}

func (p *project) parse(text []byte) (*Compilation, error) {
	graph, err := dataform.ParseGraph(text)
	if err != nil {
		return nil, err
	}
	graph.AddSources(p.sources)
	return &Compilation{graph, text}, nil
}

// withoutPath makes the paths in one of Dataform's messages relative to the folder that it compiled.
func withoutPath(message, dir string) string {
	if abs, err := filepath.Abs(dir); err == nil {
		return strings.ReplaceAll(message, abs+string(filepath.Separator), "")
	}
	return message
}
