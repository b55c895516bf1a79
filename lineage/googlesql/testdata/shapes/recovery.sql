FROM a; SELECT ((1; FROM b; SELECT 1)); FROM c
--> [a Bad b Bad c]

SELECT 'open;
FROM a; SELECT `open;
FROM b; /* open; FROM c
--> [Bad a Bad b Bad]

BEGIN SELECT FROM; FROM a; END; FROM b
--> [Block{[Bad a]} b]

BEGIN FROM a END; FROM b
--> [Block{[Bad]} b]

BEGIN SELECT CASE WHEN a THEN END, 1; FROM a; END
--> [Block{[Bad a]}]

IF a + THEN FROM a; ELSE FROM b; END IF; FROM c
--> [Branch{When:[a + THEN] Then:[[Bad a]] Else:[b]} c]

IF ) CASE WHEN a THEN b END THEN FROM a; END IF
--> [Branch{When:[) CASE WHEN a THEN b END THEN] Then:[[Bad a]]}]

IF a DELETE t WHERE b; END IF
--> [Branch{When:[a] Then:[[Bad Delete{Table:t Where:b}]]}]

WHILE (a DO FROM a; END WHILE; FOR r IN (SELECT) DO FROM b; END FOR; REPEAT FROM c; UNTIL END REPEAT
--> [Loop{While:(a DO Body:[Bad a]} Loop{Row:r Body:[Bad b]} Loop{[c Bad]}]

CASE + WHEN a THEN FROM a; END CASE
--> [Branch{When:[a] Then:[[Bad a]]}]

BEGIN FROM a; EXCEPTION WHEN THEN FROM b; END
--> [Block{Body:[a] Handler:[Bad b] Catches:true}]

LOOP IF a THEN FROM a; END LOOP; FROM b
--> [Loop{[Branch{When:[a] Then:[[a]] Else:[Bad]}]} b]

BEGIN FROM a;
--> [Block{[a Bad]}]

BEGIN FROM a; END b c; END; FROM b
--> [Block{[a]} Bad Bad b]

CREATE PROCEDURE d.p() BEGIN IFF a THEN FROM a; FROM b; END IF; FROM c; END; FROM d
--> [CreateRoutine{Kind:2 Name:d/p Block:Block{[Bad b Bad c]}} d]

CREATE PROCEDURE d.p() BEGIN IF a THEN FROM a; END IFF; FROM b; END; FROM c
--> [CreateRoutine{Kind:2 Name:d/p Block:Block{[Branch{When:[a] Then:[[a]] Else:[Bad]} b]}} c]

CREATE PROCEDURE d.p(a) BEGIN FROM a; FROM b; END; FROM c
--> [Bad c]
