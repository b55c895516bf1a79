package datalineage

import (
	"bytes"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/encoding/prototext"

	"github.com/dflineage/dflineage/internal/datalineage/datalineagetest"
	"github.com/dflineage/dflineage/internal/emit/emittest"
	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/lineage"
)

// fixture is the real client, in front of a stand-in.
type fixture struct {
	*emittest.Environment
	*datalineagetest.Server
	client *Client
	log    bytes.Buffer
}

func start(t testing.TB, project *emittest.Project) *fixture {
	return connect(t, datalineagetest.New(t), project)
}

func connect(t testing.TB, server *datalineagetest.Server, project *emittest.Project) *fixture {
	f := &fixture{Server: server}
	f.client = New(Config{Enabled: new(true)}, slog.New(slog.NewTextHandler(&f.log, nil)), f.Options()...)
	f.client.policy.RetryWait, f.client.policy.Timeout = time.Millisecond, 10*time.Second
	t.Cleanup(func() { _ = f.client.Close() })
	f.Environment = emittest.NewEnvironment(f.client, project.Release())
	return f
}

// started is start, after the live release has been published.
func started(t *testing.T, project *emittest.Project) *fixture {
	f := start(t, project)
	if outcome := f.Publish(t); outcome.SkipReason != "" {
		t.Fatalf("%+v", outcome)
	}
	f.TakeCalls()
	return f
}

func (f *fixture) expectCalls(t *testing.T, want int) {
	t.Helper()
	if calls := f.TakeCalls(); len(calls) != want {
		t.Errorf("%d calls, want %d: %.2000v", len(calls), want, calls)
	}
}

// expectLinks checks that Google holds the table and column flows of the releases, and no others.
func (f *fixture) expectLinks(t *testing.T, releases ...*sink.Release) {
	t.Helper()
	want := map[string]bool{}
	end := func(c lineage.Column) string { return strings.TrimSpace(QualifiedName(c.Table) + " " + c.Column) }
	for _, release := range releases {
		for _, flow := range release.Lineage.TableFlows {
			want[QualifiedName(flow.From)+" -> "+QualifiedName(flow.To)] = true
		}
		for _, flow := range release.Lineage.ColumnFlows {
			want[end(flow.From)+" -> "+end(flow.To)] = true
		}
	}
	equal(t, slices.Sorted(maps.Keys(want)), f.Links())
}

// runs describes the runs of invocations as "action STATE links...", with column links only counted.
func (f *fixture) runs() []string {
	var runs []string
	for _, process := range f.Processes() {
		for _, run := range f.RunsOf(process.Name) {
			if run.Attributes["invocation"] == nil {
				continue
			}
			text, columns := process.Attributes["action"].GetStringValue()+" "+run.State.String(), 0
			for _, event := range f.Events(run.Name) {
				for _, link := range event.Links {
					if link.Source.Field != nil {
						columns++
					} else {
						text += " " + link.Source.FullyQualifiedName + ">" + link.Target.FullyQualifiedName
					}
				}
			}
			text = strings.NewReplacer("bigquery:p.d.", "", "p.d.", "").Replace(text)
			runs = append(runs, fmt.Sprint(text, " +", columns))
		}
	}
	slices.Sort(runs)
	return runs
}

// dump is everything that Google holds.
func (f *fixture) dump() (lines []string) {
	for _, process := range f.Processes() {
		lines = append(lines, prototext.Format(process))
		for _, run := range f.RunsOf(process.Name) {
			lines = append(lines, prototext.Format(run))
		}
	}
	for _, event := range f.Events("") {
		lines = append(lines, prototext.Format(event))
	}
	return lines
}

func equal(t *testing.T, want, got []string) {
	t.Helper()
	if !slices.Equal(want, got) {
		t.Errorf("(-want +got)\n%s", cmp.Diff(want, got))
	}
}
