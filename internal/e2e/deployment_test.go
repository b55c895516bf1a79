// Package e2e_test runs the functions as they are deployed: each in a process of its
// own, behind the real framework, set up by environment variables alone, with the real
// clients talking to stand-ins on loopback.
package e2e_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"testing"
	"time"

	"github.com/GoogleCloudPlatform/functions-framework-go/funcframework"

	_ "github.com/dflineage/dflineage"
	"github.com/dflineage/dflineage/blindata/blindatatest"
	"github.com/dflineage/dflineage/handlers"
	"github.com/dflineage/dflineage/internal/gcp/gcptest"
)

// TestMain lets the test binary be a function too, which saves building one.
func TestMain(m *testing.M) {
	if os.Getenv("FUNCTION_TARGET") != "" {
		log.Fatal(funcframework.StartHostPort("127.0.0.1", os.Getenv("PORT")))
	}
	m.Run()
}

type deployment struct {
	testing.TB
	google    *gcptest.Server
	blindata  *blindatatest.Server
	variables map[string]string

	dispatch, reconcile *function
}

// newDeployment starts the stand-ins, with the source tables in BigQuery, but no function.
func newDeployment(tb testing.TB) *deployment {
	tb.Helper()
	d := &deployment{TB: tb, google: gcptest.New(tb), blindata: blindatatest.Start(blindatatest.Awkward())}
	tb.Cleanup(d.blindata.Close)
	d.google.Dataform.SetPageSize(2)
	d.google.BigQuery.SetTables(sourceTables())
	d.variables = map[string]string{
		"DFLINEAGE_STATE":              gcptest.Bucket,
		"DFLINEAGE_PROJECTS":           prod.Repository.Project,
		"DFLINEAGE_LOCATIONS":          prod.Repository.Location,
		"DFLINEAGE_GROUP_DELAY":        "0s",
		"BLINDATA_REQUESTS_PER_SECOND": "5000",
	}
	maps.Copy(d.variables, d.google.Env())
	maps.Copy(d.variables, d.blindata.Env())
	return d
}

func (d *deployment) startFunctions() {
	d.Helper()
	self, err := os.Executable()
	d.check(err)
	d.dispatch, d.reconcile = d.startFunction(self, "Dispatch"), d.startFunction(self, "Reconcile")
}

func (d *deployment) check(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

// function is a process that listens on a port.
type function struct {
	url     string
	process *exec.Cmd
	output  bytes.Buffer
}

func (d *deployment) startFunction(program, target string) *function {
	d.Helper()
	port := d.freePort()
	environ := []string{"FUNCTION_TARGET=" + target, "PORT=" + port}
	for name, value := range d.variables {
		environ = append(environ, name+"="+value)
	}
	return d.startProcess(port, environ, program)
}

func (d *deployment) freePort() string {
	d.Helper()
	listener, err := new(net.ListenConfig).Listen(d.Context(), "tcp", "127.0.0.1:0")
	d.check(err)
	d.check(listener.Close())
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

// startProcess returns once the port is open. The process ends with the test.
func (d *deployment) startProcess(port string, environ []string, program string, args ...string) *function {
	d.Helper()
	f := &function{url: "http://127.0.0.1:" + port, process: exec.CommandContext(d.Context(), program, args...)}
	f.process.Env, f.process.Stdout, f.process.Stderr = environ, &f.output, &f.output
	d.check(f.process.Start())
	d.Cleanup(func() {
		if output := f.stop(); d.Failed() {
			d.Logf("%s printed:\n%s", environ[0], output)
		}
	})
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(time.Millisecond) {
		conn, err := new(net.Dialer).DialContext(d.Context(), "tcp", "127.0.0.1:"+port)
		if err == nil {
			d.check(conn.Close())
			return f
		}
		if time.Now().After(deadline) {
			d.Fatalf("%s does not listen: %v", program, err)
		}
	}
}

// stop ends the process, and returns all that it printed.
func (f *function) stop() string {
	_ = f.process.Process.Kill()
	_ = f.process.Wait()
	return f.output.String()
}

// request is an event on its way over HTTP.
type request struct {
	path   string
	header map[string]string
	body   []byte
}

// post returns the status of the answer.
func (d *deployment) post(f *function, r request) int {
	d.Helper()
	req, err := http.NewRequestWithContext(d.Context(), http.MethodPost, f.url+r.path, bytes.NewReader(r.body))
	d.check(err)
	req.Header.Set("Content-Type", "application/json")
	for name, value := range r.header {
		req.Header.Set(name, value)
	}
	response, err := http.DefaultClient.Do(req)
	d.check(err)
	defer response.Body.Close()
	_, err = io.Copy(io.Discard, response.Body)
	d.check(err)
	return response.StatusCode
}

func (d *deployment) accept(f *function, r request) {
	d.Helper()
	if status := d.post(f, r); status != http.StatusOK {
		d.Fatalf("the function answered %d to %s", status, r.body)
	}
}

// deliver gives an event to Dispatch, pushes the work to Reconcile, and returns the one report.
func (d *deployment) deliver(event request) handlers.Report {
	d.Helper()
	d.accept(d.dispatch, event)
	for range 2 { // the environments, and then their groups
		for _, work := range d.google.PubSub.Take(gcptest.WorkTopic) {
			d.accept(d.reconcile, rawPush(gcptest.WorkTopic, work.Data))
		}
	}
	return d.report()
}

func (d *deployment) report() (report handlers.Report) {
	d.Helper()
	messages := d.google.PubSub.Take(gcptest.ReportsTopic)
	if len(messages) != 1 {
		d.Fatalf("got %d reports, want one", len(messages))
	}
	d.check(json.Unmarshal(messages[0].Data, &report))
	if got, want := fmt.Sprint(messages[0].Attributes), fmt.Sprint(report.Attributes()); got != want {
		d.Errorf("the report has the attributes %s, want %s", got, want)
	}
	return report
}
