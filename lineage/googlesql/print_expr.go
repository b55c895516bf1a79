package googlesql

import "slices"

func (w *printer) expr(e Expr) {
	switch e := e.(type) {
	case *Ident:
		w.name(e.Name)
	case *Literal:
		w.put(e.Canonical())
	case *Dot:
		w.receiver(e.X)
		w.put(".", e.Name)
	case *Index:
		w.receiver(e.X)
		if e.Kind == BareIndex {
			w.put("[", e.At, "]")
		} else {
			w.put("[", indexWords[e.Kind-OffsetIndex], "(", e.At, ")]")
		}
	case *Unary:
		w.unary(e)
	case *Operation:
		for i, x := range e.Operands {
			if i > 0 {
				w.put(" ", e.Ops[i-1].String(), " ")
			}
			w.operand(x, precedenceOf(e)+1)
		}
	case *Between:
		w.operand(e.X, precBitOr)
		w.when(e.Not, " NOT")
		w.bounds(e.Low, e.High)
	case *In:
		w.operand(e.X, precBitOr)
		w.put(" ", e.Op.String())
		w.when(e.Op != OpIn && e.Op != OpNotIn, choose(e.All, " ALL", " ANY"))
		list(w, " (", e.List, ")")
		optional(w, " ", e.Query)
		w.when(e.Array != nil, " UNNEST(", e.Array, ")")
	case *Interval:
		w.put("INTERVAL ", e.X, " ", Ident{Name: e.Unit})
		optional(w, " TO ", Ident{Name: e.To})
	case *Case:
		w.put("CASE")
		optional(w, " ", e.Operand)
		for i := range e.When {
			w.put(" WHEN ", e.When[i], " THEN ", e.Then[i])
		}
		optional(w, " ELSE ", e.Else)
		w.put(" END")
	case *Cast:
		w.cast(e)
	case *Extract:
		w.put("EXTRACT(", Ident{Name: e.Part})
		w.when(e.Weekday != "", "(", Ident{Name: e.Weekday}, ")")
		w.put(" FROM ", e.X)
		optional(w, " AT TIME ZONE ", e.Zone)
		w.put(")")
	case *Call:
		w.functionName(e.Name)
		w.arguments(e)
	case *Lambda:
		list(w, "(", e.Params, ") -> ")
		w.put(e.Body)
	case *TableArg:
		w.put(choose(e.Model, "MODEL ", "TABLE "), e.Name)
	case *Array:
		w.when(e.Elem != nil, "ARRAY<", e.Elem, ">")
		w.put("[")
		join(w, e.Elems, ", ")
		w.put("]")
	case *Struct:
		w.when(e.Type == nil && !e.Tuple, "STRUCT")
		w.when(e.Type != nil, e.Type)
		w.put("(")
		join(w, e.Fields, ", ")
		w.put(")")
	case *Subquery:
		w.put([...]string{ArraySubquery: "ARRAY", ExistsSubquery: "EXISTS"}[e.Kind], "(", e.Query, ")")
	case *Let:
		w.definitions("WITH(", e.Bindings)
		w.put(", ", e.Body, ")")
	}
}

func precedenceOf(e Expr) precedence {
	switch e := e.(type) {
	case *Unary:
		return operators[e.Op].precedence
	case *Operation:
		return operators[e.Ops[0]].precedence
	case *Between, *In:
		return precCompare
	}
	return precPrimary
}

// operand prints an expression, in parentheses if it binds less tightly than lowest.
func (w *printer) operand(e Expr, lowest precedence) {
	if precedenceOf(e) < lowest {
		w.put("(", e, ")")
	} else {
		w.expr(e)
	}
}

// receiver prints what a dot or a subscript follows. A number or a system variable would take the dot as its own.
func (w *printer) receiver(e Expr) {
	if _, ok := e.(*Literal); ok {
		w.put("(", e, ")")
	} else {
		w.operand(e, precPrimary)
	}
}

