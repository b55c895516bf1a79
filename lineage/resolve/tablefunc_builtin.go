package resolve

import (
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage/googlesql"
	"github.com/dflineage/dflineage/lineage/types"
)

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

// builtinCall is a call of a table function whose body is not known.
type builtinCall struct {
	*resolver
	call     *googlesql.Call
	args     []argument
	tables   []*record
	operands []*value
	// bounds are the arguments and columns that bound or match its rows.
	bounds []*value
}

// boundByValues notes that every argument but the tables decides the rows.
func (c *builtinCall) boundByValues() {
	for _, arg := range c.args {
		c.bounds = append(c.bounds, c.gather(filters, arg.value))
	}
}

func (c *builtinCall) columns(name string) *record {
	if len(c.tables) == 0 {
		return c.untraced()
	}
	input := c.tables[0]
	switch name {
	case "appends", "changes":
		c.boundByValues()
		out := c.cloneRecord(input)
		out.add(column{name: "_CHANGE_TYPE", value: c.scalar(types.String)},
			column{name: "_CHANGE_TIMESTAMP", value: c.scalar(types.Timestamp)})
		if name == "changes" {
			out.add(column{name: "_CHANGE_IS_FOR_UPDATE", value: c.scalar(types.Bool)})
		}
		return out
	case "range_sessionize":
		out := c.cloneRecord(input)
		ranges := c.pick(input, c.names("range_column", 1))
		partitions := c.node(windows, c.pick(input, c.names("partitioning_columns", 2)))
		out.add(column{name: "session_range", value: c.scalar(types.Range, ranges, partitions)})
		return out
	case "ml.features_at_time", "ml.entity_features_at_time":
		return c.featuresAtTime(input)
	case "gap_fill":
		c.boundByValues()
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
	if strings.HasPrefix(name, "ml.") || strings.HasPrefix(name, "ai.") { // it reads only what it is given
		return c.generated(AnyName)
	}
	return c.untraced()
}

// untraced returns the columns of a function whose body is not known. Each takes all the arguments, and may have
// any other source.
func (c *builtinCall) untraced() *record {
	name := joinPath(c.call.Name)
	other := c.unknown(c.newGap(ColumnsUnavailable, c.call.Name[0].Pos, name, returnsUnknown, name))
	other.op = c.operation(otherLabel, 0) // for a digest, the call itself says all that is known
	c.operands = append(c.operands, other)
	return c.generated(AnyName)
}

const returnsUnknown = "the columns that %s returns are not known"

// generated returns unknown columns, each computed from all the arguments.
func (c *builtinCall) generated(mayHave func(string) bool) *record {
	name := joinPath(c.call.Name)
	gap := c.newGap(ColumnsUnavailable, c.call.Name[0].Pos, name, returnsUnknown, name)
	return c.openRecord(c.noteValue(ColumnSite, name, c.call, c.opaque(c.operands...)), mayHave, gap)
}

func (c *builtinCall) passOn(input *record, added string) *record {
	if added == "*" && len(input.rests) > 0 {
		added = c.modelOutputs()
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
			if added != "*" {
				in.rest = in.rest.without(isAdded)
			}
		}
		out.add(in)
	}
	return out
}

// modelOutputs returns the patterns of the columns that a model adds. It is * if the call names them in
// a text that is not constant, so that any name may be the model's or the input's.
func (c *builtinCall) modelOutputs() string {
	for _, arg := range c.args {
		options := []googlesql.Item{arg.Item}
		if list, ok := arg.Value.(*googlesql.Struct); ok {
			options = list.Fields
		}
		for _, option := range options {
			if sameName(nameOf(option), "output_schema") {
				return c.schemaNames(option.Value)
			}
		}
	}
	return modelOutputs
}

func (c *builtinCall) schemaNames(e googlesql.Expr) string {
	columns, _ := c.constant(e)
	c.spend(len(columns))
	create, ok := googlesql.Parse("CREATE TABLE t (" + columns + ")")[0].(*googlesql.CreateTable)
	if !ok || len(create.Columns) == 0 {
		return "*"
	}
	names := make([]string, len(create.Columns))
	for i, def := range create.Columns {
		names[i] = def.Name.Name
	}
	return strings.Join(names, " ") + " status full_response"
}

// featuresAtTime gives the latest features of each entity before a time, and that time in place of theirs.
func (c *builtinCall) featuresAtTime(features *record) *record {
	column := func(of *record, name string) *value {
		if _, how := c.member(of, name); how == absent { // BigQuery's own message says it better
			return c.scalar(types.Unknown)
		}
		return c.column(of, googlesql.Ident{Pos: c.call.Name[0].Pos, Name: name})
	}
	entity, cutoff := column(features, "entity_id"), c.scalar(types.Timestamp, c.argument("time", 1).value)
	if len(c.tables) > 1 {
		cutoff = column(c.tables[1], "time")
		c.bounds = append(c.bounds, c.node(joins, entity, column(c.tables[1], "entity_id")))
	}
	c.boundByValues()
	c.bounds = append(c.bounds, c.node(windows, entity), c.node(filters, column(features, "feature_timestamp"), cutoff))
	out := c.cloneRecord(features)
	if _, how := c.member(out, "feature_timestamp"); how != absent {
		out.columns[c.expose(out, googlesql.Ident{Pos: c.call.Name[0].Pos, Name: "feature_timestamp"})].value = cutoff
	}
	return out
}

// argument returns the one with a keyword, or else at a position. It is zero if there is none.
func (c *builtinCall) argument(keyword string, position int) argument {
	if i := slices.IndexFunc(c.args, func(arg argument) bool { return sameName(arg.Name.Name, keyword) }); i >= 0 {
		return c.args[i]
	}
	if position >= 0 && position < len(c.args) && c.args[position].Name.Name == "" {
		return c.args[position]
	}
	return argument{}
}

// names returns the column names that an argument gives as text: one, an array, or an array of pairs.
func (c *builtinCall) names(keyword string, position int) []googlesql.Ident {
	list := []googlesql.Expr{c.argument(keyword, position).Value}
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
	c.bounds = append(c.bounds, c.node(joins, compared...))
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
