package dataform

import (
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage/sqlx"
)

// CompilationError is a fault that Dataform found. A graph with one may lack actions.
type CompilationError struct {
	File    string
	Action  string
	Message string // may quote SQL
	// Place is in File. It is known only for some errors of a project whose sources are at hand.
	Place sqlx.Place
	// Cause is another file, if the error is only that it failed to define an action that File refers to.
	Cause string
}

// entryPoint is the name under which Dataform's CLI runs a project. Core 3 blames it for a
// failed ref(), which is evaluated after the file that holds it has returned.
const entryPoint = "index.js"

var (
	// Both end in the name, as a JSON string or as a JSON object with a name.
	unresolved        = regexp.MustCompile(`^Could not resolve (.+)$`)
	missingDependency = regexp.MustCompile(`^Missing dependency detected: .* depends on "(.+)" which does not exist$`)
)

// missingName returns the name of the action that the error says does not exist, if it says so.
func (e *CompilationError) missingName() string {
	match := unresolved.FindStringSubmatch(e.Message)
	if match == nil {
		match = missingDependency.FindStringSubmatch(e.Message)
	}
	if match == nil {
		return ""
	}
	var target Target
	if json.Unmarshal([]byte(match[1]), &target) != nil {
		return strings.Trim(match[1], `"`)
	}
	return target.Name
}

// attribute leaves one error for each fault, in the file that has it. For a failed ref(), Dataform
// reports both the call, in no file of the project, and the dependency, in the right one.
func attribute(errs []CompilationError) []CompilationError {
	type fault struct{ name, message string }
	faultOf := func(e CompilationError) fault {
		if name := e.missingName(); name != "" {
			return fault{name: name}
		}
		return fault{message: e.Message}
	}
	callMessages, inFile := map[fault]string{}, map[fault]bool{}
	failedFiles := map[string]string{} // by the name that their action has by default
	for _, e := range errs {
		if e.File == entryPoint {
			callMessages[faultOf(e)] = e.Message
			continue
		}
		inFile[faultOf(e)] = true
		if e.Action == "" {
			failedFiles[strings.TrimSuffix(path.Base(e.File), path.Ext(e.File))] = e.File
		}
	}

	var kept []CompilationError
	seen := map[CompilationError]bool{}
	for _, e := range errs {
		f := faultOf(e)
		if e.File == entryPoint {
			if inFile[f] {
				continue
			}
			e.File = ""
		} else if message, ok := callMessages[f]; ok {
			e.Message = message // the shorter and clearer of the two
		}
		if f.name != "" {
			e.Cause = failedFiles[f.name]
		}
		if !seen[e] {
			seen[e] = true
			kept = append(kept, e)
		}
	}
	return kept
}

// reference matches a call of ref or resolve, with its last argument or the name in its object.
var reference = regexp.MustCompile(
	`\b(?:ref|resolve)\((?:[^()]*\bname\s*:\s*` + quoted + `[^()]*|[^()]*` + quoted + `\s*)\)`)

const quoted = `["'\x60]([^"'\x60]+)["'\x60]`

// locateErrors finds the calls that errors are about. An error in no file becomes one for each file with such a call.
func (g *Graph) locateErrors(files map[string]*sqlx.File) {
	var located []CompilationError
	for _, e := range g.Errors {
		names, found := g.namesAtFault(&e), len(located)
		for _, a := range g.Actions {
			isCandidate := a.Parent == Target{} && (e.File == "" || e.Action == a.Target.String())
			if file := files[a.File]; file != nil && isCandidate && len(names) > 0 {
				if place, ok := findReference(file, names); ok {
					located = append(located, CompilationError{a.File, a.Target.String(), e.Message, place, e.Cause})
				}
			}
		}
		if len(located) == found {
			if file := files[e.File]; file != nil && len(names) > 0 {
				e.Place, _ = file.ConfigKey("dependencies")
			}
			located = append(located, e)
		}
	}
	g.Errors = located
}

func (g *Graph) namesAtFault(e *CompilationError) []string {
	if name := e.missingName(); name != "" {
		return []string{name}
	}
	var names []string
	if strings.HasPrefix(e.Message, "Actions cannot resolve operations") {
		for _, a := range g.Actions {
			if a.Kind == Operations && !a.HasOutput {
				names = append(names, a.CanonicalTarget.Name)
			}
		}
	}
	return names
}

func findReference(file *sqlx.File, names []string) (sqlx.Place, bool) {
	text := file.Text()
	for _, match := range reference.FindAllStringSubmatchIndex(text, -1) {
		name := reference.ExpandString(nil, "$1$2", text, match)
		if slices.Contains(names, string(name)) && !file.InComment(match[0]) {
			return file.Place(match[0]), true
		}
	}
	return sqlx.Place{}, false
}
