package plan

import "github.com/dflineage/dflineage/blindata/api"

// display sets the members of a shared row, from what its claims agreed on before a change and after it.
type display[T any] func(row *T, before, after claim)

// join puts our claim on a row that environments share. A claim that is not certain keeps the values that it had.
func join[T any](o owner, row *T, c claim, certain bool, show display[T]) {
	stamp := api.Base(row)
	if old, ok := o.claimOn(stamp); ok && !certain {
		c.inherit(old)
	}
	before := consensus(stamp)
	o.claim(stamp, c)
	show(row, before, consensus(stamp))
}

// leave takes our claim off a shared row. If it was the last, the row goes on showing what it did.
func leave[T any](o owner, row *T, show display[T]) {
	stamp := api.Base(row)
	before := consensus(stamp)
	o.unclaim(stamp)
	if !unclaimed(stamp) {
		show(row, before, consensus(stamp))
	}
}

// setMember sets a member of a shared row. On a crawled row, it only fills a blank or updates a value of ours.
func setMember[V comparable](row *api.Common, member *V, before, after V) {
	var blank V
	if !crawled(row) || *member == blank || *member == before && after != blank {
		*member = after
	}
}
