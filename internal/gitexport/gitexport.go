// Package gitexport writes a folder of a git repository, as it was at a commit, to another place.
// It uses an index of its own, so the checkout, its index and its list of worktrees stay as they are.
package gitexport

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Folder is a folder within a checkout.
type Folder struct {
	Dir string
	// Environ is the environment that git runs in.
	Environ []string
}

// Base returns the commit that the checkout's changes start from: the last that it shares with ref, as
// in a pull request. Where history is too shallow to show one, that is ref itself.
func (f Folder) Base(ctx context.Context, ref string) (commit string, err error) {
	if _, err := f.git(ctx, "rev-parse", "--git-dir"); err != nil {
		return "", err
	}
	// A checkout in CI often has a branch only under its remote's name.
	for _, name := range []string{ref, "origin/" + ref} {
		commit, err := f.git(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}")
		if err != nil {
			continue
		}
		if shared, err := f.git(ctx, "merge-base", "HEAD", commit); err == nil {
			return shared, nil
		}
		return commit, nil
	}
	return "", fmt.Errorf("git knows no branch, tag or commit %q here: fetch it first", ref)
}

// Export writes the folder's files at a commit into the existing folder to, with those of its submodules.
func (f Folder) Export(ctx context.Context, commit, to string) error {
	tree, err := f.git(ctx, "rev-parse", "--verify", "--quiet", commit+":./")
	if err != nil {
		return fmt.Errorf("commit %.12s has no such folder", commit)
	}
	top, err := f.git(ctx, "rev-parse", "--show-toplevel")
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "dflineage-index-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // it is in the system's temporary folder

	own := Folder{top, append([]string{"GIT_INDEX_FILE=" + filepath.Join(scratch, "index")}, f.withoutIndex()...)}
	if _, err := own.git(ctx, "read-tree", "--no-sparse-checkout", tree); err != nil {
		return err
	}
	if _, err := own.git(ctx, "checkout-index", "--all", "--prefix="+to+string(filepath.Separator)); err != nil {
		return err
	}
	entries, err := own.git(ctx, "ls-files", "--stage", "-z")
	if err != nil {
		return err
	}
	return f.exportSubmodules(ctx, entries, to)
}

// exportSubmodules takes the entries of an index, each of which is MODE OBJECT STAGE, a tab and a path.
func (f Folder) exportSubmodules(ctx context.Context, entries, to string) error {
	for entry := range strings.SplitSeq(entries, "\x00") {
		head, path, _ := strings.Cut(entry, "\t")
		rest, isSubmodule := strings.CutPrefix(head, "160000 ")
		if !isSubmodule {
			continue
		}
		submodule := Folder{filepath.Join(f.Dir, path), f.withoutIndex()}
		if _, err := os.Stat(filepath.Join(submodule.Dir, ".git")); err != nil {
			continue // the checkout does without it too
		}
		commit, _, _ := strings.Cut(rest, " ")
		if err := submodule.Export(ctx, commit, filepath.Join(to, path)); err != nil {
			return fmt.Errorf("submodule %s: %w", path, err)
		}
	}
	return nil
}

// withoutIndex returns the environment less the index that a git hook is given.
func (f Folder) withoutIndex() (environ []string) {
	for _, entry := range f.Environ {
		if !strings.HasPrefix(entry, "GIT_INDEX_FILE=") {
			environ = append(environ, entry)
		}
	}
	return environ
}

func (f Folder) git(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Env = f.Dir, f.Environ
	out, err := cmd.Output()
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		return "", fmt.Errorf("git %s: %s", args[0], bytes.TrimSpace(failure.Stderr))
	}
	return strings.TrimSuffix(string(out), "\n"), err
}
