package main

import (
	"fmt"
	"io"
	"strings"
)

// A GitHub comment holds 65,536 characters. These limits keep below that with room for a
// workflow's own words, and keep one wide table or long name from crowding out the rest.
const (
	markdownBytes = 60_000
	// laterSections is what each section leaves for every one after it.
	laterSections = 5_000
	commandBytes  = 4_000
	itemBytes     = 4_000
	nameRunes     = 200
)

func writeMarkdown(w io.Writer, d diffWords) {
	d.quote = codeSpan
	headline, detail := d.verdict()
	text := fmt.Appendf(nil, "## Lineage: %s\n", strings.ToLower(headline))
	if detail != "" {
		text = fmt.Appendf(text, "\n%s\n", detail)
	}
	sections := d.sections()
	for i, section := range sections {
		text = fmt.Appendf(text, "\n### %s\n\n", section.title)
		text = appendList(text, section, "", markdownBytes-laterSections*(len(sections)-1-i))
	}
	if commands := strings.Join(d.commands(), "\n    "); len(commands) > commandBytes {
		text = fmt.Appendf(text, "\n### Rebuild\n\nFor the %s, see `dflineage diff --all`.\n",
			count(len(d.Rerun), "action"))
	} else if commands != "" {
		// An indented block has no fence to break out of.
		text = fmt.Appendf(text, "\n### Rebuild\n\n    %s\n", commands)
	}
	fmt.Fprintf(w, "%s", text)
}

// appendList adds as many items as leave the text within limit, and then says how many are left out.
func appendList(text []byte, list section, indent string, limit int) []byte {
	for i := range list.size {
		it := list.item(i)
		longer := fmt.Appendf(text, "%s- %s\n", indent, it.text)
		if len(longer) > limit {
			return fmt.Appendf(text, "%s- and %d more: see `dflineage diff --format json`\n", indent, list.size-i)
		}
		text = appendList(longer, it.below(), indent+"  ", min(limit, len(longer)+itemBytes))
	}
	return text
}

// codeSpan keeps users' text from being read as a mention, a link or HTML.
func codeSpan(text string) string {
	if clipped := fmt.Sprintf("%.*s", nameRunes, text); clipped != text {
		text = clipped + "…"
	}
	text, fence := printable(text), "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if fence != "`" || text == "" {
		text = " " + text + " "
	}
	return fence + text + fence
}
