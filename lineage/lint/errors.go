package lint

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dflineage/dflineage/lineage"
)

// checkErrors reports each fault once. The SQL of an action that did not compile is not
// what its author wrote, so nothing is said of it.
func (p *project) checkErrors() {
	didNotCompile := map[string]bool{}
	for _, gap := range p.Gaps {
		if gap.Reason != lineage.CompilationErrors {
			continue
		}
		didNotCompile[gap.Action] = true
		// An older snapshot has the file only as the subject.
		if gap.File = cmp.Or(gap.File, gap.Subject); gap.File == gap.Subject {
			p.add(Finding{
				Rule: CompilationError, Action: gap.Action, Message: cmp.Or(gap.Message, gap.Detail),
				Position: gap.Position,
			})
		}
	}
	for i := range p.Actions {
		a := &p.Actions[i]
		if didNotCompile[a.ID] {
			continue
		}
		for _, gap := range p.gaps[a.ID] {
			if rule := Rule(gap.Reason); rule == SyntaxError || rule == UnknownColumn && !p.isRoutinesFault(gap) {
				p.add(Finding{
					Rule: rule, Action: a.ID, Subject: gap.Subject, Message: gap.Detail, Position: gap.Position,
				})
			}
		}
		for _, e := range a.Errors {
			p.add(Finding{
				Rule: Rule(e.Code), Action: a.ID, Subject: e.Subject, Message: e.Message,
				Position: e.Position, EndLine: e.EndLine, EndColumn: e.EndColumn,
			})
		}
	}
}

// isRoutinesFault reports whether a caller has a gap from the body of a routine, whose own action reports it.
// An action that creates routines always reports its gaps, so that two cannot each leave one to the other.
func (p *project) isRoutinesFault(gap *lineage.Gap) bool {
	isSame := func(other *lineage.Gap) bool { return other.Reason == gap.Reason && other.Detail == gap.Detail }
	return !p.definesRoutine[gap.Action] && slices.ContainsFunc(p.actions[gap.Action].Uses, func(name string) bool {
		creator, isRoutine := p.creators[name]
		return isRoutine && slices.ContainsFunc(p.gaps[creator], isSame)
	})
}

func (p *project) checkUnknownFunctions() {
	for i := range p.Actions {
		for _, f := range p.Actions[i].UnknownFunctions {
			message := f.Name + " is no known built-in function"
			if f.Similar != "" {
				message += fmt.Sprintf("; did you mean %s?", f.Similar)
			}
			p.add(Finding{
				Rule: UnknownFunction, Action: p.Actions[i].ID, Subject: f.Name, Message: message, Position: f.Position,
			})
		}
	}
}
