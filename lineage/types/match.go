package types

import (
	"math"
	"slices"
)

// Arg is an argument of a call, or an operand.
type Arg struct {
	Type Type
	// Name is set for name => value.
	Name string
	// Word is the word that the argument is, or the unit of INTERVAL n unit.
	Word Words
}

// Result returns the type of a call. If BigQuery would refuse the call, the type is unknown and the mismatch says why.
func (f *Function) Result(args []Arg) (Type, *Mismatch) {
	if f.Is(Unchecked) {
		return f.signatures[0].result.typ, nil
	}
	hasUnknown := slices.ContainsFunc(args, func(a Arg) bool { return a.Type.Kind == Unknown && a.Word == 0 })
	// A literal has no type of its own that a word could contradict.
	wordChooses := hasUnknown || len(args) > 0 && args[0].Type.Literal != 0
	var best *signature
	var result Type
	lowest := math.MaxInt
	for i := range f.signatures {
		s := &f.signatures[i]
		t, cost, failed := s.match(args)
		switch {
		case failed >= 0 || wordChooses && s.misplacedWord(args) >= 0:
		case hasUnknown && best != nil:
			// Which signature applies depends on what is not known.
			result = common(result, t)
		case cost < lowest:
			best, result, lowest = s, t, cost
		}
		if lowest == 0 && !hasUnknown {
			break
		}
	}
	if best == nil {
		return Type{}, f.explain(args)
	}
	// The types alone choose the signature, so that a DATE is not made a DATETIME for the sake of HOUR.
	if i := best.misplacedWord(args); i >= 0 {
		return Type{}, &Mismatch{Problem: WrongWord, Arg: i, Expected: best.param(args, i).words.Names()}
	}
	return result, nil
}

// common returns what two types agree on.
func common(a, b Type) Type {
	if a == b {
		return a
	}
	return Type{Array: a.Array && b.Array}
}

// These stand for the argument at which a signature fails, where it is no one argument.
const (
	wrongCount = math.MaxInt - iota
	notApplicable
)

// param returns the parameter for an argument, or nil.
func (s *signature) param(args []Arg, i int) *param {
	if args[i].Name != "" {
		return s.named(args[i].Name)
	}
	return s.positional(i)
}

// match returns the result, and what the coercions cost. failed is the first argument that does not fit, or -1.
func (s *signature) match(args []Arg) (result Type, cost, failed int) {
	if len(args) < s.required || len(args) > 0 && s.param(args, len(args)-1) == nil {
		return Type{}, 0, wrongCount
	}
	var buffer [8]Type
	bound, applies := buffer[:0], s.decimal == Unknown
	for i := range args {
		p, t := s.param(args, i), args[i].Type
		if p == nil {
			return Type{}, 0, wrongCount
		}
		if !p.takes(t) {
			return Type{}, 0, i
		}
		if p.generic != 0 {
			bound = append(bound, p.binding(t))
		}
		applies = applies || p.ofFamily && (t.Kind == s.decimal || t.Kind == Unknown)
		cost += p.cost(t)
	}
	if !applies {
		return Type{}, 0, notApplicable
	}
	result = s.result.typ
	if len(bound) > 0 {
		t, conflict := Supertype(bound)
		if conflict >= 0 || t.Array && s.nestsArrays() {
			return Type{}, 0, s.genericArg(args, max(conflict, 0))
		}
		if s.result.generic != 0 {
			t.Array = t.Array || result.Array
			result = t
		}
	}
	return result, cost, -1
}

func (p *param) takes(t Type) bool {
	switch {
	case t.FitsAny():
		return true
	case p.kinds != 0:
		return t.Array == p.typ.Array && t.targets()&p.kinds != 0
	case p.generic == 0:
		return Coerces(t, p.typ)
	case p.typ.Array && !t.Array:
		return false
	}
	switch t = p.binding(t); p.generic {
	case orderable:
		return t.Orderable()
	case equatable:
		return t.Equatable()
	case groupable:
		return t.Groupable()
	}
	return true
}

// binding returns what an argument says of the signature's generic type.
func (p *param) binding(t Type) Type {
	if p.typ.Array {
		return t.Elem()
	}
	return t
}

// cost ranks coercions as BigQuery does: that of a column weighs more than those of all literals.
func (p *param) cost(t Type) int {
	switch {
	case p.typ.Kind == Unknown || t.Kind == p.typ.Kind || t.Kind == Unknown:
		return 0
	case t.Literal != 0:
		return 1
	}
	return 100
}

// nestsArrays reports whether the signature would give an array of arrays if its generic type were one.
func (s *signature) nestsArrays() bool { return s.result.generic != 0 && s.result.typ.Array }

// genericArg returns the position of the nth argument that has the generic type.
func (s *signature) genericArg(args []Arg, n int) int {
	for i := range args {
		if s.param(args, i).generic != 0 {
			if n--; n < 0 {
				return i
			}
		}
	}
	return 0
}

// misplacedWord returns the first argument that is not one of the words that its parameter takes, or -1.
func (s *signature) misplacedWord(args []Arg) int {
	for i, a := range args {
		if p := s.param(args, i); p.words != 0 && p.words&a.Word == 0 {
			return i
		}
	}
	return -1
}
