package googlesql

// Operator is an operator of an expression. Synonyms such as != and <> are one Operator.
type Operator uint8

// The operators of an [Operation], from the loosest to the tightest. Those of OpEqual's
// precedence are comparisons.
const (
	OpOr Operator = iota + 1
	OpAnd
	OpEqual
	OpNotEqual
	OpLess
	OpLessEqual
	OpGreater
	OpGreaterEqual
	OpLike
	OpNotLike
	OpIsDistinct
	OpIsNotDistinct
	OpBitOr
	OpBitXor
	OpBitAnd
	OpShiftLeft
	OpShiftRight
	OpAdd
	OpSubtract
	OpConcat
	OpMultiply
	OpDivide

	// The operators that only an [In] has.
	OpIn
	OpNotIn

	// The operators of a [Unary]. Those from OpIsNull on follow their operand.
	OpNot
	OpPlus
	OpNegate
	OpBitNot
	OpIsNull
	OpIsNotNull
	OpIsTrue
	OpIsNotTrue
	OpIsFalse
	OpIsNotFalse
	OpIsUnknown
	OpIsNotUnknown

	operatorCount
)

// precedence is how tightly an operator binds. Zero is no operator.
type precedence uint8

const (
	precOr precedence = iota + 1
	precAnd
	precNot
	precCompare
	precBitOr
	precBitXor
	precBitAnd
	precShift
	precAdd
	// BigQuery's reference gives || the precedence of *, but Google's parser binds it more loosely.
	precConcat
	precMultiply
	precUnary
	precPrimary
)

var operators = [operatorCount]struct {
	text string
	precedence
}{
	OpOr: {"OR", precOr}, OpAnd: {"AND", precAnd}, OpNot: {"NOT", precNot},

	OpEqual: {"=", precCompare}, OpNotEqual: {"!=", precCompare},
	OpLess: {"<", precCompare}, OpLessEqual: {"<=", precCompare},
	OpGreater: {">", precCompare}, OpGreaterEqual: {">=", precCompare},
	OpLike: {"LIKE", precCompare}, OpNotLike: {"NOT LIKE", precCompare},
	OpIsDistinct: {"IS DISTINCT FROM", precCompare}, OpIsNotDistinct: {"IS NOT DISTINCT FROM", precCompare},
	OpIn: {"IN", precCompare}, OpNotIn: {"NOT IN", precCompare},
	OpIsNull: {"IS NULL", precCompare}, OpIsNotNull: {"IS NOT NULL", precCompare},
	OpIsTrue: {"IS TRUE", precCompare}, OpIsNotTrue: {"IS NOT TRUE", precCompare},
	OpIsFalse: {"IS FALSE", precCompare}, OpIsNotFalse: {"IS NOT FALSE", precCompare},
	OpIsUnknown: {"IS UNKNOWN", precCompare}, OpIsNotUnknown: {"IS NOT UNKNOWN", precCompare},

	OpBitOr: {"|", precBitOr}, OpBitXor: {"^", precBitXor}, OpBitAnd: {"&", precBitAnd},
	OpShiftLeft: {"<<", precShift}, OpShiftRight: {">>", precShift},
	OpAdd: {"+", precAdd}, OpSubtract: {"-", precAdd},
	OpMultiply: {"*", precMultiply}, OpDivide: {"/", precMultiply}, OpConcat: {"||", precConcat},
	OpPlus: {"+", precUnary}, OpNegate: {"-", precUnary}, OpBitNot: {"~", precUnary},
}

// String returns the operator as SQL.
func (op Operator) String() string { return operators[op].text }

// IsPredicate reports whether the operator's result is a BOOL.
func (op Operator) IsPredicate() bool { return operators[op].precedence <= precCompare }

// IsComparison reports whether the operator is a predicate other than AND, OR and NOT.
func (op Operator) IsComparison() bool { return operators[op].precedence == precCompare }
