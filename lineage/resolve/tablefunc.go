package resolve

import (
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage/digest"
	"github.com/dflineage/dflineage/lineage/googlesql"
	"github.com/dflineage/dflineage/lineage/types"
)

// argument is an argument of a routine: a value, or for a table function perhaps a table.
type argument struct {
	googlesql.Item
	value *value
	table *relation
}

// tableSource resolves a table function of a FROM clause or a pipe.
func (r *resolver) tableSource(source *googlesql.TableCall, input *relation, s *scope) relation {
	rel := r.tableCall(source.Call, input, s)
	if source.GQL != "" {
		rel.rows = r.step(digest.Of(string(source.GQL)), source.Span, nil, rel.rows)
	}
	return rel
}

// tableCall resolves a table function. In a pipe, input is its first table argument.
func (r *resolver) tableCall(call *googlesql.Call, input *relation, s *scope) relation {
	name := builtinName(call.Name)
	routine := r.routine(call.Name, name)
	first := len(r.visits)
	args := r.tableArguments(call, routine, input, s)
	if routine != nil && input == nil {
		r.checkArguments(call, routine, r.operandsSince(first))
	}
	if routine != nil && routine.Def.Query != nil {
		return r.callTableFunction(routine, call, args)
	}

	if routine == nil && !slices.Contains(tableFunctions, name) {
		r.noteUnknownFunction(call, name)
	}
	c := &builtinCall{resolver: r, call: call, args: args}
	var steering []*value
	for _, arg := range args {
		if arg.table == nil {
			c.operands = append(c.operands, arg.value)
			continue
		}
		c.operands = append(c.operands, arg.table.row)
		c.tables = append(c.tables, r.columnsOf(*arg.table, googlesql.Ident{Pos: call.Name[0].Pos}))
		steering = append(steering, arg.table.rows)
	}
	op := r.describeTableCall(call, name)
	// Any argument may decide the rows, but for the columns of a table that is passed on row by row.
	_, rowByRow := passedOn[name]
	deciding := []*value{op.hidden}
	for i, arg := range args {
		if arg.table == nil || !rowByRow || strings.HasSuffix(name, "_at_time") {
			deciding = append(deciding, c.operands[i])
		}
	}
	for i := range steering {
		steering[i] = r.step(listLabel, googlesql.Span{}, nil, steering[i])
	}
	step := r.step(op.label, call.Name.Extent(), r.list(listLabel, deciding...), steering...)
	defer r.during(r.during(op))
	row := r.recordValue(c.columns(name))
	return relation{row: row, rows: r.sequence(step, r.gather(unhashed, c.bounds...))}
}

func (r *resolver) tableArguments(call *googlesql.Call, routine *Routine, input *relation, s *scope) []argument {
	var args []argument
	for i, item := range call.Args {
		param := routine.param(item.Name.Name, i)
		if input != nil && param != nil && isTable(param.Type) {
			args, input = append(args, argument{table: input}), nil
			param = routine.param(item.Name.Name, len(args))
		}
		arg := argument{Item: item}
		table, isName := item.Value.(*googlesql.TableArg)
		query, isQuery := item.Value.(*googlesql.Subquery)
		switch {
		case isName && table.Model:
			r.readModel(table.Name)
			arg.value = r.scalar(types.Unknown)
			arg.value.op = r.operation(scanLabel, 0)
			arg.value.op.hidden = r.object(r.qualify(table.Name))
		case isName:
			arg.table = new(r.tableArgument(table))
		case isQuery && query.Kind == googlesql.ScalarSubquery && (param == nil || isTable(param.Type)):
			arg.table = new(r.query(query.Query, s))
		default:
			arg.value = r.noteArgument(param, item.Value, r.expr(item.Value, s))
		}
		args = append(args, arg)
	}
	switch {
	case input == nil:
		return args
	case routine != nil:
		return append(args, argument{table: input})
	}
	return slices.Insert(args, 0, argument{table: input})
}

func isTable(t *googlesql.Type) bool { return t != nil && t.Name == "TABLE" }

func (r *resolver) tableArgument(e *googlesql.TableArg) relation {
	if e.Model {
		r.readModel(e.Name)
		model := r.step(scanLabel, e.Span, r.object(r.qualify(e.Name)))
		return relation{row: r.scalar(types.Unknown), isValue: true, rows: model}
	}
	defer r.during(r.during(nil))
	rel, _ := r.table(e.Name)
	return rel
}

// consume returns a value computed from all of a relation.
func (r *resolver) consume(rel relation) *value { return r.scalar(types.Unknown, rel.row, rel.rows) }
