package main

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/spf13/cobra"
	"go.yaml.in/yaml/v3"

	"github.com/dflineage/dflineage/internal/compile"
	"github.com/dflineage/dflineage/lineage/diff"
	"github.com/dflineage/dflineage/lineage/lint"
)

// projectSettings is the file that a team keeps in its Dataform project. The file of --config is a deployment's.
type projectSettings struct {
	Lint lint.Settings `yaml:"lint"`
	Diff diff.Policy   `yaml:"diff"`
}

func (s *projectSettings) validate() error { return errors.Join(s.Lint.Validate(), s.Diff.Validate()) }

// projectSettingsFlag adds --settings.
func projectSettingsFlag(cmd *cobra.Command, file *string) {
	cmd.Flags().StringVar(file, "settings", "",
		"the project's settings `FILE` (default FOLDER/"+compile.SettingsFile+")")
	cobra.CheckErr(cmd.MarkFlagFilename("settings", "yaml", "yml"))
}

// readProjectSettings reads the file that --settings names. With none, it reads the one in the input's folder,
// or for a graph in the current folder, if it is there.
func readProjectSettings(flag string, in *input) (*projectSettings, error) {
	file := flag
	if flag == "" {
		file = filepath.Join(in.folder(), compile.SettingsFile)
	}
	settings := &projectSettings{}
	text, err := os.ReadFile(file)
	switch {
	case flag == "" && errors.Is(err, fs.ErrNotExist):
		return settings, nil
	case err == nil:
		err = settings.decode(text)
	}
	return settings, inputError(file, err)
}

// yaml's errors name Go types, which mean nothing to the file's author.
var (
	unknownKey = regexp.MustCompile(`field (\S+) not found in type \S+`)
	wrongShape = regexp.MustCompile("cannot unmarshal !!\\w+ (`.*` )?into \\S+")
)

func (s *projectSettings) decode(text []byte) error {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	for {
		err := decoder.Decode(s)
		if wrong, ok := errors.AsType[*yaml.TypeError](err); ok {
			message := unknownKey.ReplaceAllString(wrong.Errors[0], "there is no setting $1 here")
			return errors.New(wrongShape.ReplaceAllString(message, "this setting takes another kind of value"))
		}
		if errors.Is(err, io.EOF) {
			return s.validate()
		}
		if err != nil {
			return err
		}
	}
}
