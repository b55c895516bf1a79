package api

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
)

// Document is a row together with all the JSON that the server holds for it.
type Document[T any] struct {
	Row  T
	text []byte
}

// members is a JSON object.
type members map[string]json.RawMessage

// membersOf returns a row as the object that it encodes to.
func membersOf(row any) (m members) {
	text, _ := json.Marshal(row) // rows hold only strings, numbers and lists of them
	_ = json.Unmarshal(text, &m)
	return m
}

// encode lays the members of Row that changed over those that were read.
func (d *Document[T]) encode() []byte {
	var stored members
	var read T
	_, _ = json.Unmarshal(d.text, &stored), json.Unmarshal(d.text, &read) // it was decoded once already
	before, after := membersOf(read), membersOf(d.Row)
	for name, value := range before {
		switch {
		case after[name] != nil:
		case elements(value) != nil:
			stored[name] = json.RawMessage("[]")
		default:
			stored[name] = json.RawMessage("null")
		}
	}
	for name, value := range after {
		if !bytes.Equal(value, before[name]) {
			stored[name] = withStoredElements(value, before[name], stored[name])
		}
	}
	text, _ := json.Marshal(stored)
	return text
}

// withStoredElements returns a changed value. In a list, each element that was
// there before keeps the form that it was stored in, unknown members included.
func withStoredElements(value, before, stored json.RawMessage) json.RawMessage {
	now, known, whole := elements(value), elements(before), elements(stored)
	if len(now) == 0 || len(known) != len(whole) {
		return value
	}
	unused := positions(known)
	for i, element := range now {
		if at := unused[string(element)]; len(at) > 0 {
			now[i], unused[string(element)] = whole[at[0]], at[1:]
		}
	}
	list, _ := json.Marshal(now)
	return list
}

// elements returns the elements of a list, and nothing for another value.
func elements(value json.RawMessage) (list []json.RawMessage) {
	_ = json.Unmarshal(value, &list)
	return list
}

// positions returns where each value stands in a list.
func positions(list []json.RawMessage) map[string][]int {
	at := make(map[string][]int, len(list))
	for i, element := range list {
		at[string(element)] = append(at[string(element)], i)
	}
	return at
}

// trimmed returns a text without the white space around it, which a server may drop, and another value as it is.
func trimmed(value json.RawMessage) string {
	var text string
	if json.Unmarshal(value, &text) != nil {
		return string(value)
	}
	return strings.TrimSpace(text)
}

// Extras names the members that hold something and that our row type does not have:
// glossary links, a team, the server's bookkeeping.
func (d *Document[T]) Extras() []string {
	var stored map[string]any
	_ = json.Unmarshal(d.text, &stored) // it was decoded once already
	known := membersOf(d.Row)
	var names []string
	for name, value := range stored {
		if known[name] == nil && !isEmpty(value) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func isEmpty(value any) bool {
	switch v := reflect.ValueOf(value); v.Kind() {
	case reflect.Invalid:
		return true
	case reflect.Slice, reflect.Map:
		return v.Len() == 0
	default:
		return v.IsZero()
	}
}

// Lost names the vital members of a row that was sent which the stored row lacks or has changed.
func (c *Collection[T]) Lost(sent, stored *T) string {
	want, got := membersOf(sent), membersOf(stored)
	kept := func(name string) bool { return want[name] == nil || holds(got[name], want[name]) }
	return strings.Join(slices.DeleteFunc(slices.Clone(c.vital), kept), " and ")
}

// holds reports whether a stored value is the one that was sent, or a list with all of its elements.
func holds(stored, sent json.RawMessage) bool {
	list := elements(sent)
	if list == nil {
		return trimmed(sent) == trimmed(stored)
	}
	has := positions(elements(stored))
	return !slices.ContainsFunc(list, func(element json.RawMessage) bool { return has[string(element)] == nil })
}
