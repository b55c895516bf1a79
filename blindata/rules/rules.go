// Package rules holds the pre-processing rules of a query bucket, which rewrite
// BigQuery syntax that Blindata's parser does not read. Blindata applies each like
// Java's String.replaceAll, in an order that we cannot count on.
//
// Three habits make the order not matter. A rule accepts its input both before and
// after every other rule. It keeps or drops a run of spaces and comments whole. And a
// rule that removes a clause takes such a run (a gap) after it too, so two gaps never meet.
package rules

import (
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage/schema"
)

// All returns the rules as Blindata stores them: expression, "::::", replacement.
func All() []string {
	return slices.Concat(layout(), names(), dml(), expressions(), definitions(), otherShapes(), withoutLineage())
}

func layout() []string {
	const (
		newline    = `(?>\r\n?|\n)`
		untidy     = `(?=[\s\h]*+(?:--|#|/\*)|\h*+` + newline + `\h*+` + newline + `)`
		lastIndent = `[\r\n]\h*+(?!` + blank + `)`
	)
	return []string{
		// A gap with a comment or a blank line shrinks to a space and its last line break.
		anywhere(untidy+`(?:(?!`+lastIndent+`)`+blank+`)*+((?:`+lastIndent+`)?)`, " $2"),
		// SELECT a, FROM t
		anywhere(` , (FROM\b)`, " $2"),
	}
}

func names() []string {
	const (
		part = `([^.` + tick + `"\\]++)`
		// project takes any further dots, as in example.com:shop.
		project     = `([^` + tick + `"\\]+)`
		beforeTable = `(?:FROM|JOIN|INTO|USING|UPDATE|MERGE|INSERT|DELETE|` +
			`TABLE|VIEW|EXISTS|COPY|CLONE|LIKE|REFERENCES)`
	)
	return []string{
		// `project.dataset.table`, `dataset.table` and `name`
		anywhere(tick+project+`\.`+part+`\.`+part+tick, `"$2"."$3"."$4"`),
		anywhere(tick+part+`\.`+part+tick, `"$2"."$3"`),
		anywhere(tick+part+tick, `"$2"`),
		// FROM my-project.dataset.table. Where no table is expected, that is a subtraction.
		anywhere(`(`+beforeTable+` )[a-z]\w*+(?:-\w++)++\.`+qualified, "$2",
			`DISTINCT FROM\b`, `EXTRACT \( \w++ (?:\( \w++ \) )?FROM\b`),
	}
}

func dml() []string {
	return []string{
		atStart(`( (?:MERGE|INSERT))\b(?! INTO\b)`, "$1 INTO"),
		atStart(`( DELETE)\b(?! FROM\b)`, "$1 FROM"),
		anywhere(`(WHEN NOT MATCHED )BY TARGET `, "$2"),
		// Both clauses update or delete rows of the target, so their lineage is the same.
		anywhere(`(WHEN )NOT (MATCHED )BY SOURCE `, "$2$3"),
	}
}

