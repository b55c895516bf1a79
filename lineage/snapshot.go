package lineage

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/jsonfile"
)

// Snapshot is the lineage of an environment, as lineage.json stores it. What
// `analyze --format json` prints is a snapshot with no environment.
type Snapshot struct {
	Result
	Environment dataform.Environment `json:"environment,omitzero"`
	Compilation dataform.Compilation `json:"compilation,omitzero"`
	// Members take their place where several environments are joined.
	Members []Member `json:"members,omitempty"`
	// Runs holds the latest runs of each action, newest first.
	Runs map[string][]Run `json:"runs,omitempty"`
	// StoredTables names the tables that actions build and whose schema was known beforehand.
	StoredTables []string `json:"storedTables,omitempty"`
	// Accepted is set while deletions are held. The snapshot then shows the actions that the
	// live release lacks as well, and this is what the release before the hold consisted of.
	Accepted *Inventory `json:"accepted,omitempty"`
}

// Inventory names a release's actions, and the tables that they build.
type Inventory struct {
	Actions []string `json:"actions"`
	Tables  []string `json:"tables"`
}

// Run is one execution of an action.
type Run struct {
	Invocation string         `json:"invocation"`
	State      dataform.State `json:"state"`
	Start      time.Time      `json:"start"`
	End        time.Time      `json:"end"`
}

// ErrNewerFormat says that a snapshot was written by a later version of this program.
var ErrNewerFormat = errors.New("upgrade dflineage to read it")

// ReadSnapshot reads what [Snapshot.WriteJSON] writes.
func ReadSnapshot(text []byte) (*Snapshot, error) {
	var s Snapshot
	return s.checked(jsonfile.Decode(text, &s))
}

// checked returns a snapshot that has been decoded, with the error that gave, if it is one.
func (s *Snapshot) checked(err error) (*Snapshot, error) {
	switch {
	case s.FormatVersion > FormatVersion:
		return nil, fmt.Errorf("the snapshot has format version %d: %w", s.FormatVersion, ErrNewerFormat)
	case err != nil:
		return nil, err
	case s.FormatVersion < 1 || s.TableFlows == nil:
		return nil, errors.New("not a lineage snapshot: it has no formatVersion or no tableFlows")
	}
	return s, nil
}

// WriteJSON writes the snapshot with one action, table, flow or gap on each line.
func (s *Snapshot) WriteJSON(w io.Writer) error {
	out := jsonfile.NewWriter(w, FormatVersion)
	if s.DigestVersion != 0 {
		out.Member("digestVersion", s.DigestVersion)
	}
	if s.Environment != (dataform.Environment{}) {
		out.Member("environment", s.Environment.String())
	}
	if s.Compilation.ID != "" {
		out.Member("compilation", s.Compilation)
	}
	if len(s.Members) > 0 {
		jsonfile.List(out, "members", s.Members)
	}
	if s.Checked {
		out.Member("checked", true)
	}
	jsonfile.List(out, "actions", s.Actions)
	jsonfile.List(out, "tables", s.Tables)
	jsonfile.List(out, "routines", s.Routines)
	jsonfile.List(out, "tableFlows", s.TableFlows)
	jsonfile.List(out, "columnFlows", s.ColumnFlows)
	jsonfile.List(out, "rowFlows", s.RowFlows)
	jsonfile.List(out, "gaps", s.Gaps)
	if len(s.Runs) > 0 {
		out.Member("runs", s.Runs)
	}
	if len(s.StoredTables) > 0 {
		out.Member("storedTables", s.StoredTables)
	}
	if s.Accepted != nil {
		out.Member("accepted", s.Accepted)
	}
	return out.Close()
}
