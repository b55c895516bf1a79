package types

import (
	_ "embed"
	"iter"
	"maps"
	"strings"
	"sync"
)

// Function is a built-in function or operator.
type Function struct {
	// Name is in upper case.
	Name string
	Marks
	signatures []signature

	// lines are its lines of the table, which are parsed when it is first looked up.
	lines  string
	parsed sync.Once
}

// Marks say what kind of function one is. functions.txt explains each.
type Marks uint16

// The marks of a function.
const (
	Aggregate Marks = 1 << iota
	Window
	TakesDistinct
	TakesOrder
	TakesNulls
	NeedsOrder
	Frameless
	Unordered
	OfPattern
	Masks
	Unchecked
	// Shapeless is set by the result ANY.
	Shapeless
)

var markNames = map[string]Marks{
	"aggregate": Aggregate, "window": Window, "distinct": TakesDistinct, "order": TakesOrder, "nulls": TakesNulls,
	"sorted": NeedsOrder, "frameless": Frameless, "unsorted": Unordered,
	"pattern": OfPattern, "masks": Masks, "unchecked": Unchecked,
}

// Is reports whether a function has any of the marks. A nil function has none.
func (f *Function) Is(marks Marks) bool { return f != nil && f.Marks&marks != 0 }

//go:embed functions.txt
var table string

// functions indexes the table by name in lower case. The lines of a function stand together.
var functions = sync.OnceValue(func() map[string]*Function {
	index := make(map[string]*Function, 512)
	all := make([]Function, 0, 512)
	lower := strings.ToLower(table)
	var start, end int
	for line := range strings.Lines(table) {
		at := end
		end += len(line)
		name, _, isSignature := strings.Cut(line, "(")
		if !isSignature || line[0] == '#' {
			continue
		}
		if len(all) == 0 || all[len(all)-1].Name != name {
			all, start = append(all, Function{Name: name}), at
		}
		all[len(all)-1].lines = table[start:end]
		index[lower[at:at+len(name)]] = &all[len(all)-1]
	}
	return index
})

// Lookup returns the function or operator with a name in lower case, or nil.
func Lookup(name string) *Function {
	f := functions()[name]
	if f != nil {
		f.parsed.Do(f.parse)
	}
	return f
}

// FunctionNames yields the name of every function and operator, in lower case and in no order.
func FunctionNames() iter.Seq[string] { return maps.Keys(functions()) }

// TakesWord reports whether the argument at a position is a word such as MONTH, though it looks like a column.
func (f *Function) TakesWord(position int) bool {
	if f == nil {
		return false
	}
	for i := range f.signatures {
		if params := f.signatures[i].params; position < len(params) && params[position].isWord() {
			return true
		}
	}
	return false
}

// NeedsConstant reports whether the argument at a position must be the same for every row.
func (f *Function) NeedsConstant(position int) bool {
	p := f.signatures[0].positional(position)
	return p != nil && p.constant
}

// Passes reports whether the result is, or holds, or is an element of, the argument at a position.
func (f *Function) Passes(position int) bool {
	if !f.PassesAny() {
		return false
	}
	p := f.signatures[0].positional(position)
	return p != nil && p.generic != 0
}

// PassesAny reports whether the function passes on any argument.
func (f *Function) PassesAny() bool {
	return f != nil && f.signatures[0].result.generic != 0 && f.signatures[0].result.generic != orderable
}

// Unwraps reports whether the result is an element of the array that is passed.
func (f *Function) Unwraps() bool {
	return f.PassesAny() && f.signatures[0].params[0].typ.Array && !f.signatures[0].result.typ.Array
}

// Returns gives the result of the first signature. A function that returns a record, or that passes
// its arguments into an array, does so in every signature.
func (f *Function) Returns() Type { return f.signatures[0].result.typ }
