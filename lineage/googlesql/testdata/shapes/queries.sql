SELECT DISTINCT AS STRUCT a b, t.*, * EXCEPT (c) REPLACE (1 AS d), FROM t WHERE e HAVING f QUALIFY g
--> [Select{Distinct:true As:1 Items:[b=a SelectItem{Item:t Star:Star{}} SelectItem{Item:<nil> Star:Star{Except:[c]
--> Replace:[d=1]}}] From:t Where:e Having:f Qualify:g}]

SELECT * FROM t GROUP BY a, ROLLUP(b, (c, d)), GROUPING SETS ((), CUBE(e), GROUPING(f))
--> [Select{Items:[SelectItem{Item:<nil> Star:Star{}}] From:t GroupBy:GroupBy{Keys:[a b c d e Call{Name:GROUPING
--> Args:[f]}] Groupings:[Grouping{} Grouping{Kind:2 Elems:[Grouping{1} Grouping{Kind:1 Elems:[Grouping{2}
--> Grouping{3}]}]} Grouping{Kind:4 Elems:[Grouping{1} Grouping{Kind:3 Elems:[Grouping{4}]} Grouping{5}]}]}}]

SELECT AS VALUE a FROM t GROUP BY ALL WINDOW w AS (ORDER BY b) ORDER BY c LIMIT 1
--> [Query{Body:Select{As:2 Items:[a] From:t GroupBy:GroupBy{All:true} Windows:[NamedWindow{Name:w Window:Window{[b]}}]}
--> OrderBy:[c] Limit:Limit{1}}]

WITH RECURSIVE a AS (SELECT 1), b AS (TABLE d.t) (SELECT * EXCEPT DISTINCT SELECT 2)
--> [Query{With:With{Recursive:true Tables:[CTE{Name:a Query:Select{[1]}} CTE{Name:b Query:d/t}]}
--> Body:SetOperation{First:Select{[SelectItem{Item:<nil> Star:Star{}}]} Steps:[SetStep{Op:2 Distinct:true
--> Right:Select{[2]}}]}}]

SELECT 1 FROM t LEFT UNION ALL BY NAME ON (a) SELECT 2 FULL OUTER INTERSECT DISTINCT CORRESPONDING SELECT 3
--> [SetOperation{First:Select{Items:[1] From:t} Steps:[SetStep{ByName:true Keep:1 On:[a] Right:Select{[2]}}
--> SetStep{Op:1 Distinct:true ByName:true Keep:3 Right:Select{[3]}}]}]

SELECT 1 OUTER UNION ALL CORRESPONDING BY (a) SELECT 2 UNION ALL STRICT CORRESPONDING SELECT 3
--> [SetOperation{First:Select{[1]} Steps:[SetStep{ByName:true Keep:3 On:[a] Right:Select{[2]}} SetStep{ByName:true
--> Right:Select{[3]}}]}]

FROM p-1.d.t, my-project.d.t_*, d.2020_t, `region-us`.INFORMATION_SCHEMA.JOBS, all-data.d.order
--> [From{First:p-1/d/t Joins:[Join{Cross:true Right:my-project/d/t_*} Join{Cross:true Right:d/2020_t} Join{Cross:true
--> Right:region-us/INFORMATION_SCHEMA/JOBS} Join{Cross:true Right:all-data/d/order}]}]

FROM `example.com:p.d.t`, example.com:p.d.t, `example.com:p`.d.t, `p:d.t`, `example.com:p:d.t`, `p.d`.`t$20270102`
--> [From{First:TableName{Name:example.com:p/d/t Quoted:true} Joins:[Join{Cross:true Right:example.com:p/d/t}
--> Join{Cross:true Right:example.com:p/d/t} Join{Cross:true Right:TableName{Name:p/d/t Quoted:true}} Join{Cross:true
--> Right:TableName{Name:example.com:p/d/t Quoted:true}} Join{Cross:true Right:p/d/t$20270102}]}]

FROM a, b x LEFT OUTER JOIN c USING (k) CROSS JOIN d RIGHT JOIN e ON f FULL JOIN (g JOIN h ON i) ON j
--> [From{First:a Joins:[Join{Cross:true Right:TableName{Name:b Alias:x}} Join{Kind:1 Right:c Using:[k]} Join{Cross:true
--> Right:d} Join{Kind:2 Right:e On:f} Join{Kind:3 Right:From{First:g Joins:[Join{Right:h On:i}]} On:j}]}]

FROM a JOIN b LEFT JOIN c JOIN d ON x ON y USING (z)
--> [From{First:a Joins:[Join{Right:From{First:b Joins:[Join{Kind:1 Right:From{First:c Joins:[Join{Right:d On:x}]}
--> On:y}]} Using:[z]}]}]

FROM t AS u FOR SYSTEM_TIME AS OF v, UNNEST(a) b WITH OFFSET, u.c WITH OFFSET AS o, u.d[0].e f
--> [From{First:TableName{Name:t Alias:u AsOf:v} Joins:[Join{Cross:true Right:Unnest{Array:a Alias:b Offset:offset}}
--> Join{Cross:true Right:TableName{Name:u/c Offset:o}} Join{Cross:true Right:Unnest{Array:Dot{X:Index{X:Dot{X:u Name:d}
--> At:0} Name:e} Alias:f}}]}]

