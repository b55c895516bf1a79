//go:build unix

// Command benchmark times whole dflineage processes on one project, beside gzip as a
// yardstick for the machine and sqlglot as a peer.
//
//	go run ./internal/benchmark [-python PYTHON] DIR
//
// DIR holds graph.json and a schemas folder. PYTHON must have sqlglot.
package main

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"text/tabwriter"
	"time"

	"github.com/dflineage/dflineage/lineage"
)

//go:embed sqlglot_peer.py
var peerScript string

func main() {
	python := flag.String("python", "", "a Python that has sqlglot; without one, the peer is left out")
	rounds := flag.Int("rounds", 7, "runs of each command, of which the median is shown")
	edits := flag.String("edits", "", "only write edited copies of the graph into this folder")
	flag.Parse()
	if flag.NArg() != 1 || *rounds < 1 {
		log.Fatal("usage: benchmark [-python PYTHON] [-rounds N] DIR")
	}
	var err error
	if *edits != "" {
		err = writeEdits(filepath.Join(flag.Arg(0), "graph.json"), *edits)
	} else {
		err = run(context.Background(), flag.Arg(0), *python, *rounds)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, project, python string, rounds int) error {
	scratch, err := os.MkdirTemp("", "dflineage-benchmark")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // nothing depends on it

	binary, snapshot := filepath.Join(scratch, "dflineage"), filepath.Join(scratch, "lineage.json")
	graph, schemas := filepath.Join(project, "graph.json"), "--schemas="+filepath.Join(project, "schemas")
	if _, err := output(ctx, "go", "build", "-tags=disable_grpc_modules", "-o", binary,
		"github.com/dflineage/dflineage/cmd/dflineage"); err != nil {
		return err
	}
	analyze := []string{binary, "analyze", graph, schemas, "--format=json"}
	// Neither the snapshot nor a graph passes through this process, as a child's peak memory starts from its parent's.
	if _, err := output(ctx, "sh", append([]string{"-c", `"$@" >"$0"`, snapshot}, analyze...)...); err != nil {
		return err
	}
	if _, err := output(ctx, os.Args[0], "-edits", scratch, project); err != nil {
		return err
	}
	flow, err := firstComputedFlow(ctx, snapshot)
	if err != nil {
		return err
	}
	sync := []string{binary, "sync", graph, schemas, "--environment=p/us/r/prod", "--state=" + scratch + "/state"}
	diff := func(edited string) []string {
		return []string{binary, "diff", graph, filepath.Join(scratch, edited), schemas, "--format=json"}
	}

	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(out, "COMMAND\tCPU s\tWALL s\tPEAK MiB\tCPU ÷ gzip")
	var costs []cost
	for _, c := range []struct {
		name string
		args []string
	}{
		{"gzip -6", []string{"gzip", "-6", "-c", graph}},
		{"analyze --format json", analyze},
		{"lint", []string{binary, "lint", graph, schemas, "--format=json"}},
		{"trace --downstream", []string{binary, "trace", graph, flow.From.Table, schemas, "--downstream", "--format=json"}},
		{"explain", []string{binary, "explain", graph, flow.To.String(), schemas, "--format=json"}},
		{"diff, one model edited", diff(oneEdited)},
		{"diff, every model edited", diff(allEdited)},
		{"explore", []string{binary, "explore", graph, schemas, "--out=" + filepath.Join(scratch, "lineage.html")}},
		{"sync --force, no sink", append(slices.Clone(sync), "--force")},
		{"sync, unchanged", sync},
	} {
		cost, err := median(ctx, c.args, rounds)
		if err != nil {
			return err
		}
		costs = append(costs, cost)
		fmt.Fprintf(out, "%s\t%.2f\t%.2f\t%d\t%.1f\n",
			c.name, cost.cpu.Seconds(), cost.wall.Seconds(), cost.peakBytes>>20, cost.cpu.Seconds()/costs[0].cpu.Seconds())
	}
	if err := out.Flush(); err != nil || python == "" {
		return err
	}
	return comparePeer(ctx, python, graph, snapshot, costs[1])
}

type cost struct {
	cpu, wall time.Duration
	peakBytes int64
}

// median runs a command with its output discarded, and returns the run with the median CPU time.
func median(ctx context.Context, args []string, rounds int) (cost, error) {
	costs := make([]cost, rounds)
	for i := range costs {
		cmd := exec.CommandContext(ctx, args[0], args[1:]...)
		var stderr bytes.Buffer
		cmd.Stderr, cmd.Env = &stderr, []string{} // no sink of the caller's is written to
		start := time.Now()
		const foundSomething = 3
		if err := cmd.Run(); err != nil && cmd.ProcessState.ExitCode() != foundSomething {
			return cost{}, fmt.Errorf("%s: %w: %s", strings.Join(args, " "), err, &stderr)
		}
		state := cmd.ProcessState
		costs[i] = cost{state.UserTime() + state.SystemTime(), time.Since(start), state.SysUsage().(*syscall.Rusage).Maxrss}
		if runtime.GOOS != "darwin" {
			costs[i].peakBytes <<= 10
		}
	}
	slices.SortFunc(costs, func(a, b cost) int { return cmp.Compare(a.cpu, b.cpu) })
	return costs[rounds/2], nil
}

func firstComputedFlow(ctx context.Context, snapshot string) (flow lineage.ColumnFlow, err error) {
	line, err := output(ctx, "grep", "-m1", `^{"from":.*"kind":"OTHER"`, snapshot)
	if err != nil {
		return flow, fmt.Errorf("the project computes no column: %w", err)
	}
	err = json.NewDecoder(bytes.NewReader(line)).Decode(&flow)
	return flow, err
}

func comparePeer(ctx context.Context, python, graph, snapshot string, ours cost) error {
	text, err := output(ctx, python, "-c", peerScript, graph, snapshot)
	if err != nil {
		return err
	}
	var peer struct {
		Version                   string
		Queries, Sampled, Refused int
		Seconds                   float64
	}
	if err := json.Unmarshal(text, &peer); err != nil {
		return fmt.Errorf("reading the peer's result: %w", err)
	}
	ourRate, peerRate := float64(peer.Queries)/ours.cpu.Seconds(), float64(peer.Sampled)/peer.Seconds
	fmt.Printf("\nQueries per CPU second: dflineage %.0f, sqlglot %s %.0f (a sample of %d, %d refused): %.0f times\n",
		ourRate, peer.Version, peerRate, peer.Sampled, peer.Refused, ourRate/peerRate)
	return nil
}

func output(ctx context.Context, name string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Stderr = os.Stderr
	text, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("running %s: %w", name, err)
	}
	return text, nil
}
