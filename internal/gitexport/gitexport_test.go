package gitexport_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dflineage/dflineage/internal/gitexport"
)

type repository struct {
	*testing.T
	dir string
}

var environ = []string{
	"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_ALLOW_PROTOCOL=file", "PATH=" + os.Getenv("PATH"),
	"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com",
	"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
}

func newRepository(t *testing.T) repository {
	r := repository{t, t.TempDir()}
	r.git("init", "-b", "main")
	return r
}

func (r repository) git(args ...string) string {
	r.Helper()
	cmd := exec.CommandContext(r.Context(), "git", args...)
	cmd.Dir, cmd.Env = r.dir, environ
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (r repository) write(name, text string) {
	r.Helper()
	path := filepath.Join(r.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		r.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		r.Fatal(err)
	}
}

func (r repository) commit(name, text string) string {
	r.write(name, text)
	r.git("add", "-A")
	r.git("commit", "-m", name)
	return r.git("rev-parse", "HEAD")
}

func TestExportGivesTheFolderWhereTheBranchLeftItsBase(t *testing.T) {
	library, r := newRepository(t), newRepository(t)
	library.commit("lib.js", "old library")
	r.git("submodule", "add", library.dir, "my project/lib")
	r.write(".gitattributes", "*.sqlx export-ignore")
	fork := r.commit("my project/a.sqlx", "old")
	r.commit("my project/a.sqlx", "later on main")
	r.git("checkout", "-b", "edit", fork)
	r.write("my project/a.sqlx", "staged")
	r.git("add", "-A")
	r.write("my project/lib/lib.js", "new library")
	status := r.git("status", "--porcelain")

	folder, to := gitexport.Folder{Dir: filepath.Join(r.dir, "my project"), Environ: environ}, t.TempDir()
	commit, err := folder.Base(t.Context(), "main")
	if err != nil || commit != fork {
		t.Fatalf("the base is %s, %v; want %s", commit, err, fork)
	}
	if err := folder.Export(t.Context(), commit, to); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"a.sqlx": "old", "lib/lib.js": "old library"} {
		if got, err := os.ReadFile(filepath.Join(to, name)); string(got) != want {
			t.Errorf("%s holds %q, %v", name, got, err)
		}
	}
	if now := r.git("status", "--porcelain"); now != status {
		t.Errorf("the checkout was %q, and is %q", status, now)
	}
}

func TestWhatGitLacksIsNamed(t *testing.T) {
	r := newRepository(t)
	commit := r.commit("README", "")
	r.git("update-ref", "refs/remotes/origin/trunk", commit)
	r.write("new/a.sqlx", "")
	folder := gitexport.Folder{Dir: filepath.Join(r.dir, "new"), Environ: environ}
	if got, err := folder.Base(t.Context(), "trunk"); got != commit {
		t.Errorf("a remote's branch gives %s, %v", got, err)
	}
	_, unknown := folder.Base(t.Context(), "--all")
	_, outside := gitexport.Folder{Dir: t.TempDir(), Environ: environ}.Base(t.Context(), "main")
	for want, err := range map[string]error{
		`no branch, tag or commit "--all"`: unknown,
		"not a git repository":             outside,
		"has no such folder":               folder.Export(t.Context(), commit, t.TempDir()),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
