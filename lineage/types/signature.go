package types

import (
	"fmt"
	"slices"
	"strings"
)

// signature is one way to call a function. A line of the table that names a family gives one for each of its kinds.
type signature struct {
	params []param
	result param
	// required counts the parameters that are neither optional nor repeated.
	required int
	// decimal is set in the NUMERIC and BIGNUMERIC members of a family, which apply only to an argument of that kind.
	decimal Kind
}

type param struct {
	name string
	// typ is the type, unless one of kinds, generic or words is set. Its Array applies to those too.
	typ Type
	// kinds are the alternatives, of which each argument may take another.
	kinds   kinds
	generic generic
	// words are the words that it may be or, if typ is INTERVAL, the units that it may have.
	words Words
	// ofFamily says that typ came from the signature's family.
	ofFamily                     bool
	optional, repeated, constant bool
}

func (p *param) isWord() bool { return p.words != 0 && p.typ.Kind != Interval }

// generic is a type that is the same throughout a signature: the supertype of its arguments.
type generic uint8

const (
	anyValue generic = iota + 1
	orderable
	equatable
	groupable
)

var generics = map[string]generic{"T": anyValue, "ORDERABLE": orderable, "EQUATABLE": equatable, "GROUPABLE": groupable}

var families = map[string]kinds{
	"NUMBER": numbers, "EXACT": exact, "FRACTION": numbers &^ (1 << Int64), "TEXT": texts, "MOMENT": moments,
}

var alternatives = map[string]kinds{
	"SCALAR":    allKinds &^ (1 << Struct),
	"PRINTABLE": 1<<Bool | numbers | 1<<String | temporal | 1<<Interval,
}

const (
	clockWords = "PICOSECOND NANOSECOND MICROSECOND MILLISECOND SECOND MINUTE HOUR "
	stepWords  = "DAY WEEK MONTH QUARTER YEAR "
	spanWords  = stepWords + "ISOWEEK ISOYEAR "
)

var wordSets = map[string]string{
	"clock": clockWords, "day": "DAY", "step": stepWords, "span": spanWords,
	"period":   "WEEK ISOWEEK MONTH QUARTER YEAR ISOYEAR",
	"calendar": spanWords + "DAYOFWEEK DAYOFYEAR",
	"form":     "NFC NFKC NFD NFKD",
}

// positional returns the parameter that takes the argument at a position, or nil.
func (s *signature) positional(position int) *param {
	for i := range s.params {
		if i == position || s.params[i].repeated {
			return &s.params[i]
		}
	}
	return nil
}

func (s *signature) named(name string) *param {
	if at := slices.IndexFunc(s.params, func(p param) bool { return strings.EqualFold(p.name, name) }); at >= 0 {
		return &s.params[at]
	}
	return nil
}

// parse reads the function's lines. It panics on a bad one, and a test reads them all.
func (f *Function) parse() {
	for line := range strings.Lines(f.lines) {
		line, marks, _ := strings.Cut(strings.TrimSpace(line), ";")
		for name := range strings.FieldsSeq(marks) {
			f.Marks |= mustFind(markNames, name)
		}
		params, result, _ := strings.Cut(line[len(f.Name)+1:], ")")
		if strings.TrimSpace(result) == "ANY" {
			f.Marks |= Shapeless
		}
		family := kinds(1 << Unknown)
		for word := range strings.FieldsFuncSeq(line[len(f.Name):], func(r rune) bool { return r < 'A' || r > 'Z' }) {
			if members, ok := families[word]; ok {
				family = members
			}
		}
		for member := range family.all() {
			f.signatures = append(f.signatures, parseSignature(params, strings.TrimSpace(result), member))
		}
	}
}

func parseSignature(params, result string, member Kind) signature {
	s := signature{result: parseType(result, member)}
	if decimals.has(member) {
		s.decimal = member
	}
	for text := range strings.SplitSeq(params, ",") {
		if text = strings.TrimSpace(text); text == "" {
			continue
		}
		text, optional := strings.CutSuffix(text, "?")
		text, repeated := strings.CutSuffix(text, "...")
		name, text, isNamed := strings.Cut(text, " => ")
		if !isNamed {
			name, text = "", name
		}
		text, constant := strings.CutPrefix(text, "const ")
		p := parseType(text, member)
		p.name, p.optional, p.repeated, p.constant = name, optional, repeated, constant
		if s.params = append(s.params, p); !optional && !repeated {
			s.required++
		}
	}
	return s
}

func parseType(text string, member Kind) (p param) {
	outer, inner, _ := strings.Cut(strings.TrimSuffix(text, ">"), "<")
	switch {
	case outer == "ARRAY":
		p = parseType(inner, member)
		p.typ.Array = true
	case outer == "RANGE" && inner != "":
		p = parseType(inner, member)
		p.typ.Kind = RangeOf(p.typ.Kind)
	case outer == "STRUCT" && inner != "":
		var list []Field
		for field := range strings.SplitSeq(inner, ", ") {
			name, typ, _ := strings.Cut(field, " ")
			list = append(list, Field{name, parseType(typ, member).typ})
		}
		p.typ = StructOf(list)
	case outer == "WORD" || outer == "INTERVAL" && inner != "":
		p.typ.Kind = KindNamed(outer)
		for set := range strings.FieldsSeq(inner) {
			if set == strings.ToLower(set) {
				set = mustFind(wordSets, set)
			}
			for word := range strings.FieldsSeq(set) {
				p.words |= Word(word)
			}
		}
	case text == "ANY":
	case text == "NULL":
		p.typ.Kind = Null
	case families[text] != 0:
		p.typ.Kind, p.ofFamily = member, true
	case generics[text] != 0:
		p.generic = generics[text]
	case KindNamed(text) != Unknown:
		p.typ.Kind = KindNamed(text)
	case strings.Contains(text, "|"):
		for name := range strings.SplitSeq(text, "|") {
			p.kinds |= 1 << parseType(name, member).typ.Kind
		}
	default:
		p.kinds = mustFind(alternatives, text)
	}
	return p
}

func mustFind[T any](table map[string]T, name string) T {
	found, ok := table[name]
	if !ok {
		panic(fmt.Sprintf("functions.txt: what is %q?", name))
	}
	return found
}
