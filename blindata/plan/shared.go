package plan

import "github.com/dflineage/dflineage/blindata/api"

// display sets the members of a shared row, from what its claims agreed on before a change and after it.
type display[T any] func(row *T, before, after claim)

// joinShared puts our claim on a row that environments share. Unless certain is set, the claim may come from an
// incomplete read, and keeps its earlier values where it now has none.
func joinShared[T any](o owner, row *T, c claim, certain bool, show display[T]) {
	common := api.Base(row)
	if old, ok := o.claimOn(common); ok && !certain {
		c.inherit(old)
	}
	before := consensus(common)
	o.claim(common, c)
	show(row, before, consensus(common))
}

// leaveShared takes our claim off a shared row. If it was the last, the row goes on showing what it did.
func leaveShared[T any](o owner, row *T, show display[T]) {
	common := api.Base(row)
	before := consensus(common)
	o.unclaim(common)
	if !unclaimed(common) {
		show(row, before, consensus(common))
	}
}

// setMember sets a member of a shared row. On one that others created, it only fills a blank or updates a value of
// ours.
func setMember[V comparable](row *api.Common, member *V, before, after V) {
	var blank V
	if !createdByOthers(row) || *member == blank || *member == before && after != blank {
		*member = after
	}
}
