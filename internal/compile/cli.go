package compile

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"
)

// timeout replaces Dataform's own, which a large project on a busy machine exceeds.
const timeout = "5m"

var errNoNode = errors.New("compiling it needs Node.js, or Dataform's CLI as `dataform` on the PATH; " +
	"or give what `dataform compile --json` prints in place of the folder")

// runDataform compiles the project in dir, which is its own folder or a copy. The CLI on the
// PATH is tried first. Each major version refuses the core of another, and npx then stands in.
func (c *Compiler) runDataform(ctx context.Context, p *project, dir string) (*Compilation, error) {
	release := releaseFor(p.coreVersion())
	if isInstalled("dataform") {
		compilation, err := c.runCompile(ctx, p, dir, "dataform")
		if err == nil || ctx.Err() != nil || !isInstalled("npx") || isRelease(ctx, dir, release) {
			return compilation, err
		}
	}
	if !isInstalled("npx") {
		return nil, errNoNode
	}
	npx := []string{"npx", "--yes", "--prefer-offline", "--ignore-scripts", "@dataform/cli@" + release}
	if err := c.fetch(ctx, dir, release, npx); err != nil {
		return nil, err
	}
	return c.runCompile(ctx, p, dir, npx...)
}

func isInstalled(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

var majorMinor = regexp.MustCompile(`(?m)^[\^~>=v ]*(\d+)\.(\d+)`)

// releaseFor returns the range of the CLI's versions that compile a version of core. From 3 on,
// a CLI also refuses a core of an earlier minor version.
func releaseFor(version string) string {
	switch match := majorMinor.FindStringSubmatch(version); {
	case match == nil:
		return "3"
	case match[1] == "1" || match[1] == "2":
		return match[1]
	default:
		return match[1] + "." + match[2]
	}
}

// isRelease reports whether the CLI on the PATH may be of that release.
func isRelease(ctx context.Context, dir, release string) bool {
	version, _ := run(ctx, dir, "dataform", "--version")
	return !majorMinor.Match(version) || strings.HasPrefix(releaseFor(string(version))+".", release+".")
}

// fetch has npx install the CLI, which it cannot do for two callers at once.
func (c *Compiler) fetch(ctx context.Context, dir, release string, npx []string) error {
	c.fetchMu.Lock()
	defer c.fetchMu.Unlock()
	if c.fetched[release] {
		return nil
	}
	c.progress("getting Dataform's CLI " + release + " with npx")
	if _, err := run(ctx, dir, slices.Concat(npx, []string{"--version"})...); err != nil {
		return fmt.Errorf("npx could not get @dataform/cli@%s: %w", release, err)
	}
	if c.fetched == nil {
		c.fetched = map[string]bool{}
	}
	c.fetched[release] = true
	return nil
}

func (c *Compiler) runCompile(ctx context.Context, p *project, dir string, cli ...string) (*Compilation, error) {
	c.progress("compiling with Dataform")
	command := slices.Concat(cli, []string{"compile", "--json", "--timeout=" + timeout}, c.Flags)
	// The CLI also fails for a graph with errors, which it prints all the same.
	text, failure := run(ctx, dir, command...)
	compilation, err := p.parse(text)
	switch {
	case err == nil:
		return compilation, nil
	case failure != nil:
		return nil, fmt.Errorf("`dataform compile` failed: %w", failure)
	}
	return nil, fmt.Errorf("reading what `dataform compile` printed: %w", err)
}

func (c *Compiler) installPackages(ctx context.Context, dir string) error {
	if !isInstalled("npm") {
		return errors.New("its packages are not installed, and installing them needs npm on the PATH")
	}
	c.progress("installing the project's packages with npm")
	_, err := run(ctx, dir, "npm", "install",
		"--ignore-scripts", "--omit=dev", "--install-links", "--prefer-offline", "--no-audit", "--no-fund")
	if err != nil {
		return fmt.Errorf("npm could not install its packages; run `dataform install` in the project: %w", err)
	}
	return nil
}

// run returns a program's standard output. The error of one that fails is what it said.
func run(ctx context.Context, dir string, command ...string) ([]byte, error) {
	// Node.js can exit before it has written all its output to a pipe, but not to a file.
	stdout, err := os.CreateTemp("", "dflineage-output-")
	if err != nil {
		return nil, err
	}
	defer os.Remove(stdout.Name()) //nolint:errcheck // the system clears what is left
	defer stdout.Close()

	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = dir, stdout, &stderr, time.Second
	if err = cmd.Run(); err != nil {
		err = cmp.Or(context.Cause(ctx), complaint(withoutPath(stderr.String(), dir)), err)
	}
	text, readErr := os.ReadFile(stdout.Name())
	return text, cmp.Or(err, readErr)
}

var (
	colorCode = regexp.MustCompile(`\x1b\[[\d;]*m`)
	// The CLI gives a headline, and most often again with the cause and a stack trace.
	headline = regexp.MustCompile(`Dataform encountered an error: (.*)`)
	noise    = regexp.MustCompile(`(?m)^(\s+at |npm (warn|notice)|npm error A complete log).*\n?`)
)

// complaint returns the part of a program's standard error that is meant for its user, if any.
func complaint(stderr string) error {
	const maxLength = 2000
	message := noise.ReplaceAllString(colorCode.ReplaceAllString(stderr, ""), "")
	if match := headline.FindStringSubmatch(message); match != nil {
		message = message[strings.LastIndex(message, match[1]):]
	}
	if message = strings.TrimSpace(message); message == "" {
		return nil
	}
	return fmt.Errorf("%.*s", maxLength, message)
}
