package main

import (
	"fmt"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/trace"
)

// doubtsOf says, in whole sentences, why the traces must not be taken for all that there is. Every format has them.
func doubtsOf(traces ...*trace.Trace) (doubts []string) {
	const shown = 5
	say := func(format string, args ...any) { doubts = append(doubts, fmt.Sprintf(format, args...)) }
	for _, t := range traces {
		u := t.Unfollowed()
		if u.Computed {
			say("Links other than exact copies lead %s: leave out --exact.", t.Direction)
		}
		if u.Rows {
			say("Row flows lead %s: add --rows.", t.Direction)
		}
		if u.Tables && len(t.Gaps()) == 0 {
			say("No column gives the value. It is a constant or a count of rows: "+
				"trace %s for the tables that those come from.", t.Root.Table)
		}
	}
	gaps := gapsOf(traces)
	for _, gap := range gaps[:min(len(gaps), shown)] {
		where := ""
		if gap.Action != "" {
			where = " in " + gap.Action
		}
		say("The trace may stop short at %s%s: %s.", gap.Reason, where, gap.Detail)
	}
	if rest := len(gaps) - shown; rest > 0 {
		say("It may stop short at %s: --format json lists all.", count(rest, "more gap"))
	}
	return doubts
}

func gapsOf(traces []*trace.Trace) (gaps []lineage.Gap) {
	seen := map[lineage.Gap]bool{}
	for _, t := range traces {
		for _, gap := range t.Gaps() {
			if !seen[gap] {
				seen[gap], gaps = true, append(gaps, gap)
			}
		}
	}
	return gaps
}
