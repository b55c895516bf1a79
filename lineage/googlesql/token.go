package googlesql

// token is a kind and the bytes of the source that it covers.
type token struct {
	kind     kind
	pos, end Pos
}

// kind is a sort of token. Only reserved words have their own: any other keyword is a tWord,
// which the parser knows by its text and its place.
type kind uint8

const (
	tEOF kind = iota
	tIllegal
	tBadNumber
	tOpenString
	tOpenName
	tOpenComment
	tWord
	tQuoted
	tInt
	tFloat
	tString
	tBytes

	tLParen
	tRParen
	tLBracket
	tRBracket
	tLBrace
	tRBrace
	tComma
	tDot
	tSemicolon
	tColon
	tAt
	tAtAt
	tQuestion
	tDollar
	tPercent
	tBang
	tPlus
	tMinus
	tStar
	tSlash
	tTilde
	tAmpersand
	tCaret
	tBar
	tConcat
	tShiftLeft
	tShiftRight
	tEqual
	tNotEqual
	tLess
	tLessEqual
	tGreater
	tGreaterEqual
	tArrow
	tFatArrow
	tPipe

	kwAll
	kwAnd
	kwAny
	kwArray
	kwAs
	kwAsc
	kwAssertRowsModified
	kwAt
	kwBetween
	kwBy
	kwCase
	kwCast
	kwCollate
	kwContains
	kwCreate
	kwCross
	kwCube
	kwCurrent
	kwDefault
	kwDefine
	kwDesc
	kwDistinct
	kwElse
	kwEnd
	kwEnum
	kwEscape
	kwExcept
	kwExclude
	kwExists
	kwExtract
	kwFalse
	kwFetch
	kwFollowing
	kwFor
	kwFrom
	kwFull
	kwGroup
	kwGrouping
	kwGroups
	kwHash
	kwHaving
	kwIf
	kwIgnore
	kwIn
	kwInner
	kwIntersect
	kwInterval
	kwInto
	kwIs
	kwJoin
	kwLateral
	kwLeft
	kwLike
	kwLimit
	kwLookup
	kwMerge
	kwNatural
	kwNew
	kwNo
	kwNot
	kwNull
	kwNulls
	kwOf
	kwOn
	kwOr
	kwOrder
	kwOuter
	kwOver
	kwPartition
	kwPreceding
	kwProto
	kwQualify
	kwRange
	kwRecursive
	kwRespect
	kwRight
	kwRollup
	kwRows
	kwSelect
	kwSet
	kwSome
	kwStruct
	kwTablesample
	kwThen
	kwTo
	kwTreat
	kwTrue
	kwUnbounded
	kwUnion
	kwUnnest
	kwUsing
	kwWhen
	kwWhere
	kwWindow
	kwWith
	kwWithin

	kindCount
)

