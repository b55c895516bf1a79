package compile

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// standIns are programs that answer as the real ones do, and log each call.
var standIns = map[string]string{
	"dataform": `
case $1 in --version) echo 3.0.69; exit; esac
if grep -qs '"version": "2' node_modules/@dataform/core/package.json && [ -z "$FROM_NPX" ]; then
  message='@dataform/core 0.0.0 is not compatible with @dataform/cli 3.0.69.'
  printf '\033[91mDataform encountered an error: %s\033[0m\n' "$message" >&2
  printf '\033[91mError: %s\n    at compile (bundle.js:1:1)\033[0m\n' "$message" >&2
  exit 1
fi
[ ! -f package.json ] || [ -f node_modules/@dataform/core/bundle.js ] || { echo no core >&2; exit 1; }
[ -z "$EDIT" ] || echo edited >definitions/a.sqlx
file=definitions/a.sqlx
printf '{"tables": [{"target": {"name": "a"}, "fileName": "%s", "query": "%s"}]}' $file "$(cat $file)"
exit ${STATUS:-0}`,
	"npx": `shift 4; FROM_NPX=1; LOG=/dev/null; export FROM_NPX LOG; exec "$(dirname "$0")/hidden/dataform" "$@"`,
	"npm": `mkdir -p node_modules/@dataform/core && : >node_modules/@dataform/core/bundle.js`,
}

