package types

import "strings"

// Words is a set of the bare words that some functions take, such as MONTH.
type Words uint32

var wordNames = [...]string{
	"NANOSECOND", "MICROSECOND", "MILLISECOND", "SECOND", "MINUTE", "HOUR", "DAY", "DAYOFWEEK", "DAYOFYEAR", "WEEK",
	"ISOWEEK", "MONTH", "QUARTER", "YEAR", "ISOYEAR", "DATE", "DATETIME", "TIME", "NFC", "NFKC", "NFD", "NFKD",
	"PICOSECOND",
}

// NoSuchWord stands for a word that no function takes.
const NoSuchWord Words = 1 << len(wordNames)

// Word returns the set of one word, in any letter case.
func Word(name string) Words {
	for i, known := range wordNames {
		if len(known) == len(name) && strings.EqualFold(known, name) {
			return 1 << i
		}
	}
	return NoSuchWord
}

// Names lists the words of the set.
func (w Words) Names() (names []string) {
	for i, name := range wordNames {
		if w&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return names
}
