package openlineage

import (
	"time"

	"github.com/dflineage/dflineage/internal/emit"
	"github.com/dflineage/dflineage/lineage"
)

// The reasons for this sink's gaps.
const (
	TableNotCatalogued lineage.Reason = "TABLE_NOT_CATALOGUED"
	EdgesNotWithdrawn  lineage.Reason = "EDGES_NOT_WITHDRAWN"
)

// Explanations covers this sink's reasons. docs/gaps.md is tested against it.
var Explanations = []lineage.Explanation{{
	Reason:  TableNotCatalogued,
	Meaning: "OpenMetadata lacks a table that the action reads or writes, so it did not draw every edge.",
	Remedy:  "Have OpenMetadata crawl that dataset. The edges are sent again with each run, and at least daily.",
}, {
	Reason:  EdgesNotWithdrawn,
	Meaning: "The action no longer writes a table, and no event can remove an edge from OpenMetadata.",
	Remedy:  "Delete those edges in OpenMetadata, unless the table itself is gone.",
}}

// crawlInterval is how long a catalog is given to find a table, before the table's edges are sent again.
const crawlInterval = 24 * time.Hour

func notCataloguedGap(t *emit.Task) lineage.Gap {
	return lineage.Gap{
		Reason: TableNotCatalogued, Action: t.Action.ID, Subject: t.Output,
		Detail: "OpenMetadata lacks " + t.Output + " or a table that flows into it",
	}
}

func notWithdrawnGap(action, job string) lineage.Gap {
	return lineage.Gap{
		Reason: EdgesNotWithdrawn, Action: action, Subject: job,
		Detail: "OpenMetadata keeps the edges of the job " + job,
	}
}
