package local

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/dflineage/dflineage/internal/errclass"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/jsonfile"
)

// Graphs is a [handlers.Source] whose live releases are the files
// PROJECT/LOCATION/REPOSITORY/RELEASE.json of a folder. It reads them afresh each time.
type Graphs struct {
	files
	Dir fs.FS
}

// Repositories implements [handlers.Source].
func (g Graphs) Repositories(_ context.Context, project, location string) ([]dataform.Repository, error) {
	// Go down three levels, into the folder that is named or else into all.
	folders := []string{"."}
	for _, wanted := range []string{project, location, ""} {
		var below []string
		for _, folder := range folders {
			names, err := g.list(folder, fs.FileInfo.IsDir)
			if err != nil {
				return nil, err
			}
			for _, name := range names {
				if wanted == "" || name == wanted {
					below = append(below, path.Join(folder, name))
				}
			}
		}
		folders = below
		if wanted != "" && len(folders) == 0 {
			return nil, fmt.Errorf("folder %s of the graphs: %w", path.Join(project, location), errclass.ErrNotFound)
		}
	}
	var repos []dataform.Repository
	for _, folder := range folders {
		if env, err := dataform.ParseEnvironment(folder + "/any"); err == nil {
			repos = append(repos, env.Repository)
		}
	}
	return repos, nil
}

// ReleaseConfigs implements [handlers.Source].
func (g Graphs) ReleaseConfigs(_ context.Context, repo dataform.Repository) ([]string, error) {
	names, err := g.list(repo.String(), func(info fs.FileInfo) bool { return !info.IsDir() })
	var releases []string
	for _, name := range names {
		// A file such as "prod (copy).json" is no release.
		if release, ok := strings.CutSuffix(name, ".json"); ok {
			if _, err := dataform.ParseEnvironment(repo.String() + "/" + release); err == nil {
				releases = append(releases, release)
			}
		}
	}
	return releases, err
}

// Live implements [handlers.Source].
func (g Graphs) Live(_ context.Context, env dataform.Environment) (string, error) {
	text, err := g.read(env)
	if err != nil {
		return "", err
	}
	return CompilationID(text), nil
}

// Graph implements [handlers.Source].
func (g Graphs) Graph(
	_ context.Context, env dataform.Environment, compilation string,
) (dataform.Compilation, *dataform.Graph, error) {
	text, err := g.read(env)
	if err != nil {
		return dataform.Compilation{}, nil, err
	}
	if CompilationID(text) != compilation {
		return dataform.Compilation{}, nil, fmt.Errorf("%s.json changed while it was being read", env)
	}
	graph, err := dataform.ParseGraph(text)
	return dataform.Compilation{ID: compilation}, graph, invalid(env, err)
}

func (g Graphs) read(env dataform.Environment) ([]byte, error) {
	file, err := g.Dir.Open(env.String() + ".json")
	if err != nil {
		return nil, g.classify(env.String()+".json", err)
	}
	defer file.Close()
	text, err := jsonfile.ReadText(file, dataform.MaxGraphMiB)
	return text, invalid(env, err)
}

// size returns the bytes of an environment's file, or 0 if it cannot tell.
func (g Graphs) size(env dataform.Environment) int64 {
	info, err := fs.Stat(g.Dir, env.String()+".json")
	if err != nil {
		return 0
	}
	return info.Size()
}

func invalid(env dataform.Environment, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %s.json: %w", errclass.ErrInvalid, env, err)
}

// list returns the names in a folder that are not hidden. It follows symbolic links, and
// leaves out those that lead nowhere: reading such an environment fails, and deletes nothing.
func (g Graphs) list(folder string, keep func(fs.FileInfo) bool) ([]string, error) {
	entries, err := fs.ReadDir(g.Dir, folder)
	if err != nil {
		return nil, g.classify(folder, err)
	}
	var names []string
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		if info, err := fs.Stat(g.Dir, path.Join(folder, entry.Name())); err == nil && keep(info) {
			names = append(names, entry.Name())
		}
	}
	return names, nil
}

// classify gives its class to the error of opening a name. Only what is truly absent is not found.
func (g Graphs) classify(name string, err error) error {
	// Without the folder itself, a missing file is no sign that an environment was deleted.
	if _, err := fs.Stat(g.Dir, "."); err != nil {
		return fmt.Errorf("reading the folder of graphs: %w", err)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		for ; name != "."; name = path.Dir(name) {
			_, targetErr := fs.Stat(g.Dir, name)
			if _, err := fs.Lstat(g.Dir, name); err == nil && targetErr != nil {
				return fmt.Errorf("%s is a link to nothing (%w)", name, errclass.ErrSetup)
			}
		}
		return fmt.Errorf("%w: %w", errclass.ErrNotFound, err)
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("%w: %w", errclass.ErrDenied, err)
	}
	return err
}
