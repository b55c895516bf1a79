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

// passedOn lists the built-in table functions that return their input table, with
// the columns that they add. One that ends in * is a prefix. Which of them a call
// has depends on its model and options, so they are offered only to a query that names them.
var passedOn = map[string]string{
	"ai.generate_embedding":      "embedding statistics status trial_id video_*",
	"ai.generate_table":          "*",
	"ai.generate_text":           "result rai_result grounding_result statistics full_response status",
	"external_object_transform":  "signed_url",
	"ml.annotate_image":          "ml_annotate_image_*",
	"ml.detect_anomalies":        "*",
	"ml.entity_features_at_time": "",
	"ml.explain_predict":         "*",
	"ml.features_at_time":        "",
	"ml.generate_embedding":      "ml_generate_embedding_* trial_id",
	"ml.generate_text":           "ml_generate_text_*",
	"ml.generate_text_embedding": "text_embedding statistics ml_embed_text_*",
	"ml.predict":                 "*",
	"ml.process_document":        "*",
	"ml.recommend":               "predicted_* trial_id",
	"ml.reconstruction_loss":     "mean_* trial_id",
	"ml.transcribe":              "transcripts ml_transcribe_*",
	"ml.translate":               "ml_translate_*",
	"ml.understand_text":         "ml_understand_text_*",
}

