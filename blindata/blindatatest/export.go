package blindatatest

import (
	"bytes"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/segmentio/encoding/json"
)

// exported is one line of [Server.Export].
type exported struct {
	Kind Kind `json:"kind"`
	// Statement is the uuid of the statement that created a flow.
	Statement string `json:"statement,omitempty"`
	Row       Row    `json:"row"`
}

// Export returns a line of JSON for each row, oldest first, with its uuid.
func (s *Server) Export() []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	var text []byte
	for _, uuid := range slices.Sorted(maps.Keys(s.store.byUUID)) {
		r := s.store.byUUID[uuid]
		text = append(append(text, encode(exported{r.kind, r.statement, r.row()})...), '\n')
	}
	return text
}

// Import puts exported rows into an empty stand-in, so that a stored checkpoint still points at them.
func (s *Server) Import(text []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for line := range bytes.Lines(text) {
		var e exported
		must(json.Unmarshal(line, &e))
		id, err := strconv.ParseInt(strings.TrimPrefix(e.Row.UUID(), uuidPrefix), 16, 0)
		must(err)
		s.store.lastID = int(id)
		s.saveWith(e.Kind, e.Row, unseen{statement: e.Statement})
	}
}
