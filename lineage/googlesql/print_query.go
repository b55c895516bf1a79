package googlesql

import (
	"slices"
	"strings"
)

func (q *Query) print(w *printer) {
	w.when(q.With != nil, q.With, " ")
	if from, ok := q.Body.(*From); ok && q.OrderBy == nil && q.Limit == nil {
		w.put("FROM ", from)
	} else {
		w.term(q.Body)
	}
	list(w, " ORDER BY ", q.OrderBy, "")
	optional(w, " ", q.Limit)
	for _, op := range q.Pipes {
		_, isCall := op.(*TableCall)
		w.put(choose(isCall, " |> CALL ", " |> "), op)
	}
}

// term prints a body where a set operator or ORDER BY may follow. A *From in that place is TABLE name.
func (w *printer) term(body QueryBody) {
	switch body := body.(type) {
	case *Query:
		w.put("(", body, ")")
	case *From:
		w.put("TABLE ", body)
	default:
		w.put(body)
	}
}

func (cte CTE) print(w *printer) { w.put(cte.Name, " AS (", cte.Query, ")") }

func (w *printer) selectQuery(s *Select) {
	w.put("SELECT")
	optional(w, " ", s.Privacy)
	w.when(s.Distinct, " DISTINCT")
	w.put([...]string{AsStruct: " AS STRUCT", AsValue: " AS VALUE"}[s.As])
	list(w, " ", s.Items, "")
	optional(w, " FROM ", s.From)
	optional(w, " WHERE ", s.Where)
	optional(w, " ", s.GroupBy)
	optional(w, " HAVING ", s.Having)
	optional(w, " QUALIFY ", s.Qualify)
	list(w, " WINDOW ", s.Windows, "")
}

func (p *Privacy) print(w *printer) {
	w.put("WITH ", p.Kind)
	w.options(p.Options)
}

func (item SelectItem) print(w *printer) {
	if item.Star == nil {
		w.put(item.Item)
		return
	}
	if item.Value != nil {
		w.receiver(item.Value)
		w.put(".")
	}
	w.put(item.Star)
}

func (s *Star) print(w *printer) {
	w.put("*")
	list(w, " EXCEPT (", s.Except, ")")
	list(w, " REPLACE (", s.Replace, ")")
}

func (n NamedWindow) print(w *printer) { w.put(n.Name, " AS ", n.Window) }

func (g *GroupBy) print(w *printer) { w.groupBy(g, nil) }

func (w *printer) groupBy(g *GroupBy, sorted []Sorted) {
	w.put("GROUP BY ")
	w.when(g.All, "ALL")
	if g.Groupings == nil {
		sortedList(w, g.Keys, sorted)
	}
	keys := 0
	listFunc(w, "", g.Groupings, "", func(grouping Grouping) {
		first := keys
		keys += w.grouping(g, grouping)
		w.ordering(sorted, first)
	})
}

// grouping returns how many keys it printed.
func (w *printer) grouping(of *GroupBy, g Grouping) (keys int) {
	if g.Kind == GroupingKey {
		w.put(of.Keys[g.Key])
		return 1
	}
	w.put([...]string{Rollup: "ROLLUP", Cube: "CUBE", GroupingSets: "GROUPING SETS "}[g.Kind], "(")
	listFunc(w, "", g.Elems, "", func(elem Grouping) { keys += w.grouping(of, elem) })
	w.put(")")
	return keys
}

func sortedList[T any](w *printer, nodes []T, sorted []Sorted) {
	for i, node := range nodes {
		w.when(i > 0, ", ")
		w.put(node)
		w.ordering(sorted, i)
	}
}

// ordering prints how an item or key of AGGREGATE orders the rows, if it does.
func (w *printer) ordering(sorted []Sorted, index int) {
	i, found := slices.BinarySearchFunc(sorted, index, func(s Sorted, index int) int { return s.Index - index })
	if found {
		w.put(sorted[i].Ordering)
		w.when(sorted[i].Ordering == Ordering{}, " ASC")
	}
}

func (s *SetOperation) print(w *printer) {
	w.term(s.First)
	for _, step := range s.Steps {
		w.put(" ", step)
	}
}

var joinWords = [...]string{LeftJoin: "LEFT ", RightJoin: "RIGHT ", FullJoin: "FULL "}

func (s SetStep) print(w *printer) {
	w.setOperator(s)
	w.setOperand(s.Right)
}

func (w *printer) setOperator(s SetStep) {
	w.when(s.Common, "INNER ")
	w.put(joinWords[s.Keep], [...]string{Union: "UNION", Intersect: "INTERSECT", Except: "EXCEPT"}[s.Op])
	w.put(choose(s.Distinct, " DISTINCT ", " ALL "))
	w.when(s.ByName, "BY NAME ")
	list(w, "ON (", s.On, ") ")
}

// setOperand prints a right side, in parentheses even if it is a SELECT, as a pipe operator needs them.
func (w *printer) setOperand(body QueryBody) {
	if s, ok := body.(*Select); ok {
		w.put("(", s, ")")
	} else {
		w.term(body)
	}
}

