package resolve

import (
	"fmt"
	"math"
	"strings"
	"unicode"

	"github.com/dflineage/dflineage/lineage/digest"
	"github.com/dflineage/dflineage/lineage/googlesql"
)

// RunTokens gives only the tables that a script's tokens show, statement by statement.
func RunTokens(env Env, script *Script) *Outcome { return runTokens(env, script, nil) }

// runTokens also reports why the script could not be resolved, if that is given.
func runTokens(env Env, script *Script, why *googlesql.Error) *Outcome {
	whole := googlesql.Span{End: googlesql.Pos(min(len(script.Text), math.MaxInt32))}
	r := newResolver(env, script, new(arena))
	if r.withinBudget(func() { r.mentions(whole); r.finish() }) != nil {
		// Even which table flows into which is too much to list.
		r.out.Writes, r.out.Tables = nil, nil
	}
	if why != nil {
		r.report(&Gap{Reason: LimitExceeded, Pos: why.Pos, Detail: why.Message})
	}
	return new(r.out)
}

// unparsed reports a broken statement, and keeps what its tokens show.
func (r *resolver) unparsed(stmt *googlesql.Bad) {
	reason := SyntaxError
	if stmt.Err.Limit {
		reason = LimitExceeded
	}
	r.report(r.newGap(reason, stmt.Err.Pos, "", "%s", stmt.Err.Message))
	r.mentions(stmt.Span)
}

// mentions pairs the reads and writes of each statement in a text that is not resolved.
func (r *resolver) mentions(text googlesql.Span) {
	r.opaquely(text, fmt.Sprint(digest.Of(r.text[text.Start:text.End]))) // which of it is a string is not known
	for span := range googlesql.Split(r.text[text.Start:text.End]) {
		span = googlesql.Span{Start: text.Start + span.Start, End: text.Start + span.End}
		sql := r.text[span.Start:span.End]
		span.Start += googlesql.Pos(len(sql) - len(strings.TrimLeftFunc(sql, unicode.IsSpace)))
		r.statement, r.reads = r.place(span.Start), nil
		r.statementMentions(span)
	}
}

// statementMentions keeps the tables that one statement names, and forgets what it may replace.
func (r *resolver) statementMentions(span googlesql.Span) {
	sql := r.text[span.Start:span.End]
	reads, writes := googlesql.TableMentions(sql)
	for _, path := range reads {
		if t := r.storedTable(path); t != nil && !isMetadata(path) {
			r.read(t.Name, path[0].Pos)
		}
	}
	r.reads = append(r.reads, r.earlierReads(sql)...)

	for _, name := range googlesql.VariableMentions(sql) {
		v := r.variable(name.Name)
		if v == nil {
			v = r.declare(name.Name, r.unknown(nil))
		}
		r.assign(v, r.blend(carried, r.withReads(nil), r.unknown(nil)))
	}
	for _, path := range writes {
		if temporaryName(path) != "" {
			r.createTemporary(path, r.unknownRelation(nil), false)
		} else if t := r.storedTable(path); t != nil {
			r.write(t, r.unknownRelation(nil).row, nil)
		}
	}
	if t := r.output(span); t != nil {
		r.create(t, "", r.unknownRelation(nil), true)
	}
}

// earlierReads returns what was read into the temporary tables and variables that are among the words of sql.
func (r *resolver) earlierReads(sql string) (reads []*value) {
	if len(r.temporary) == 0 && r.variables == nil {
		return nil
	}
	words := map[string]bool{}
	isBreak := func(c rune) bool { return c != '_' && !unicode.IsLetter(c) && !unicode.IsDigit(c) }
	for word := range strings.FieldsFuncSeq(strings.ToLower(sql), isBreak) {
		if t := r.temporary[word]; t != nil && !words[word] {
			reads = append(reads, r.current(&t.rows))
		}
		words[word] = true
	}
	for v := r.variables; v != nil; v = v.next {
		if r.spend(1); words[strings.ToLower(v.name)] {
			reads = append(reads, r.current(v))
		}
	}
	return reads
}