var kindNames = [kindCount]string{
	tEOF: "the end of the text", tIllegal: "an unexpected character", tBadNumber: "a malformed number",
	tOpenString: "an unterminated string", tOpenName: "an unterminated quoted name",
	tOpenComment: "an unterminated comment", tWord: "a name", tQuoted: "a quoted name", tInt: "an integer",
	tFloat: "a number", tString: "a string", tBytes: "a bytes literal",

	tLParen: `"("`, tRParen: `")"`, tLBracket: `"["`, tRBracket: `"]"`, tLBrace: `"{"`, tRBrace: `"}"`,
	tComma: `","`, tDot: `"."`, tSemicolon: `";"`, tColon: `":"`, tAt: `"@"`, tAtAt: `"@@"`, tQuestion: `"?"`,
	tDollar: `"$"`, tPercent: `"%"`, tBang: `"!"`, tPlus: `"+"`, tMinus: `"-"`, tStar: `"*"`, tSlash: `"/"`,
	tTilde: `"~"`, tAmpersand: `"&"`, tCaret: `"^"`, tBar: `"|"`, tConcat: `"||"`, tShiftLeft: `"<<"`,
	tShiftRight: `">>"`, tEqual: `"="`, tNotEqual: `"!="`, tLess: `"<"`, tLessEqual: `"<="`, tGreater: `">"`,
	tGreaterEqual: `">="`, tArrow: `"->"`, tFatArrow: `"=>"`, tPipe: `"|>"`,

	kwAll: "ALL", kwAnd: "AND", kwAny: "ANY", kwArray: "ARRAY", kwAs: "AS", kwAsc: "ASC",
	kwAssertRowsModified: "ASSERT_ROWS_MODIFIED", kwAt: "AT", kwBetween: "BETWEEN", kwBy: "BY", kwCase: "CASE",
	kwCast: "CAST", kwCollate: "COLLATE", kwContains: "CONTAINS", kwCreate: "CREATE", kwCross: "CROSS",
	kwCube: "CUBE", kwCurrent: "CURRENT", kwDefault: "DEFAULT", kwDefine: "DEFINE", kwDesc: "DESC",
	kwDistinct: "DISTINCT", kwElse: "ELSE", kwEnd: "END", kwEnum: "ENUM", kwEscape: "ESCAPE", kwExcept: "EXCEPT",
	kwExclude: "EXCLUDE", kwExists: "EXISTS", kwExtract: "EXTRACT", kwFalse: "FALSE", kwFetch: "FETCH",
	kwFollowing: "FOLLOWING", kwFor: "FOR", kwFrom: "FROM", kwFull: "FULL", kwGroup: "GROUP",
	kwGrouping: "GROUPING", kwGroups: "GROUPS", kwHash: "HASH", kwHaving: "HAVING", kwIf: "IF", kwIgnore: "IGNORE",
	kwIn: "IN", kwInner: "INNER", kwIntersect: "INTERSECT", kwInterval: "INTERVAL", kwInto: "INTO", kwIs: "IS",
	kwJoin: "JOIN", kwLateral: "LATERAL", kwLeft: "LEFT", kwLike: "LIKE", kwLimit: "LIMIT", kwLookup: "LOOKUP",
	kwMerge: "MERGE", kwNatural: "NATURAL", kwNew: "NEW", kwNo: "NO", kwNot: "NOT", kwNull: "NULL",
	kwNulls: "NULLS", kwOf: "OF", kwOn: "ON", kwOr: "OR", kwOrder: "ORDER", kwOuter: "OUTER", kwOver: "OVER",
	kwPartition: "PARTITION", kwPreceding: "PRECEDING", kwProto: "PROTO", kwQualify: "QUALIFY", kwRange: "RANGE",
	kwRecursive: "RECURSIVE", kwRespect: "RESPECT", kwRight: "RIGHT", kwRollup: "ROLLUP", kwRows: "ROWS",
	kwSelect: "SELECT", kwSet: "SET", kwSome: "SOME", kwStruct: "STRUCT", kwTablesample: "TABLESAMPLE",
	kwThen: "THEN", kwTo: "TO", kwTreat: "TREAT", kwTrue: "TRUE", kwUnbounded: "UNBOUNDED", kwUnion: "UNION",
	kwUnnest: "UNNEST", kwUsing: "USING", kwWhen: "WHEN", kwWhere: "WHERE", kwWindow: "WINDOW", kwWith: "WITH",
	kwWithin: "WITHIN",
}

func (k kind) String() string { return kindNames[k] }

func (k kind) isMalformed() bool { return tIllegal <= k && k <= tOpenComment }
func (k kind) isName() bool      { return k == tWord || k == tQuoted }
func (k kind) isReserved() bool  { return k >= kwAll }

// isFunctionName reports whether a reserved word also names a function.
func (k kind) isFunctionName() bool {
	return k == kwIf || k == kwLeft || k == kwRight || k == kwGrouping || k == kwCollate || k == kwRange
}

// reservedWords is a hash table of the reserved words, with linear probing. An empty slot holds tEOF.
var reservedWords = func() (table [1024]kind) {
	for k := kwAll; k < kindCount; k++ {
		slot := hashWord(kindNames[k])
		for table[slot] != tEOF {
			slot++
		}
		table[slot] = k
	}
	return table
}()

// hashWord ignores case, and leaves room to probe at the end of reservedWords.
func hashWord(word string) uint {
	return (uint(word[0]&31)*179 + uint(word[1]&31)*37 + uint(word[len(word)-1]&31)*11 + uint(len(word))) % 1000
}

// wordKind returns the kind of a reserved word, or tWord.
func wordKind(word string) kind {
	if len(word) < 2 {
		return tWord
	}
	for slot := hashWord(word); reservedWords[slot] != tEOF; slot++ {
		if k := reservedWords[slot]; isKeyword(word, kindNames[k]) {
			return k
		}
	}
	return tWord
}

// isKeyword reports whether word is the upper-case keyword, in any case.
func isKeyword(word, keyword string) bool {
	if len(word) != len(keyword) {
		return false
	}
	for i := range len(word) {
		if word[i]&^0x20 != keyword[i] {
			return false
		}
	}
	return true
}
