package blindata

import (
	"encoding/json"

	"github.com/dflineage/dflineage/lineage"
)

// BucketSummary counts the state of an environment's query bucket, whether or not this
// run changed it. Its JSON is the queryStatements of a run report.
type BucketSummary struct {
	Name           string                 `json:"name,omitempty"`
	ByVerdict      map[string]int         `json:"byVerdict"`
	NotPostedByGap map[lineage.Reason]int `json:"notPostedByGap"`
	// ColumnLineage counts actions by where their column lineage came from: bucket, analysis, both or none.
	ColumnLineage map[string]int `json:"columnLineage,omitempty"`
}

// ReadBucketSummary decodes a report's queryStatements. Anything else gives an empty summary.
func ReadBucketSummary(text json.RawMessage) (summary BucketSummary) {
	_ = json.Unmarshal(text, &summary)
	return summary
}
