package openlineage

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/dflineage/dflineage/internal/httpclient"
)

// catalog says what a kind of server needs, and what is safe to send it. The reasons
// come from each one's source, which the stand-ins in package openlineagetest follow.
type catalog struct {
	name string
	// path takes events, below the server's address.
	path string
	// describe sends tables' schemas and descriptions.
	describe bool
	// flatten lists a nested field as a column of its own, under its dotted path.
	flatten bool
	// parents names the run that each run is part of.
	parents bool
	// mergesRuns marks a catalog that gives a job the edges of all the events of its latest run.
	mergesRuns bool
	// edgesOnly marks a catalog that keeps no runs and takes no edge back. It reads only a
	// COMPLETE with inputs and outputs, and its reply counts the edges that it drew.
	edgesOnly bool
}

var (
	// Marquez keeps a column link only between top-level columns that it has heard of, and
	// clears a table's description on any event that names the table without one.
	marquez = catalog{
		name: "marquez", path: "api/v1/lineage", describe: true, flatten: true, parents: true, mergesRuns: true,
	}
	// DataHub replaces what it crawled with a schema or a description. Some versions
	// fail on a parent from a producer that they do not know.
	dataHub = catalog{name: "datahub", path: "openapi/openlineage/api/v1/lineage"}
	// OpenMetadata uses a schema only to create a table that it lacks. It would put a
	// run's parent on each edge, in place of the job.
	openMetadata = catalog{name: "openmetadata", path: "api/v1/openlineage/lineage", describe: true, edgesOnly: true}

	// unknownServer gets nothing that could overwrite what it holds.
	unknownServer = catalog{parents: true}
	plainFile     = catalog{describe: true, parents: true}

	catalogsByName = map[string]catalog{marquez.name: marquez, dataHub.name: dataHub, openMetadata.name: openMetadata}
)

// catalogAt returns the catalog that a path implies.
func catalogAt(path string) catalog {
	switch path = strings.TrimSuffix(path, "/"); {
	case strings.HasSuffix(path, "/openlineage/api/v1/lineage"):
		return dataHub
	case strings.HasSuffix(path, "/v1/openlineage/lineage"):
		return openMetadata
	case strings.HasSuffix(path, "/api/v1/lineage"):
		return marquez
	}
	return unknownServer
}

// reads reports whether the catalog has any use for an event.
func (c catalog) reads(e *event) bool {
	return !c.edgesOnly || e.Type == complete && len(e.Inputs) > 0 && len(e.Outputs) > 0
}

// errEdgesMissing says that a catalog took an event, and lacks a table that it names.
var errEdgesMissing = errors.New("the catalog drew only some of the edges")

// checkReply returns how the sending of an event ended, given the reply's body or error.
func (c catalog) checkReply(e *event, body []byte, err error) error {
	if !c.edgesOnly {
		return err
	}
	var reply struct {
		Edges      *int              `json:"lineageEdgesCreated"`
		Unresolved []json.RawMessage `json:"unresolvedDatasets"`
	}
	if refusal, ok := errors.AsType[*httpclient.StatusError](err); ok {
		body = refusal.Body
	}
	_ = json.Unmarshal(body, &reply) // a reply of another form counts nothing
	if len(reply.Unresolved) > 0 || err == nil && reply.Edges != nil && *reply.Edges < len(e.Inputs) {
		return errEdgesMissing
	}
	return err
}
