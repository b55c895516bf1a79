package types

import (
	"iter"
	"math/bits"
)

// kinds is a set of kinds.
type kinds uint32

const (
	allKinds kinds = 1<<(Struct+1) - 1<<Bool
	exact    kinds = 1<<Int64 | 1<<Numeric | 1<<BigNumeric
	decimals kinds = 1<<Numeric | 1<<BigNumeric
	numbers        = exact | 1<<Float64
	texts    kinds = 1<<String | 1<<Bytes
	moments  kinds = 1<<Date | 1<<Datetime | 1<<Timestamp
	temporal       = moments | 1<<Time
	ranges   kinds = 1<<DateRange | 1<<DatetimeRange | 1<<TimestampRange | 1<<Range
)

func setOf(list ...Kind) (set kinds) {
	for _, k := range list {
		set |= 1 << k
	}
	return set
}

func (s kinds) has(k Kind) bool { return s&(1<<k) != 0 }

// first returns the narrowest kind of a set that is not empty.
func (s kinds) first() Kind { return Kind(bits.TrailingZeros32(uint32(s))) }

func (s kinds) len() int { return bits.OnesCount32(uint32(s)) }

func (s kinds) all() iter.Seq[Kind] {
	return func(yield func(Kind) bool) {
		for s != 0 && yield(s.first()) {
			s &= s - 1
		}
	}
}
