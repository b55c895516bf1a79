package infra_test

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/dflineage/dflineage/internal/app"
	"github.com/dflineage/dflineage/internal/config"
)

func read(t *testing.T, pattern string) string {
	t.Helper()
	names, _ := filepath.Glob(pattern)
	var text strings.Builder
	for _, name := range names {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		text.Write(data)
	}
	return text.String()
}

func TestEveryVariablePassedIsRead(t *testing.T) {
	known := append(config.Variables(), "GOMEMLIMIT")
	passed := regexp.MustCompile(`(?m)^\s+([A-Z][A-Z_]+)\s+=`).FindAllStringSubmatch(read(t, "*.tf"), -1)
	if len(passed) < 20 {
		t.Fatalf("found only %d environment variables in the module", len(passed))
	}
	for _, match := range passed {
		if !slices.Contains(known, match[1]) {
			t.Errorf("the module passes %s, which nothing reads", match[1])
		}
	}
}

func TestEveryInputAndOutputIsDocumented(t *testing.T) {
	page := read(t, "../docs/deployment.md")
	declaration := regexp.MustCompile(`(?m)^(variable|output) "(\w+)"`)
	for _, match := range declaration.FindAllStringSubmatch(read(t, "*.tf"), -1) {
		if !strings.Contains(page, "| `"+match[2]+"` |") {
			t.Errorf("docs/deployment.md has no row for the %s %s", match[1], match[2])
		}
	}
}

func TestFunctionsAreBuiltWithTheGoVersionThatIsTested(t *testing.T) {
	minor := regexp.MustCompile(`(?m)^go 1\.(\d+)`).FindStringSubmatch(read(t, "../go.mod"))[1]
	if want := `"go1` + minor + `"`; !strings.Contains(read(t, "variables.tf"), want) {
		t.Errorf("the default runtime is not %s, as in go.mod", want)
	}
}

// function is what `terraform test -json -verbose` says of a deployed function.
type function struct {
	Build []struct {
		EntryPoint string `json:"entry_point"`
	} `json:"build_config"`
	Service []struct {
		Variables map[string]string      `json:"environment_variables"`
		Secrets   []struct{ Key string } `json:"secret_environment_variables"`
	} `json:"service_config"`
}

func TestFunctionsStartWithTheValuesPassed(t *testing.T) {
	w := newWorkspace(t)
	var started []string
	output := w.terraform("infra", "test", "-json", "-verbose", "-filter=tests/options.tftest.hcl")
	for line := range bytes.Lines(output) {
		var message struct {
			State struct {
				Root struct{ Resources []struct{ Values function } } `json:"root_module"`
			} `json:"test_state"`
		}
		w.check(json.Unmarshal(line, &message))
		for _, resource := range message.State.Root.Resources {
			if f := resource.Values; len(f.Service) > 0 {
				_, err := app.Functions(f.environ(), io.Discard)
				w.check(err)
				started = append(started, f.Build[0].EntryPoint)
			}
		}
	}
	if !slices.Equal(started, []string{"Dispatch", "Reconcile"}) {
		t.Errorf("started %v", started)
	}
}

func (f function) environ() []string {
	environ := []string{"FUNCTION_TARGET=" + f.Build[0].EntryPoint}
	for name, value := range f.Service[0].Variables {
		environ = append(environ, name+"="+value)
	}
	for _, secret := range f.Service[0].Secrets {
		environ = append(environ, secret.Key+"=from-secret-manager")
	}
	return environ
}