func (w *printer) source(source Source) {
	switch s := source.(type) {
	case *From:
		w.fromItem(s.First)
		for i := range s.Joins {
			w.put(" ", &s.Joins[i])
		}
	case *TableName:
		w.tableName(s)
		w.alias(s.Alias)
		w.when(s.Offset.Name != "", " WITH OFFSET AS ", s.Offset)
		optional(w, " FOR SYSTEM_TIME AS OF ", s.AsOf)
	case *Unnest:
		w.put("UNNEST(", s.Array, ")")
		w.alias(s.Alias)
		w.when(s.Offset.Name != "", " WITH OFFSET AS ", s.Offset)
	case *Derived:
		w.put(choose(s.Lateral, "LATERAL (", "("), s.Query, ")")
		w.alias(s.Alias)
	case *TableCall:
		if s.GQL != "" {
			w.put("GRAPH_TABLE(", s.Call.Args[0].Value.(*TableArg).Name, " ", s.GQL, ")")
		} else {
			w.put(s.Call.Name)
			w.arguments(s.Call)
		}
		w.alias(s.Alias)
	case *Reshaped:
		w.fromItem(s.Input)
		w.put(" ", s.Operator)
		w.alias(s.Alias)
	case *Sampled:
		w.fromItem(s.Input)
		w.put(" ", s.Sample)
	}
}

func (w *printer) fromItem(source Source) {
	if _, isJoin := source.(*From); isJoin {
		w.put("(", source, ")")
	} else {
		w.source(source)
	}
}

func (w *printer) tableName(t *TableName) {
	if !t.Quoted {
		w.put(t.Name)
		return
	}
	parts := make([]string, len(t.Name))
	for i, part := range t.Name {
		parts[i] = part.Name
	}
	w.name(strings.Join(parts, "."))
}

func (w *printer) pipe(op Pipe) {
	switch op := op.(type) {
	case *Select:
		w.selectQuery(op)
	case *With:
		list(w, choose(op.Recursive, "WITH RECURSIVE ", "WITH "), op.Tables, "")
	case *Join:
		w.put(choose(op.Cross, "CROSS ", joinWords[op.Kind]), "JOIN ")
		w.fromItem(op.Right)
		optional(w, " ON ", op.On)
		list(w, " USING (", op.Using, ")")
	case *Limit:
		w.put("LIMIT ", op.Count)
		optional(w, " OFFSET ", op.Offset)
	case *Sample:
		w.put("TABLESAMPLE ", Ident{Name: op.Method}, " (", op.Size, choose(op.Rows, " ROWS)", " PERCENT)"))
		w.when(op.Seed != nil, " REPEATABLE (", op.Seed, ")")
	case *PipeExtend:
		list(w, "EXTEND ", op.Items, "")
		list(w, " WINDOW ", op.Windows, "")
	case *PipeSet:
		w.settings("SET ", op.Items, "")
	case *PipeDrop:
		list(w, "DROP ", op.Names, "")
	case *PipeRename:
		for i := range op.Old {
			w.put(choose(i == 0, "RENAME ", ", "), op.Old[i], " AS ", op.New[i])
		}
	case *PipeAs:
		w.put("AS ", op.Alias)
	case *PipeWhere:
		w.put("WHERE ", op.Condition)
	case *PipeAssert:
		w.put("ASSERT ", op.Condition)
		list(w, ", ", op.Message, "")
	case *PipeAggregate:
		w.put("AGGREGATE ")
		w.when(op.Privacy != nil, op.Privacy, " ")
		sortedList(w, op.Items, op.SortedItems)
		if op.GroupBy != nil {
			w.when(op.Items != nil, " ")
			w.groupBy(op.GroupBy, op.SortedKeys)
		}
	case *PipeDistinct:
		w.put("DISTINCT")
	case *PipeOrderBy:
		list(w, "ORDER BY ", op.Keys, "")
	case *PipeSetOperation:
		w.setOperator(op.Steps[0])
		listFunc(w, "", op.Steps, "", func(step SetStep) { w.setOperand(step.Right) })
	case *Pivot:
		list(w, "PIVOT(", op.Aggregates, " FOR ")
		w.operand(op.For, precBitOr)
		list(w, " IN (", op.In, "))")
	case *Unpivot:
		list(w, choose(op.IncludeNulls, "UNPIVOT INCLUDE NULLS ((", "UNPIVOT(("), op.Values, ") FOR ")
		w.put(op.Label)
		list(w, " IN (", op.In, "))")
	case *MatchRecognize:
		w.matchRecognize(op)
	}
}

func (in UnpivotColumns) print(w *printer) {
	list(w, "(", in.Columns, ")")
	if in.Label != nil {
		w.put(" AS ")
		w.operand(in.Label, precUnary)
	}
}

func (w *printer) matchRecognize(op *MatchRecognize) {
	w.put("MATCH_RECOGNIZE(")
	list(w, "PARTITION BY ", op.PartitionBy, " ")
	list(w, "ORDER BY ", op.OrderBy, " ")
	list(w, "MEASURES ", op.Measures, " ")
	w.when(op.Overlaps, "AFTER MATCH SKIP TO NEXT ROW ")
	w.put("PATTERN ", op.Pattern)
	w.definitions(" DEFINE ", op.Define)
	w.options(op.Options)
	w.put(")")
}
