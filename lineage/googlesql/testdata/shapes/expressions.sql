SELECT a + b - c * d / e || f, g * h / i, -j.k, a | b << 1 + 2
--> [Select{[(a + b - ((c * d / e) || f)) (g * h / i) (- Dot{X:j Name:k}) (a | (b << (1 + 2)))]}]

SELECT NOT a = b AND c BETWEEN 1 AND 2 OR d IS NOT NULL, e IS DISTINCT FROM f
--> [Select{[(((NOT (a = b)) AND Between{X:c Low:1 High:2}) OR (IS NOT NULL d)) (e IS DISTINCT FROM f)]}]

SELECT a IN (1, 2), (a, b) IN ((1, 2)), a NOT IN UNNEST(b), a LIKE ANY ('x', 'y')
--> [Select{[In{Op:IN X:a List:[1 2]} In{Op:IN X:Struct{Fields:[a b] Tuple:true} List:[Struct{Fields:[1 2] Tuple:true}]}
--> In{Op:NOT IN X:a Array:b} In{Op:LIKE X:a List:['x' 'y']}]}]

SELECT a IN (SELECT 1), a IN ((SELECT 1), 2), a IN ((SELECT 1) UNION ALL (SELECT 2))
--> [Select{[In{Op:IN X:a Query:Subquery{Select{[1]}}} In{Op:IN X:a List:[Subquery{Select{[1]}} 2]} In{Op:IN X:a
--> Query:Subquery{SetOperation{First:Select{[1]} Steps:[SetStep{Select{[2]}}]}}}]}]

SELECT ((a)), ((SELECT 1) + 2), (((SELECT 1)) LIMIT 1), ((SELECT 1) |> DISTINCT)
--> [Select{[a (Subquery{Select{[1]}} + 2) Subquery{Query{Body:Select{[1]} Limit:Limit{1}}}
--> Subquery{Query{Body:Select{[1]} Pipes:[PipeDistinct{}]}}]}]

SELECT EXISTS(SELECT 1), ARRAY((SELECT 1) ORDER BY a), ARRAY<INT64>[1], [a][SAFE_OFFSET(0)].b['c']
--> [Select{[Subquery{Kind:2 Query:Select{[1]}} Subquery{Kind:1 Query:Query{Body:Select{[1]} OrderBy:[a]}}
--> Array{Elem:INT64 Elems:[1]} Index{X:Dot{X:Index{X:Array{[a]} At:0 Kind:2} Name:b} At:'c'}]}]

SELECT STRUCT(a AS b, c), STRUCT<a ARRAY<INT64>, DATE>([], d), a = .5
--> [Select{[Struct{[b=a c]} Struct{Type:Type{Name:STRUCT Fields:[ColumnDef{Name:a Type:Type{Name:ARRAY Elem:INT64}}
--> ColumnDef{DATE}]} Fields:[Array{} d]} (a = .5)]}]

SELECT CASE a WHEN 1 THEN b WHEN 2 THEN c ELSE d END, CASE WHEN a THEN b END
--> [Select{[Case{Operand:a When:[1 2] Then:[b c] Else:d} Case{When:[a] Then:[b]}]}]

SELECT SAFE_CAST(a AS STRING FORMAT f AT TIME ZONE z), DATE '2027-01-02', date, INTERVAL -n DAY
--> [Select{[Cast{Safe:true X:a Type:STRING Format:f Zone:z} Cast{Literal:true X:'2027-01-02' Type:DATE} date
--> Interval{X:(- n) Unit:DAY}]}]

SELECT EXTRACT(WEEK(MONDAY) FROM a AT TIME ZONE z), DATE_TRUNC(d, WEEK(MONDAY)), CURRENT_DATE
--> [Select{[Extract{Part:WEEK Weekday:MONDAY X:a Zone:z} Call{Name:DATE_TRUNC Args:[d Call{Name:WEEK Args:[MONDAY]}]}
--> Call{CURRENT_DATE}]}]

SELECT `p.d.f`(a), `p`.d.f(a), a.b.f(), (a).f(b).g(), a[0].(SAFE.LEFT)(1), `a.b`, `a\x41`
--> [Select{[Call{Name:p/d/f Args:[a]} Call{Name:p/d/f Args:[a]} Call{a/b/f} Call{Name:g Args:[Call{Name:f Args:[a
--> b]}]} Call{Name:SAFE/LEFT Args:[Index{X:a At:0} 1]} a.b aA]}]

SELECT f(x -> x + 1, (x, i) -> i, mode => 'm'), COUNT(*), COUNT(DISTINCT a)
--> [Select{[Call{Name:f Args:[Lambda{Params:[x] Body:(x + 1)} Lambda{Params:[x i] Body:i} mode='m']} Call{Name:COUNT
--> Star:true} Call{Name:COUNT Distinct:true Args:[a]}]}]

SELECT ARRAY_AGG(a IGNORE NULLS ORDER BY b DESC LIMIT 1), ANY_VALUE(a HAVING MAX b), MAX(a LIMIT 1)
--> [Select{[Call{Name:ARRAY_AGG Args:[a] Modifiers:Modifiers{Nulls:1 OrderBy:[OrderKey{Value:b
--> Ordering:Ordering{Desc:true NullsLast:true}}] Limit:Limit{1}}} Call{Name:ANY_VALUE Args:[a] Modifiers:Modifiers{b}}
--> Call{Name:MAX Args:[a] Modifiers:Modifiers{Limit{1}}}]}]

SELECT AVG(SUM(a) WHERE b GROUP BY c HAVING d), SUM(a) OVER (w PARTITION BY b ORDER BY c), f() OVER w
--> [Select{[Call{Name:AVG Args:[Call{Name:SUM Args:[a]}] Modifiers:Modifiers{Where:b GroupBy:GroupBy{[c]} Having:d}}
--> Call{Name:SUM Args:[a] Over:Window{Base:w PartitionBy:[b] OrderBy:[c]}} Call{Name:f Over:Window{w}}]}]

SELECT WITH(a AS 1, b AS a + 1, b), (WITH(a AS 1, a)), (WITH a AS (SELECT 1) FROM a)
--> [Select{[Let{Bindings:[a=1 b=(a + 1)] Body:b} Let{Bindings:[a=1] Body:a} Subquery{Query{With:With{[CTE{Name:a
--> Query:Select{[1]}}]} Body:a}}]}]

SELECT a[ORDINAL(1)], a[SAFE_ORDINAL(1)], a[OFFSET(1)], a[ordinal]
--> [Select{[Index{X:a At:1 Kind:3} Index{X:a At:1 Kind:4} Index{X:a At:1 Kind:1} Index{X:a At:ordinal}]}]