func expressions() []string {
	var names []string
	for _, column := range schema.PseudoColumns {
		names = append(names, column.Name[1:])
	}
	pseudoColumn := `_(?:` + strings.Join(names, "|") + `)\b`
	return []string{
		// BIGNUMERIC '1.5'
		anywhere(`BIG(?:NUMERIC|DECIMAL) (?=['"`+tick+`])`, ""),
		// INTERVAL '1:30' HOUR TO MINUTE
		anywhere(`(INTERVAL `+quoted+` \w++ )TO \w++ `, "$2"),
		// f(name => value)
		anywhere(identifier+` => `, ""),
		// f(TABLE dataset.t). With no dataset, it could be a column named table and its alias.
		anywhere(`TABLE `+qualified+`(`+name+`)(?= [,)])`, "(SELECT * FROM $2)"),
		// ML.PREDICT(MODEL m, …)
		anywhere(`((?:ML|AI)\.\w++ \( )MODEL `+name, "$2NULL"),
		// t FOR SYSTEM_TIME AS OF time
		anywhere(`FOR SYSTEM(?:_| )TIME AS OF `+expressionUntil(`[,);]|\|>|(?:AS|OPTIONS)\b|`+afterTable), ""),
		// UNNEST(a) WITH OFFSET AS n, and not a CTE named offset
		anywhere(`WITH OFFSET (?!AS \()(?:AS )?(?:(?!`+afterTable+`)`+identifier+` )?`, ""),
		// a[0].b.c, which is read from the column a
		anywhere(`\](?:\.`+identifier+`)++`, "]"),
		// t.record.* and f(x).*, and not t.*. Only as the last column: one after it would
		// move up, and be linked to the wrong place wherever position counts.
		anywhere(`(\.\w++|[)\]])\.\*(?!\w)(?= (?:\)|(?:, )?FROM\b))`, "$2"),
		// t._TABLE_SUFFIX, which the catalog does not list
		anywhere(`(?:`+identifier+`\.){0,3}+`+pseudoColumn, "NULL", `AS `+pseudoColumn),
		// SELECT WITH DIFFERENTIAL_PRIVACY. Its OPTIONS go with all the others.
		anywhere(`(SELECT )WITH (?:DIFFERENTIAL_PRIVACY|AGGREGATION_THRESHOLD) (?!AS\b)`, "$2"),
	}
}

func definitions() []string {
	const layoutClause = `(?:PARTITION|CLUSTER) BY `
	return []string{
		// ARRAY<…> as a type, and not as the start of a value
		anywhere(`(?:ARRAY|STRUCT|RANGE) `+nested("<", ">", 6)+`(?! [(\[>'"`+tick+`])`, "STRING(1)"),
		anywhere(`((?:KEY|\)) )NOT ENFORCED `, "$2"),
		// OPTIONS (name = …), and not the columns of a table named options
		anywhere(`OPTIONS (?=\( (?:\)|`+identifier+` =))`+parentheses()+` `, ""),
		// PARTITION BY and CLUSTER BY, before the query and so never in a window
		atStart(`( CREATE\b(?:(?!AS\b|`+layoutClause+`)`+token+`)*+)`+
			layoutClause+expressionUntil(`;|(?:OPTIONS|WITH|AS)\b`), "$1"),
	}
}

func otherShapes() []string {
	const beforeQuery = `AS (?=\(|(?:SELECT|WITH|FROM)\b)`
	return []string{
		atStart(`( `+create+`)(?:SNAPSHOT )?(TABLE (?:IF NOT EXISTS )?`+name+` )(?:COPY|CLONE)\b`,
			"$1$2AS SELECT * FROM"),
		atStart(` (?:`+create+`(?:TABLE FUNCTION (?![.(]|AS\b)|MODEL\b)|EXPORT DATA\b)`+token+`*?`+beforeQuery, ""),
		atStart(`( )ASSERT\b(`+token+`*?)(?:AS r?`+quoted+` )?(`+end+`)`, "$1SELECT$2$3"),
	}
}

// withoutLineage turns statements that move no data into one that any parser reads and
// finds nothing in. It leaves a text with further statements alone.
func withoutLineage() []string {
	const starts = create + `(?:(?:AGGREGATE )?FUNCTION|(?:EXTERNAL )?SCHEMA|(?:SEARCH|VECTOR) INDEX|ROW ACCESS)|` +
		`ALTER|DROP|UNDROP|CALL|EXECUTE IMMEDIATE|LOAD DATA|EXPORT MODEL|GRANT|REVOKE`
	return []string{
		atStart(` (?:`+starts+`)\b(?:(?!;)`+token+`)*+`+end, "COMMIT"),
		// The semicolons of a procedure are inside it.
		atStart(` `+create+`PROCEDURE\b.*+`, "COMMIT"),
	}
}
