package main

import (
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/dflineage/dflineage/lineage"
)

var (
	annotationText     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	annotationProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// writeAnnotation prints a workflow command of GitHub Actions, whose level is error, warning or
// notice. The position's file must count from the top of the repository: see [inRepository].
func writeAnnotation(w io.Writer, level string, at lineage.Position, title, message string) {
	properties := "title=" + annotationProperty.Replace(title)
	if at.File != "" {
		properties += ",file=" + annotationProperty.Replace(at.File)
	}
	if at.InFile() {
		properties += fmt.Sprintf(",line=%d,col=%d", at.Line, at.Column)
	}
	message = annotationText.Replace(withCompiledPlace(message, at))
	fmt.Fprintf(w, "::%s %s::%s\n", level, printable(properties), printable(message))
}

// withCompiledPlace adds to a message the place that a line of the file cannot give.
func withCompiledPlace(message string, at lineage.Position) string {
	if at.File = ""; at.InFile() || at.String() == "" {
		return message
	}
	return message + "\nat " + at.String()
}

// inRepository returns a function that makes a position's file, which counts from a project's folder,
// count from the top of its git repository. Outside a repository, it changes nothing.
func inRepository(folder string) func(lineage.Position) lineage.Position {
	prefix := ""
	dir, err := filepath.Abs(folder)
	for ; err == nil; dir, prefix = filepath.Dir(dir), path.Join(filepath.Base(dir), prefix) {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			break
		}
		if filepath.Dir(dir) == dir {
			prefix = ""
			break
		}
	}
	return func(at lineage.Position) lineage.Position {
		if inside, isInside := strings.CutPrefix(at.File, filepath.ToSlash(dir)+"/"); isInside {
			at.File = inside // one of several repositories, given by its whole path
		} else if at.File != "" && !filepath.IsAbs(at.File) {
			at.File = path.Join(prefix, at.File)
		}
		return at
	}
}
