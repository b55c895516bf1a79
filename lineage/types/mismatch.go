package types

import (
	"math"
	"slices"
)

// Mismatch says why no signature of a function takes the arguments of a call.
type Mismatch struct {
	Problem Problem
	// Arg is the position of the argument at fault.
	Arg int
	// Expected are the types, words or names that the argument could have.
	Expected []string
	// Counts are the numbers of arguments that the function takes, in order. If OrMore is set, it takes any larger one.
	Counts []int
	OrMore bool
}

// Problem is what is wrong with a call.
type Problem uint8

// The problems of a call.
const (
	WrongCount Problem = iota
	WrongType
	// WrongLiteral is a string that would do if its text were a date or a time.
	WrongLiteral
	WrongWord
	WrongName
)

// explain blames the argument at which the signatures that fit longest fail.
func (f *Function) explain(args []Arg) *Mismatch {
	if m := f.explainName(args); m != nil {
		return m
	}
	m := &Mismatch{Problem: WrongType, Arg: -1}
	var words Words
	for i := range f.signatures {
		s := &f.signatures[i]
		switch _, _, failed := s.match(args); {
		case failed < 0:
			m.Arg = s.misplacedWord(args)
			words |= s.param(args, m.Arg).words
		case words != 0 || failed >= notApplicable || failed < m.Arg:
		case failed > m.Arg:
			m.Arg, m.Expected = failed, s.expected(args, failed)
		default:
			m.Expected = append(m.Expected, s.expected(args, failed)...)
		}
	}
	switch {
	case words != 0:
		return &Mismatch{Problem: WrongWord, Arg: m.Arg, Expected: words.Names()}
	case m.Arg < 0:
		return f.explainCount()
	}
	var distinct []string
	for _, name := range m.Expected {
		if !slices.Contains(distinct, name) {
			distinct = append(distinct, name)
		}
	}
	m.Expected = distinct
	if t := args[m.Arg].Type; t.Kind == String && t.Literal != 0 && !t.Array &&
		slices.ContainsFunc(distinct, isTemporal) {
		m.Problem = WrongLiteral
		m.Expected = slices.DeleteFunc(distinct, func(name string) bool { return !isTemporal(name) })
	}
	return m
}

func isTemporal(name string) bool { return temporal.has(KindNamed(name)) }

func (f *Function) explainName(args []Arg) *Mismatch {
	var names []string
	for _, s := range f.signatures {
		for _, p := range s.params {
			if p.name != "" && !slices.Contains(names, p.name) {
				names = append(names, p.name)
			}
		}
	}
	for i, a := range args {
		hasName := func(s signature) bool { return s.named(a.Name) != nil }
		if a.Name != "" && !slices.ContainsFunc(f.signatures, hasName) {
			return &Mismatch{Problem: WrongName, Arg: i, Expected: names}
		}
	}
	return nil
}

func (f *Function) explainCount() *Mismatch {
	m := &Mismatch{Problem: WrongCount}
	unbounded := math.MaxInt
	for _, s := range f.signatures {
		if slices.ContainsFunc(s.params, func(p param) bool { return p.repeated }) {
			unbounded, m.OrMore = min(unbounded, s.required), true
		}
		for n := s.required; n <= len(s.params); n++ {
			m.Counts = append(m.Counts, n)
		}
	}
	slices.Sort(m.Counts)
	m.Counts = slices.DeleteFunc(slices.Compact(m.Counts), func(n int) bool { return n > unbounded })
	return m
}

// expected names the types that the argument at a position could have.
func (s *signature) expected(args []Arg, at int) (names []string) {
	p := s.param(args, at)
	switch {
	case p.generic == 0 && p.kinds == 0:
		return []string{p.typ.String()}
	case p.kinds == alternatives["SCALAR"] && !p.typ.Array:
		return []string{"a type other than ARRAY and STRUCT"}
	case p.kinds == alternatives["PRINTABLE"]:
		return []string{"a type that can be cast to STRING"}
	case p.kinds != 0:
		for k := range p.kinds.all() {
			names = append(names, Type{Kind: k, Array: p.typ.Array}.String())
		}
		return names
	case p.typ.Array && !args[at].Type.Array:
		return []string{"an ARRAY"}
	case p.generic == orderable && !p.takes(args[at].Type):
		return []string{"a type that can be ordered"}
	case p.generic == groupable && !p.takes(args[at].Type):
		return []string{"a type that can be grouped"}
	case !p.takes(args[at].Type):
		return []string{"a type that can be compared"}
	}
	var earlier []Type
	for i, a := range args[:at] {
		if q := s.param(args, i); q.generic != 0 {
			earlier = append(earlier, q.binding(a.Type))
		}
	}
	t, _ := Supertype(earlier)
	if t.FitsAny() {
		return []string{"a type other than ARRAY"}
	}
	t.Array = t.Array || p.typ.Array
	return []string{t.String()}
}
