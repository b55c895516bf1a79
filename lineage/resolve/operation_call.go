package resolve

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage/digest"
	"github.com/dflineage/dflineage/lineage/googlesql"
)

// synonyms gives the one name under which a function with two is hashed.
var synonyms = map[string]string{
	"ceiling": "ceil", "character_length": "char_length", "ifnull": "coalesce", "power": "pow",
	"regexp_substr": "regexp_extract", "stddev": "stddev_samp", "substring": "substr", "variance": "var_samp",
}

// callTraits has what digests must know of built-in functions, beside their names.
var callTraits = withStrictFunctions(map[string]trait{
	"generate_uuid": perRow | random, "rand": perRow | random,

	"any_value": ordersOnly, "array_agg": ordersOnly, "array_concat_agg": ordersOnly,
	"row_number": ordersOnly, "string_agg": ordersOnly,
})

// strictFunctions are common functions that give NULL if any argument is NULL.
// One that is left out only costs a needless difference across an outer join.
const strictFunctions = `abs array_length byte_length ceil char_length concat date date_add date_diff date_sub
	date_trunc datetime datetime_add datetime_diff datetime_sub datetime_trunc div ends_with exp farm_fingerprint floor
	format_date format_datetime format_timestamp greatest ieee_divide json_extract_scalar json_value last_day least
	left length ln log log10 lower lpad ltrim md5 mod parse_date parse_datetime parse_timestamp pow regexp_contains
	regexp_extract regexp_replace replace reverse right round rpad rtrim safe_add safe_divide safe_multiply
	safe_subtract sha1 sha256 sha512 sign split sqrt starts_with strpos substr timestamp timestamp_add timestamp_diff
	timestamp_micros timestamp_millis timestamp_seconds timestamp_sub timestamp_trunc to_base64 to_hex trim trunc
	unix_date unix_micros unix_millis unix_seconds upper`

func withStrictFunctions(traits map[string]trait) map[string]trait {
	for name := range strings.FieldsSeq(strictFunctions) {
		traits[name] = strict
	}
	return traits
}

// describeCall completes the operation of a call, whose arguments have the given values.
func (r *resolver) describeCall(e *googlesql.Call, name string, routine *Routine, aggregates bool, args []*value) {
	op := r.op
	name = cmp.Or(synonyms[name], name)
	traits := callTraits[name]
	var hidden []*value
	switch {
	case routine != nil:
		op.label, traits = op.label.And(r.labelOfRoutine(routine)), 0
	case name == "": // nothing is known of it, so it may be as random as RAND, and may change without us seeing how
		hidden, traits = append(hidden, r.object(r.qualify(withoutSafe(e.Name)))), perRow
	default:
		op.label = op.label.Text(name)
	}
	isBuiltIn, countsRows := routine == nil && len(args) == 1, e.Star
	switch {
	case isBuiltIn && name == "array_length":
		r.describePresence(args[0])
	case isBuiltIn && name == "count" && args[0] != nil && args[0].op.is(neverNull) && !e.Distinct:
		countsRows, op.traits = true, op.traits|ignoresFirst // COUNT(1) is COUNT(*)
	}
	op.label = op.label.Flag(len(withoutSafe(e.Name)) < len(e.Name)).Flag(e.Distinct).Flag(countsRows)
	for i, arg := range e.Args {
		if arg.Name.Name != "" {
			op.label = op.label.Int(i).Text(strings.ToLower(arg.Name.Name))
		}
	}
	if e.Distinct || name == "nullif" { // these compare whole records
		hidden = append(hidden, args...)
	}
	if m := e.Modifiers; m != nil {
		op.label = op.label.Int(int(m.Nulls)).Flag(m.Where != nil).Flag(m.Min).And(labelOfOrder(m.OrderBy))
		if m.GroupBy != nil || m.Low != nil || m.Limit != nil || m.Aliased != nil {
			rest := googlesql.Modifiers{GroupBy: m.GroupBy, Low: m.Low, High: m.High, Limit: m.Limit}
			op.label = op.label.And(spelling(&googlesql.Call{Name: e.Name, Modifiers: &rest})).Int(len(m.Aliased))
		}
		op.label = op.label.Flag(m.Extreme != nil)
	}
	if traits&ordersOnly != 0 && (e.Modifiers == nil || e.Modifiers.OrderBy == nil) &&
		(e.Over == nil || e.Over.OrderBy == nil) {
		if order := r.orderOf(r.evaluation.over...); order != nil {
			hidden = append(hidden, order)
		}
	}
	op.traits |= traits & (strict | perRow | random)
	switch {
	case e.Over != nil:
		op.label, op.traits = op.label.Text("over"), op.traits|perRow
		op.stage = r.stage(r.evaluation.over, r.evaluation.beforeWindows)
	case aggregates:
		r.evaluation.aggregates, op.traits = true, op.traits|perRow
		fallthrough
	case op.is(perRow):
		op.stage = r.stage(r.evaluation.over, 0)
	}
	if hidden != nil {
		op.hidden = r.list(listLabel, hidden...)
	}
}