func (w *printer) unary(e *Unary) {
	switch {
	case e.Op >= OpIsNull:
		w.operand(e.X, precBitOr)
		w.put(" ", e.Op.String())
	case e.Op == OpNot:
		w.put("NOT ")
		w.operand(e.X, precNot)
	default:
		w.put(e.Op.String())
		w.operand(e.X, precPrimary)
	}
}

func (w *printer) bounds(low, high Expr) {
	w.put(" BETWEEN ")
	w.operand(low, precBitOr)
	w.put(" AND ")
	w.operand(high, precBitOr)
}

func (w *printer) cast(e *Cast) {
	if e.Literal {
		w.put(e.Type, " ", e.X)
		return
	}
	w.put(choose(e.Safe, "SAFE_CAST(", "CAST("), e.X, " AS ", e.Type)
	optional(w, " FORMAT ", e.Format)
	optional(w, " AT TIME ZONE ", e.Zone)
	w.put(")")
}

// functionName leaves IF, CURRENT_DATE and the like unquoted.
func (w *printer) functionName(name Path) {
	first := name[0].Name
	if len(name) == 1 && (isNiladic(first) || wordKind(first).isFunctionName()) {
		w.put(first)
	} else {
		w.put(name)
	}
}

// arguments prints a call from its parenthesis on.
func (w *printer) arguments(e *Call) {
	w.put("(")
	w.when(e.Distinct, "DISTINCT ")
	w.when(e.Star, "*")
	for i, arg := range e.Args {
		w.when(i > 0 || e.Star, ", ")
		if arg.Name.Name == "" || e.Modifiers != nil && slices.Contains(e.Modifiers.Aliased, i) {
			w.put(arg)
		} else {
			w.put(arg.Name, " => ", arg.Value)
		}
	}
	optional(w, "", e.Modifiers)
	w.put(")")
	optional(w, " OVER ", e.Over)
}

func (m *Modifiers) print(w *printer) {
	w.put([...]string{IgnoreNulls: " IGNORE NULLS", RespectNulls: " RESPECT NULLS"}[m.Nulls])
	optional(w, " WHERE ", m.Where)
	optional(w, " ", m.GroupBy)
	optional(w, " HAVING ", m.Having)
	optional(w, choose(m.Min, " HAVING MIN ", " HAVING MAX "), m.Extreme)
	if m.Low != nil {
		w.put(" CLAMPED")
		w.bounds(m.Low, m.High)
	}
	list(w, " ORDER BY ", m.OrderBy, "")
	optional(w, " ", m.Limit)
}

func (key OrderKey) print(w *printer) { w.put(key.Value, key.Ordering) }

func (o Ordering) print(w *printer) {
	optional(w, " COLLATE ", o.Collate)
	w.when(o.Desc, " DESC")
	w.when(o.NullsLast != o.Desc, choose(o.NullsLast, " NULLS LAST", " NULLS FIRST"))
}

func (window *Window) print(w *printer) {
	w.put("(")
	open := w.Len()
	space := func() string { return choose(w.Len() > open, " ", "") }
	w.when(window.Base.Name != "", window.Base)
	list(w, space()+"PARTITION BY ", window.PartitionBy, "")
	list(w, space()+"ORDER BY ", window.OrderBy, "")
	optional(w, space(), window.Frame)
	w.put(")")
}

func (f *Frame) print(w *printer) {
	w.put(choose(f.Range, "RANGE", "ROWS"), " BETWEEN ", f.From, " AND ", f.To)
}

func (b Bound) print(w *printer) {
	w.when(b.Offset == nil && b.Kind != CurrentRow, "UNBOUNDED")
	optional(w, "", b.Offset)
	w.put([...]string{CurrentRow: "CURRENT ROW", Preceding: " PRECEDING", Following: " FOLLOWING"}[b.Kind])
}
