package resolve

import (
	"sync"

	"github.com/dflineage/dflineage/lineage/googlesql"
)

// A few lines of SQL can describe exponentially many columns or calls. Each
// script therefore has a budget, in units of about ten bytes or ten nanoseconds.
const (
	maxWork = 8_000_000
	// ordinaryWork is as far as scripts go side by side. See [largeScript].
	ordinaryWork = 1_000_000
	nodeCost     = 14
	columnCost   = 4
	flowCost     = 25
	gapCost      = 30

	// maxCallDepth bounds routines within routines. BigQuery allows 50 procedures or 16 functions.
	maxCallDepth = 100
	// maxNesting bounds records within records. BigQuery stores 15 levels.
	maxNesting = 64
	// maxRecursion bounds the Go stack, which a long chain of CTEs could otherwise outgrow.
	maxRecursion = 50_000
)

// largeScript is held by the one script in the process that is past ordinaryWork. So the memory
// in use is that of one budget however many actions need theirs, and no result depends on the others.
var largeScript sync.Mutex

type budget struct {
	spent, recursion int
	isLarge          bool
}

// overBudget unwinds the resolver, as go/parser's bailout does.
type overBudget struct{}

func (b *budget) spend(units int) {
	b.spent += units
	if b.spent > ordinaryWork {
		b.spendMuch()
	}
}

func (b *budget) spendMuch() {
	if b.spent > maxWork {
		panic(overBudget{})
	}
	if !b.isLarge {
		largeScript.Lock()
		b.isLarge = true
	}
}

func (b *budget) release() {
	if b.isLarge {
		largeScript.Unlock()
	}
}

func (b *budget) descend() {
	b.recursion++
	if b.recursion > maxRecursion {
		panic(overBudget{})
	}
}

func (b *budget) ascend() { b.recursion-- }

// withinBudget runs do, and returns an error if it was cut short.
func (r *resolver) withinBudget(do func()) (exceeded *googlesql.Error) {
	defer func() {
		r.release()
		switch p := recover(); p {
		case nil:
		case overBudget{}:
			exceeded = &googlesql.Error{Pos: r.statement, Message: "the SQL is too complex to resolve", Limit: true}
		default:
			panic(p)
		}
	}()
	do()
	return nil
}
