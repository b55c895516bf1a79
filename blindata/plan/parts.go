package plan

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/dflineage/dflineage/blindata/api"
)

// Blindata publishes no limit on the value of a property, and 255 characters is the usual one.
// A longer value of ours is stored in parts, each in brackets so that a server trims nothing:
//
//	dflineage.v2.claim.OWNER.0 = [{"deployment":"main","environment":…]
//	dflineage.v2.claim.OWNER.1 = […"position":3}]
//
// OWNER is a digest that keeps the claims of environments apart.
const (
	maxValue   = 255
	partPrefix = "dflineage.v2."
)

func isLong(p api.Property) bool { return isStamp(p) && len(p.Value) > maxValue }
func isPart(p api.Property) bool { return strings.HasPrefix(p.Name, partPrefix) }

// splitLong returns the properties as they are stored.
func splitLong(whole []api.Property) []api.Property {
	if !slices.ContainsFunc(whole, isLong) {
		return whole
	}
	var stored []api.Property
	for _, p := range whole {
		if !isLong(p) {
			stored = append(stored, p)
			continue
		}
		c, _ := readClaim(p)
		name := partPrefix + strings.TrimPrefix(p.Name, stampPrefix) + "." + string(Hash(c.Deployment, c.Environment))
		for number, rest := 0, p.Value; rest != ""; number++ {
			end := partEnd(rest)
			value := "[" + rest[:end] + "]"
			stored = append(stored, api.Property{Name: name + "." + strconv.Itoa(number), Value: value})
			rest = rest[end:]
		}
	}
	return stored
}

// partEnd returns where the first part of a text ends: after a comma if there is one
// near the limit, so that names and uuids stay whole, and never within a character.
func partEnd(text string) int {
	end := maxValue - len("[]")
	if len(text) <= end {
		return len(text)
	}
	if comma := strings.LastIndexByte(text[:end], ','); comma > end/2 {
		return comma + 1
	}
	for end > maxValue/2 && !utf8.RuneStart(text[end]) {
		end--
	}
	return end
}

// part is one stored piece of a long value.
type part struct {
	number int
	text   string
}

// readPart returns a part, and the name that it shares with the other parts of its value.
func readPart(p api.Property) (group string, _ part, ok bool) {
	name, ok := strings.CutPrefix(p.Name, partPrefix)
	if !ok || strings.Count(name, ".") != 2 || len(p.Value) < len("[]") {
		return "", part{}, false
	}
	dot := strings.LastIndexByte(name, '.')
	number, err := strconv.Atoi(name[dot+1:])
	return name[:dot], part{number, p.Value[1 : len(p.Value)-1]}, err == nil
}

// properties returns a row's properties with the parts of each long value joined.
func properties(row *api.Common) []api.Property {
	if !slices.ContainsFunc(row.Properties, isPart) {
		return row.Properties
	}
	var whole []api.Property
	groups := map[string][]part{}
	for _, p := range row.Properties {
		if group, piece, ok := readPart(p); ok {
			groups[group] = append(groups[group], piece)
		} else {
			whole = append(whole, p)
		}
	}
	for _, group := range slices.Sorted(maps.Keys(groups)) {
		slices.SortFunc(groups[group], func(a, b part) int { return cmp.Compare(a.number, b.number) })
		var value strings.Builder
		for _, piece := range groups[group] {
			value.WriteString(piece.text)
		}
		name, _, _ := strings.Cut(group, ".")
		p := api.Property{Name: stampPrefix + name, Value: value.String()}
		// A claim that has lost a part is dropped, and its environment writes it anew.
		if _, ok := readClaim(p); ok || p.Name != claimProperty {
			whole = append(whole, p)
		}
	}
	return whole
}
