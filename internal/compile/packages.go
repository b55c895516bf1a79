package compile

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const (
	modulesFolder = "node_modules"
	manifestFile  = "package.json"
	corePackage   = "@dataform/core"
)

// manifest is a package.json.
type manifest struct {
	Version      string            `json:"version"`
	Dependencies map[string]string `json:"dependencies"`
}

func parseManifest(text string) (m manifest) {
	_ = json.Unmarshal([]byte(strings.TrimPrefix(text, "\ufeff")), &m) // npm reports what is wrong
	return m
}

// readText returns nothing for a file that cannot be read.
func readText(elem ...string) string {
	text, _ := os.ReadFile(filepath.Join(elem...))
	return string(text)
}

func (p *project) hasSamePackagesAs(dir string) bool {
	const lockFile = "package-lock.json"
	// git may have changed the line ends of one copy.
	isSame := func(name string) bool {
		return slices.Equal(strings.Fields(p.sources[name]), strings.Fields(readText(dir, name)))
	}
	return isSame(manifestFile) && (p.sources[lockFile] == "" || isSame(lockFile))
}

// coreVersion returns the version of Dataform core that the project compiles with, or its range.
func (p *project) coreVersion() string {
	if p.modules != "" {
		return parseManifest(readText(p.modules, corePackage, manifestFile)).Version
	}
	return cmp.Or(p.pinnedCore(), parseManifest(p.sources[manifestFile]).Dependencies[corePackage])
}

var requiredPackage = regexp.MustCompile(`require\(\s*["'\x60]((?:@[\w.-]+/)?\w[\w.-]*)`)

// packagesNamed returns the packages that a manifest depends on or that code requires.
func packagesNamed(f files, manifestPath string) []string {
	names := slices.Collect(maps.Keys(parseManifest(f[manifestPath]).Dependencies))
	for name, text := range f {
		if isCode(name) {
			for _, match := range requiredPackage.FindAllStringSubmatch(text, -1) {
				names = append(names, match[1])
			}
		}
	}
	return names
}

// readPackages returns the files of the installed packages that the project can reach, which leaves
// out its linters and test runners. Without wholeCore, the manifest of Dataform core stands for all of it.
func (p *project) readPackages(wholeCore bool) (files, error) {
	all, seen := files{}, map[string]bool{}
	for queue := append(packagesNamed(p.sources, manifestFile), corePackage); len(queue) > 0; queue = queue[1:] {
		name := queue[0]
		dir, folder := filepath.Join(p.modules, name), path.Join(modulesFolder, name)
		if seen[name] || !filepath.IsLocal(name) || !exists(dir) {
			continue
		}
		seen[name] = true
		if !wholeCore && strings.HasPrefix(name, "@dataform/") {
			all[path.Join(folder, manifestFile)] = readText(dir, manifestFile)
			continue
		}
		r := reader{files: files{}}
		if err := r.readFolder(dir, folder); err != nil {
			return nil, err
		}
		maps.Copy(all, r.files)
		queue = append(queue, packagesNamed(r.files, path.Join(folder, manifestFile))...)
	}
	return all, nil
}
