package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/internal/gcp"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/jsonfile"
)

// input is what one argument holds: a graph, or else stored lineage.
type input struct {
	arg string
	// name stands for the input in messages.
	name     string
	isFolder bool
	// repository tells it from the others in a project of several, and is otherwise empty.
	repository string

	graph  *dataform.Graph
	stored *lineage.Snapshot
	// text is the graph as JSON.
	text []byte
}

// folder returns the project's folder, which for a graph is taken to be the current one.
func (in *input) folder() string {
	if in.isFolder {
		return in.arg
	}
	return "."
}

func newInputs(args []string) []*input {
	inputs := make([]*input, len(args))
	for i, arg := range args {
		info, err := os.Stat(arg)
		inputs[i] = &input{arg: arg, name: inputName(arg), isFolder: arg != "-" && err == nil && info.IsDir()}
	}
	return inputs
}

// readInputs reads each input, and compiles the folders among them side by side.
// Earlier are the command's inputs that have been read already.
func (c *cli) readInputs(ctx context.Context, inputs []*input, earlier ...*input) error {
	var folders []string
	fromStdin := 0
	for _, in := range slices.Concat(inputs, earlier) {
		if in.isFolder {
			folders = append(folders, in.arg)
		} else if in.arg == "-" {
			fromStdin++
		}
	}
	switch {
	case fromStdin > 1:
		return usageErrorf("only one graph can come from standard input")
	case len(folders) == 0 && len(c.compiler.Flags) > 0:
		flag, _, _ := strings.Cut(c.compiler.Flags[0], "=")
		return usageErrorf("%s needs a project folder, as a graph is compiled already", flag)
	}
	for _, in := range inputs {
		if !in.isFolder {
			if err := c.readFile(ctx, in); err != nil {
				return inputError(in.arg, err)
			}
		}
	}
	if len(folders) == 0 {
		return nil
	}
	return c.compileFolders(ctx, inputs, folders)
}

func (c *cli) readFile(ctx context.Context, in *input) error {
	text, err := c.readInput(ctx, in.arg)
	if err != nil {
		return err
	}
	in.graph, err = dataform.ParseGraph(text)
	if errors.Is(err, dataform.ErrNotGraph) && bytes.Contains(text, []byte(`"formatVersion"`)) {
		in.stored, err = lineage.ReadSnapshot(text)
		return err
	}
	in.text = text
	return err
}

// readGraph is readInputs for a command that takes one input, and needs its SQL.
func (c *cli) readGraph(ctx context.Context, arg string) (*input, error) {
	inputs := newInputs([]string{arg})
	if err := c.readInputs(ctx, inputs); err != nil {
		return nil, err
	}
	if inputs[0].graph == nil {
		return nil, inputError(arg, errSnapshot)
	}
	c.warnOfCompilationErrors(inputs[0])
	return inputs[0], nil
}

var errSnapshot = errors.New(
	"it is stored lineage, which lacks the SQL: give a project's folder, or what `dataform compile --json` prints")

func checkFolder(flag, dir string) error {
	info, err := os.Stat(dir)
	if err == nil && !info.IsDir() {
		err = errors.New("it is not a folder")
	}
	return inputError(flag+" "+dir, err)
}

// readInput returns the text of a file, of standard input or of a Cloud Storage object.
func (c *cli) readInput(ctx context.Context, arg string) ([]byte, error) {
	input := c.stdin
	switch {
	case strings.HasPrefix(arg, "gs://"):
		object, err := c.download(ctx, arg)
		if err != nil {
			return nil, err
		}
		input = bytes.NewReader(object)
	case arg != "-":
		file, err := os.Open(arg)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		input = file
	}
	return jsonfile.ReadText(input, dataform.MaxGraphMiB)
}

func (c *cli) download(ctx context.Context, address string) ([]byte, error) {
	bucketName, object, _ := strings.Cut(strings.TrimPrefix(address, "gs://"), "/")
	if object == "" {
		return nil, usageErrorf("it is not gs://BUCKET/OBJECT")
	}
	settings, err := c.googleSettings()
	if err != nil {
		return nil, err
	}
	google := gcp.New(settings)
	defer google.Close()
	bucket, err := google.Storage.Bucket("gs://" + bucketName)
	if err != nil {
		return nil, usageError{err}
	}
	data, _, err := bucket.Get(ctx, object)
	return data, err
}

// inputError names the input once, and is nil if err is.
func inputError(arg string, err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("reading %s: %w", inputName(arg), err)
}

func inputName(arg string) string {
	if arg == "-" {
		return "standard input"
	}
	return printable(arg)
}