FROM ((SELECT 1)) a, ((SELECT 1) b JOIN c), ((SELECT 1) LEFT UNION ALL BY NAME (SELECT 2)) d, LATERAL (FROM a)
--> [From{First:Derived{Query:Select{[1]} Alias:a} Joins:[Join{Cross:true Right:From{First:Derived{Query:Select{[1]}
--> Alias:b} Joins:[Join{c}]}} Join{Cross:true Right:Derived{Query:SetOperation{First:Select{[1]}
--> Steps:[SetStep{ByName:true Keep:1 Right:Select{[2]}}]} Alias:d}} Join{Cross:true Right:Derived{Query:a
--> Lateral:true}}]}]

FROM ML.PREDICT(MODEL p-1.d.m, TABLE `p.d.t`, (SELECT 1), DESCRIPTOR(a), x => CONNECTION us.c, TABLE d.f()) p
--> [TableCall{Call:Call{Name:ML/PREDICT Args:[TableArg{Name:p-1/d/m Model:true} TableArg{p/d/t} Subquery{Select{[1]}}
--> DESCRIPTOR ( a ) x=CONNECTION us.c Subquery{TableCall{Call{d/f}}}]} Alias:p}]

FROM t PIVOT(SUM(a) s FOR b IN (1 AS one, 2)) p UNPIVOT EXCLUDE NULLS (v FOR l IN (date 'd', c.e))
--> [Reshaped{Input:Reshaped{Input:t Operator:Pivot{Aggregates:[s=Call{Name:SUM Args:[a]}] For:b In:[one=1 2]} Alias:p}
--> Operator:Unpivot{Values:[v] Label:l In:[UnpivotColumns{Columns:[date] Label:'d'} UnpivotColumns{[Dot{X:c
--> Name:e}]}]}}]

FROM t UNPIVOT((a, b) FOR l IN ((c, d) AS 1, (e, f)))
--> [Reshaped{Input:t Operator:Unpivot{Values:[a b] Label:l In:[UnpivotColumns{Columns:[c d] Label:1} UnpivotColumns{[e
--> f]}]}}]

FROM t MATCH_RECOGNIZE(PARTITION BY a ORDER BY b MEASURES MAX(x.c) AS m PATTERN (^x+? y{1,2}$) DEFINE x AS c) r
--> [Reshaped{Input:t Operator:MatchRecognize{PartitionBy:[a] OrderBy:[b] Measures:[m=Call{Name:MAX Args:[Dot{X:x
--> Name:c}]}] Pattern:«( ^ x + ? y { 1 , 2 } $ )» Define:[x=c]} Alias:r}]

FROM GRAPH_TABLE(d.g MATCH (a:P)-[e]->{1,2}(b) RETURN a NEXT RETURN a.id, f(a, b) AS c, 1 + a LIMIT 1) g
--> [TableCall{Call:Call{Name:GRAPH_TABLE Args:[TableArg{d/g} id=<nil> c=<nil> <nil>]} GQL:«MATCH ( a:P ) - [ e ] -> { 1
--> , 2 } ( b ) RETURN a NEXT RETURN a.id , f ( a , b ) AS c , 1 + a LIMIT 1» Alias:g}]

GRAPH d.g MATCH (a {id: 1}) RETURN DISTINCT a.name
--> [TableCall{Call:Call{Name:GRAPH_TABLE Args:[TableArg{d/g} name=<nil>]} GQL:«MATCH ( a { id: 1 } ) RETURN DISTINCT
--> a.name»}]

FROM t |> SELECT a |> EXTEND b c |> WINDOW f() OVER w |> SET a = 1 |> DROP b |> RENAME a AS b |> AS u
--> [Query{Body:t Pipes:[Select{[a]} PipeExtend{[c=b]} PipeExtend{[Call{Name:f Over:Window{w}}]} PipeSet{[a=1]}
--> PipeDrop{[b]} PipeRename{Old:[a] New:[b]} PipeAs{u}]}]

FROM t |> WHERE a |> ASSERT b, 'm' |> LIMIT 1 |> DISTINCT |> ORDER BY c |> LEFT JOIN u USING (k)
--> [Query{Body:t Pipes:[PipeWhere{a} PipeAssert{Condition:b Message:['m']} Limit{1} PipeDistinct{} PipeOrderBy{[c]}
--> Join{Kind:1 Right:u Using:[k]}]}]

FROM t |> AGGREGATE SUM(a) b DESC GROUP AND ORDER BY c d, e |> UNION ALL (FROM u), (FROM v) |> CALL f(1) g
--> [Query{Body:t Pipes:[PipeAggregate{Items:[b=Call{Name:SUM Args:[a]}] GroupBy:GroupBy{[d=c e]}
--> SortedItems:[Sorted{Ordering{Desc:true NullsLast:true}}] SortedKeys:[Sorted{} Sorted{1}]}
--> PipeSetOperation{[SetStep{u} SetStep{v}]} TableCall{Call:Call{Name:f Args:[1]} Alias:g}]}]

FROM t |> WITH u AS (FROM v) |> PIVOT(SUM(a) FOR b IN (1)) p
--> [Query{Body:t Pipes:[With{[CTE{Name:u Query:v}]} Pivot{Aggregates:[Call{Name:SUM Args:[a]}] For:b In:[1]}
--> PipeAs{p}]}]

FROM `a.b`, p.`a.b`, `a`.`b`, a.`b`, `a`.b, `p.a`.b, `a`
--> [From{First:TableName{Name:a/b Quoted:true} Joins:[Join{Cross:true Right:TableName{Name:p/a/b Quoted:true}}
--> Join{Cross:true Right:a/b} Join{Cross:true Right:a/b} Join{Cross:true Right:a/b} Join{Cross:true Right:p/a/b}
--> Join{Cross:true Right:a}]}]