// describeKeyword adds an argument such as MONTH or WEEK(MONDAY) to the operation of its call.
func (r *resolver) describeKeyword(position int, word googlesql.Expr) {
	if name, ok := word.(*googlesql.Ident); ok {
		r.op.label = r.op.label.Int(position).Text(strings.ToLower(name.Name))
	} else {
		r.op.label = r.op.label.Int(position).And(spelling(word))
	}
}

// describeWindow adds a window, merged with the named ones that it builds on, to the operation of its call.
func (r *resolver) describeWindow(w *googlesql.Window, s *scope) {
	if r.op == nil {
		return
	}
	r.op.label = r.op.label.Int(len(w.PartitionBy)).And(labelOfOrder(w.OrderBy))
	if f := w.Frame; f != nil {
		bounds := r.list(listLabel, r.expr(f.From.Offset, s), r.expr(f.To.Offset, s))
		r.op.label = r.op.label.Flag(f.Range).Int(int(f.From.Kind)).Int(int(f.To.Kind))
		r.op.hidden = r.list(listLabel, r.op.hidden, bounds)
	}
}

// mergedWindow returns a window with the clauses of the named ones that it builds on.
func mergedWindow(w googlesql.Window, named []googlesql.NamedWindow) *googlesql.Window {
	for {
		i := slices.IndexFunc(named, func(n googlesql.NamedWindow) bool { return sameName(n.Name.Name, w.Base.Name) })
		if i < 0 {
			return &w
		}
		// A window builds only on earlier ones, which also rules out a cycle.
		base := named[i].Window
		w.Base, w.Frame, named = base.Base, cmp.Or(w.Frame, base.Frame), named[:i]
		w.PartitionBy = slices.Concat(base.PartitionBy, w.PartitionBy)
		w.OrderBy = slices.Concat(base.OrderBy, w.OrderBy)
	}
}

func labelOfOrder(keys []googlesql.OrderKey) (label digest.Sum) {
	for _, key := range keys {
		label = label.And(labelOfOrdering(key.Ordering))
	}
	return label
}

func labelOfOrdering(o googlesql.Ordering) digest.Sum {
	label := listLabel.Flag(o.Desc).Flag(o.NullsLast)
	if o.Collate != nil {
		label = label.And(spelling(o.Collate))
	}
	return label
}

// labelOfRoutine returns a hash of what decides a routine's result, but for a body in SQL, which is seen through.
func (r *resolver) labelOfRoutine(routine *Routine) digest.Sum {
	if label, known := r.routineLabels[routine]; known {
		return label
	}
	def := routine.Def
	label := digest.Of(def.Language).Flag(def.Aggregate).Flag(def.Remote).And(labelOfType(def.Returns))
	for _, param := range def.Params {
		label = label.And(labelOfType(param.Type)).Int(int(param.Mode)).Flag(param.NotAggregate)
		if def.Language != "" {
			label = label.Text(param.Name.Name)
		}
	}
	if def.Code != nil {
		label = label.Text(strings.TrimSpace(def.Code.Unquote()))
	}
	for _, tokens := range def.Traits {
		label = label.Text(string(tokens))
	}
	for _, option := range def.Options {
		if !sameName(option.Name.Name, "description") {
			label = label.Text(strings.ToLower(option.Name.Name)).And(spelling(option.Value))
		}
	}
	if r.routineLabels == nil {
		r.routineLabels = map[*Routine]digest.Sum{}
	}
	r.routineLabels[routine] = label
	return label
}

// describeTableCall returns the operation of a table function whose body is not known.
func (r *resolver) describeTableCall(call *googlesql.Call, name string) *operation {
	op := r.operation(callLabel.Text(name), perRow)
	if name == "" {
		op.hidden = r.object(r.qualify(call.Name))
	}
	for _, arg := range call.Args {
		op.label = op.label.Text(strings.ToLower(arg.Name.Name))
	}
	return op
}
