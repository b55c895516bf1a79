//go:build linux

package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dflineage/dflineage/blindata/blindatatest"
	"github.com/dflineage/dflineage/internal/benchmark/synthetic"
)

// These benchmarks measure whole processes of `dflineage serve`, which runs the functions' code on files.
// Run them with -benchtime 1x.

// deployment is the files that serve works on.
type deployment struct {
	binary, dir string
	environ     []string
}

func newDeployment(b *testing.B) *deployment {
	b.Helper()
	d := &deployment{dir: b.TempDir()}
	d.binary = filepath.Join(d.dir, "dflineage")
	d.environ = []string{"GOMEMLIMIT=819MiB"} // as Terraform sets it for the default of 1,024 MiB
	_, err := output(b.Context(), "go", "build", "-o", d.binary, "github.com/dflineage/dflineage/cmd/dflineage")
	must(b, err)
	return d
}

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (d *deployment) release(b *testing.B, repository, release string, graph []byte) {
	b.Helper()
	dir := filepath.Join(d.dir, "graphs", "acme-analytics", "us", repository)
	must(b, os.MkdirAll(dir, 0o700))
	must(b, os.WriteFile(filepath.Join(dir, release+".json"), graph, 0o600))
}

// edited returns a graph in which one model has another filter.
func edited(graph []byte) []byte { return bytes.Replace(graph, []byte("'test'"), []byte("'trial'"), 1) }

// handle starts a process, has it handle one event, and reports its CPU time and peak memory.
func (d *deployment) handle(b *testing.B, event string) {
	b.Helper()
	cmd := exec.CommandContext(b.Context(), d.binary, "serve", "--listen=127.0.0.1:0",
		"--state=state", "--graphs=graphs", "--schemas=schemas")
	var reports bytes.Buffer
	cmd.Dir, cmd.Env, cmd.Stdout = d.dir, d.environ, &reports
	stderr, err := cmd.StderrPipe()
	must(b, err)
	must(b, cmd.Start())
	log := bufio.NewReader(stderr)
	line, err := log.ReadBytes('\n')
	var listening struct{ URL string }
	if err != nil || json.Unmarshal(line, &listening) != nil {
		b.Fatalf("%v: %s", err, line)
	}
	go io.Copy(io.Discard, log) //nolint:errcheck // the reports tell of any fault

	request, err := http.NewRequestWithContext(b.Context(), http.MethodPost, listening.URL, strings.NewReader(event))
	must(b, err)
	request.Header = http.Header{
		"Content-Type":   {"application/json"},
		"Ce-Specversion": {"1.0"}, "Ce-Id": {"1"}, "Ce-Source": {"b"}, "Ce-Type": {"b"},
	}
	response, err := http.DefaultClient.Do(request)
	must(b, err)
	must(b, response.Body.Close())

	// The peak in a child's resource usage starts from its parent's, and this one does not.
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
	must(b, err)
	var peakKiB float64
	_, after, _ := strings.Cut(string(status), "VmHWM:")
	_, err = fmt.Sscan(after, &peakKiB)
	must(b, err)
	must(b, cmd.Process.Signal(os.Interrupt))
	must(b, cmd.Wait())
	if response.StatusCode != http.StatusOK || strings.Contains(reports.String(), `"outcome":"failed"`) {
		b.Fatalf("%s: %.3000s", response.Status, &reports)
	}
	b.ReportMetric((cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), "cpu-s")
	b.ReportMetric(peakKiB/1024, "peak-MiB")
}

// step measures what follows a change. Each step needs those before it, and is run once.
func (d *deployment) step(b *testing.B, name, event string, change func()) {
	b.Helper()
	change()
	b.Run(name, func(b *testing.B) {
		if b.N > 1 {
			b.Fatal("pass -benchtime 1x")
		}
		d.handle(b, event)
	})
}

const tick = `{"tick": {}}`

func BenchmarkOneEnvironment(b *testing.B) {
	for _, actions := range []int{5_000, 25_000, 50_000} {
		for _, sink := range []string{"snapshot", "blindata"} {
			b.Run(fmt.Sprintf("%d/%s", actions, sink), func(b *testing.B) {
				d, project := newDeployment(b), synthetic.Generate(actions, 1)
				graph := project.JSON()
				must(b, synthetic.WriteSchemas(filepath.Join(d.dir, "schemas"), project.Warehouse()))
				if sink == "blindata" {
					d.environ = append(d.environ, startBlindata(b)...)
				}
				d.step(b, "first", tick, func() { d.release(b, "warehouse", "prod", graph) })
				d.step(b, "edited", tick, func() { d.release(b, "warehouse", "prod", edited(graph)) })
			})
		}
	}
}

func BenchmarkJoin(b *testing.B) {
	d, project := newDeployment(b), synthetic.Generate(50_000, 1)
	must(b, synthetic.WriteSchemas(filepath.Join(d.dir, "schemas"), project.Warehouse()))
	parts := project.Split(200)
	d.step(b, "200 first releases", tick, func() {
		for i, part := range parts {
			d.release(b, fmt.Sprint("team_", i), "prod", part.JSON())
		}
	})
	d.step(b, "one edited", `{"replay": {"scope": "acme-analytics/us/team_0/prod"}}`, func() {
		// serve holds its whole folder of schemas, where a function has only those of the release in hand.
		must(b, os.RemoveAll(filepath.Join(d.dir, "schemas")))
		must(b, synthetic.WriteSchemas(filepath.Join(d.dir, "schemas"), parts[0].Warehouse()))
		d.release(b, "team_0", "prod", edited(parts[0].JSON()))
	})
}

func BenchmarkEnvironments(b *testing.B) {
	for _, sink := range []string{"snapshot", "blindata"} {
		for _, environments := range []int{10, 100} {
			b.Run(fmt.Sprintf("%s/%d", sink, environments), func(b *testing.B) {
				d, project := newDeployment(b), synthetic.Generate(100, 1)
				must(b, synthetic.WriteSchemas(filepath.Join(d.dir, "schemas"), project.Sources()))
				if sink == "blindata" {
					d.environ = append(d.environ, startBlindata(b)...)
				}
				d.step(b, "first", tick, func() {
					for i := range environments { // each has a dataset of its own
						name := fmt.Sprint("env", i)
						graph := bytes.ReplaceAll(project.JSON(), []byte("layer_"), []byte(name+"_"))
						d.release(b, "warehouse", name, graph)
					}
				})
				d.step(b, "unchanged", tick, func() {})
			})
		}
	}
}

// startBlindata starts a stand-in in this process, and returns the variables that point at it.
func startBlindata(b *testing.B) []string {
	b.Helper()
	server := blindatatest.Start(blindatatest.Options{Pace: blindatatest.AtOnce, MaxPageSize: 100})
	b.Cleanup(server.Close)
	environ := []string{"BLINDATA_REQUESTS_PER_SECOND=1000000"}
	for name, value := range server.Env() {
		environ = append(environ, name+"="+value)
	}
	return environ
}