// install puts the named stand-ins on a PATH that has no Node.js. It returns what reads and empties their log.
func install(t *testing.T, programs ...string) (calls func() []string) {
	t.Helper()
	bin := t.TempDir()
	script := func(name string) string {
		return "#!/bin/sh\nPATH=/usr/bin:/bin\necho " + name + ` "$*" >>"$LOG"` + "\n" + standIns[name] + "\n"
	}
	scripts := files{"hidden/dataform": script("dataform")}
	for _, name := range programs {
		scripts[name] = script(name)
	}
	write(t, bin, scripts)
	for name := range scripts {
		if err := os.Chmod(filepath.Join(bin, name), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	log := filepath.Join(bin, "log")
	t.Setenv("PATH", bin)
	t.Setenv("LOG", log)
	return func() []string {
		defer os.Remove(log) //nolint:errcheck // there is none if nothing ran
		return strings.FieldsFunc(readText(log), func(r rune) bool { return r == '\n' })
	}
}

func write(t *testing.T, dir string, sets ...files) string {
	t.Helper()
	for _, set := range sets {
		if err := set.writeTo(dir); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

var (
	pinned       = files{"workflow_settings.yaml": "dataformCoreVersion: 3.0.62", "definitions/a.sqlx": "SELECT 1"}
	withManifest = files{
		"dataform.json": "{}", "definitions/a.sqlx": "SELECT 1",
		"package.json": `{"dependencies": {"@dataform/core": "^3.0.1", "helpers": "1"}}`,
	}
	installed = files{
		"node_modules/@dataform/core/package.json": `{"version": "3.0.1"}`,
		"node_modules/@dataform/core/bundle.js":    "",
		"node_modules/helpers/index.js":            `require("deep/part")`,
		"node_modules/deep/part.js":                "1",
		"node_modules/eslint/index.js":             "1",
	}
)

const compileCall = "dataform compile --json --timeout=5m"

func query(t *testing.T, c *Compiler, dir string, others ...string) string {
	t.Helper()
	compilation, err := c.Compile(t.Context(), dir, others...)
	if err != nil {
		t.Fatal(err)
	}
	a := compilation.Graph.Actions[0]
	if a.SourceFile.Text() == "" {
		t.Error("the action has no source")
	}
	return a.Script.Query
}

func wantCalls(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.EqualFunc(got, want, strings.HasPrefix) {
		t.Errorf("got calls %q, want %q", got, want)
	}
}

func TestWhatIsCompiledAgain(t *testing.T) {
	calls := install(t, "dataform")
	c := &Compiler{CacheDir: t.TempDir()}
	query(t, c, write(t, t.TempDir(), withManifest, installed))
	wantCalls(t, calls(), compileCall)

	for file, isSource := range map[string]bool{
		"definitions/a.sqlx":                       true,
		"definitions/new/b.sql":                    true,
		"includes/a.js":                            true,
		"config/tables.json":                       true,
		"node_modules/deep/part.js":                true,
		"node_modules/@dataform/core/package.json": true,

		"node_modules/eslint/index.js": false,
		".git/x.json":                  false,
		"lineage.html":                 false,
		"schemas/p.d.t.json":           false,
		".dflineage.yaml":              false,
	} {
		query(t, c, write(t, t.TempDir(), withManifest, installed, files{file: "2"}))
		if compiled := len(calls()) > 0; compiled != isSource {
			t.Errorf("a change in %s: compiled is %t", file, compiled)
		}
	}

	dir := write(t, t.TempDir(), withManifest, installed, files{"a.json": "", "b.json": `{"formatVersion": 1}`})
	query(t, c, dir)
	wantCalls(t, calls())
	query(t, &Compiler{CacheDir: c.CacheDir, Recompile: true}, dir)
	query(t, &Compiler{CacheDir: c.CacheDir, Flags: []string{"--vars=a=b c"}}, dir)
	wantCalls(t, calls(), compileCall, compileCall+" --vars=a=b c")

	reader := files{"includes/a.js": "require(`../schemas/${table}.json`)"}
	query(t, c, write(t, dir, reader))
	query(t, c, write(t, dir, files{"schemas/p.d.t.json": "[]"}))
	wantCalls(t, calls(), compileCall, compileCall)
}

func TestADamagedCacheCostsOnlyACompilation(t *testing.T) {
	calls := install(t, "dataform")
	c, dir := &Compiler{CacheDir: t.TempDir()}, write(t, t.TempDir(), pinned)
	query(t, c, dir)
	entry := tree(t, c.CacheDir)[0]
	write(t, c.CacheDir, files{entry: `{"tables": [`})
	query(t, c, dir)
	query(t, c, dir)
	query(t, &Compiler{CacheDir: filepath.Join(c.CacheDir, entry, "not a folder")}, dir)
	wantCalls(t, calls(), compileCall, compileCall, compileCall)
}

func TestAnEditDuringACompilationIsNotCached(t *testing.T) {
	install(t, "dataform")
	c := &Compiler{CacheDir: t.TempDir()}
	t.Setenv("EDIT", "1")
	query(t, c, write(t, t.TempDir(), withManifest, installed))
	t.Setenv("EDIT", "")
	if got := query(t, c, write(t, t.TempDir(), withManifest, installed)); got != "SELECT 1" {
		t.Errorf("got %q", got)
	}
}

func tree(t *testing.T, dir string) (names []string) {
	t.Helper()
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return names
}

func TestPackagesAreInstalledOrBorrowedOutsideTheProject(t *testing.T) {
	calls := install(t, "dataform", "npm")
	export, checkout := write(t, t.TempDir(), withManifest), write(t, t.TempDir(), withManifest, installed)
	scratch := t.TempDir()
	t.Setenv("TMPDIR", scratch)
	c := &Compiler{CacheDir: t.TempDir()}

	query(t, c, export)
	wantCalls(t, calls(), "npm install --ignore-scripts", compileCall)
	query(t, c, export, checkout)
	query(t, c, checkout)
	wantCalls(t, calls(), compileCall)
	query(t, &Compiler{}, export, write(t, checkout, files{"package.json": "{}"}))
	wantCalls(t, calls(), "npm install", compileCall)

	left := append(tree(t, export), tree(t, scratch)...)
	if diff := cmp.Diff(slices.Sorted(maps.Keys(withManifest)), left); diff != "" {
		t.Errorf("files were left: %s", diff)
	}
}

func TestWhichCLICompiles(t *testing.T) {
	const npx = "npx --yes --prefer-offline --ignore-scripts @dataform/cli@"
	core2 := write(t, t.TempDir(), withManifest, installed,
		files{"node_modules/@dataform/core/package.json": `{"version": "2.6.0"}`})

	calls := install(t, "dataform", "npx")
	query(t, &Compiler{}, core2)
	wantCalls(t, calls(), compileCall, "dataform --version", npx+"2 --version", npx+"2 compile")

	calls = install(t, "npx")
	query(t, &Compiler{}, write(t, t.TempDir(), pinned))
	wantCalls(t, calls(), npx+"3.0 --version", npx+"3.0 compile")

	install(t, "dataform")
	_, err := new(Compiler).Compile(t.Context(), core2)
	const want = "`dataform compile` failed: @dataform/core 0.0.0 is not compatible with @dataform/cli 3.0.69."
	if err == nil || err.Error() != want {
		t.Errorf("got error %v, want Dataform's message alone", err)
	}

	install(t)
	if _, err := new(Compiler).Compile(t.Context(), core2); !errors.Is(err, errNoNode) {
		t.Errorf("got error %v", err)
	}
}

func TestAGraphWithErrorsIsStillAGraph(t *testing.T) {
	install(t, "dataform")
	t.Setenv("STATUS", "1")
	query(t, &Compiler{}, write(t, t.TempDir(), pinned))
}

func TestLinksAreFollowedButNotInCircles(t *testing.T) {
	dir, shared := write(t, t.TempDir(), pinned), write(t, t.TempDir(), files{"b.js": "1"})
	for link, target := range map[string]string{"includes": shared, "definitions/up": dir, ".#a.sqlx": "absent"} {
		if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
			t.Fatal(err)
		}
	}
	sources, err := readSources(dir)
	want := []string{"definitions/a.sqlx", "includes/b.js", "workflow_settings.yaml"}
	if diff := cmp.Diff(want, slices.Sorted(maps.Keys(sources))); err != nil || diff != "" {
		t.Error(err, diff)
	}
}