// modelOutputs tells a model's columns from its input's where neither is known.
const modelOutputs = `predicted_* ml_* centroid_id nearest_centroids_distance principal_component_* latent_col_*
	trial_id probability top_feature_attributions baseline_prediction_value prediction_value approximation_error
	is_anomaly anomaly_probability lower_bound upper_bound mean_squared_error normalized_distance full_response`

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
	args := r.tableArguments(call, routine, input, s)
	if routine != nil && routine.Def.Query != nil {
		return r.callTableFunction(routine, call, args)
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
	return relation{row: r.recordValue(c.columns(name)), rows: step}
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
			arg.value = r.expr(item.Value, s)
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

// builtinCall is a call of a table function whose body is not known.
type builtinCall struct {
	*resolver
	call     *googlesql.Call
	args     []argument
	tables   []*record
	operands []*value
}

func (c *builtinCall) columns(name string) *record {
	if len(c.tables) == 0 {
		return c.generated(AnyName)
	}
	input := c.tables[0]
	switch name {
	case "appends", "changes":
		out := c.cloneRecord(input)
		out.add(column{name: "_CHANGE_TYPE", value: c.scalar(types.String)},
			column{name: "_CHANGE_TIMESTAMP", value: c.scalar(types.Timestamp)})
		if name == "changes" {
			out.add(column{name: "_CHANGE_IS_FOR_UPDATE", value: c.scalar(types.Bool)})
		}
		return out
	case "range_sessionize":
		out := c.cloneRecord(input)
		out.add(column{name: "session_range", value: c.scalar(types.Range, c.pick(input, c.names("range_column", 1)))})
		return out
	case "gap_fill":
		return c.gapFill(input)
	case "vector_search", "ai.search":
		return c.search(input)
	case "ai.forecast", "ai.detect_anomalies":
		out := c.pick(input, c.names("id_cols", -1)).record
		out.add(c.generated(AnyName).columns...)
		return out
	case "graph_table":
		return c.graphTable()
	}
	if added, ok := passedOn[name]; ok {
		return c.passOn(input, added)
	}
	return c.generated(AnyName)
}

// generated returns unknown columns, each computed from all the arguments.
func (c *builtinCall) generated(mayHave func(string) bool) *record {
	name := joinPath(c.call.Name)
	gap := c.newGap(ColumnsUnavailable, c.call.Name[0].Pos, name, "the columns that %s returns are not known", name)
	return c.openRecord(c.opaque(c.operands...), mayHave, gap)
}

func (c *builtinCall) passOn(input *record, added string) *record {
	if added == "" {
		return input
	}
	if added == "*" && len(input.rests) > 0 {
		added = modelOutputs
	}
	patterns := strings.Fields(added)
	isAdded := func(name string) bool {
		return slices.ContainsFunc(patterns, func(pattern string) bool {
			prefix, isPrefix := strings.CutSuffix(pattern, "*")
			return sameName(name, prefix) || isPrefix && strings.HasPrefix(strings.ToLower(name), prefix)
		})
	}
	out := c.generated(isAdded)
	for _, in := range input.columns {
		if in.rest != nil {
			in.rest = in.rest.without(isAdded)
		}
		out.add(in)
	}
	return out
}

// names returns the column names that an argument gives as text: one, an array, or an array of pairs.
func (c *builtinCall) names(keyword string, position int) []googlesql.Ident {
	i := slices.IndexFunc(c.args, func(arg argument) bool { return sameName(arg.Name.Name, keyword) })
	if i < 0 && position >= 0 && position < len(c.args) && c.args[position].Name.Name == "" {
		i = position
	}
	if i < 0 {
		return nil
	}
	list := []googlesql.Expr{c.args[i].Value}
	if array, ok := list[0].(*googlesql.Array); ok {
		list = array.Elems
	}
	var names []googlesql.Ident
	for _, e := range list {
		if pair, ok := e.(*googlesql.Struct); ok && len(pair.Fields) > 0 {
			e = pair.Fields[0].Value
		}
		if name, ok := text(e); ok {
			names = append(names, googlesql.Ident{Pos: c.call.Name[0].Pos, Name: name})
		}
	}
	return names
}

// pick returns a record of the named columns.
func (c *builtinCall) pick(from *record, names []googlesql.Ident) *value {
	out := c.newRecord(len(names))
	for _, name := range names {
		out.add(column{name: name.Name, value: c.column(from, name)})
	}
	return c.recordValue(out)
}

// gapFill keeps the partitioning columns, and fills in times and values.
func (c *builtinCall) gapFill(input *record) *record {
	partitions, filled := c.names("partitioning_columns", -1), c.names("value_columns", -1)
	kept := c.recordValue(input)
	if len(filled) > 0 {
		kept = c.pick(input, slices.Concat(c.names("ts_column", 1), partitions, filled))
	}
	isPartition := among(partitions)
	return c.mapFields(kept, func(i int, v *value) *value {
		if isPartition(kept.record.columns[i].name) {
			return v
		}
		return c.blend(computed, nil, v)
	}).record
}

func (c *builtinCall) search(base *record) *record {
	out := c.newRecord(3)
	searched := c.names("column_to_search", 1)
	compared := []*value{c.pick(base, searched)}
	if len(c.tables) > 1 {
		query := c.recordValue(c.tables[1])
		switch names := c.names("query_column_to_search", 3); {
		case len(names) > 0:
			compared = append(compared, c.pick(query.record, names))
		case len(query.record.columns) == 1 && query.record.hasKnown():
			compared = append(compared, query)
		default:
			compared = append(compared, c.pick(query.record, searched))
		}
		out.add(column{name: "query", value: query})
	}
	for _, arg := range c.args {
		compared = append(compared, arg.value)
	}
	out.add(column{name: "base", value: c.recordValue(base)},
		column{name: "distance", value: c.scalar(types.Float64, compared...)})
	return out
}

// graphTable has the columns that the query names, but a graph's properties are not traced.
func (c *builtinCall) graphTable() *record {
	gap := c.newGap(ColumnsUnavailable, c.call.Name[0].Pos, "GRAPH_TABLE", "the properties of a graph are not traced")
	out := c.openRecord(c.unknown(gap), AnyName, gap)
	for _, arg := range c.args[1:] {
		if arg.Name.Name != "" {
			out.add(column{name: arg.Name.Name, value: c.unknown(gap)})
		}
	}
	return out
}
