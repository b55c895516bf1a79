package main

import (
	"fmt"
	"io"
	"strings"
)

// Without --all, a report stays within a screen or two.
const (
	textItems   = 20
	textCommand = 2_000
)

func printDiff(w io.Writer, d diffWords) {
	d.quote = printable
	headline, detail := d.verdict()
	fmt.Fprintln(w, strings.TrimSpace(headline+". "+detail))
	for _, section := range d.sections() {
		fmt.Fprintf(w, "\n%s\n", section.title)
		printList(w, section, "  ", d.all)
	}
	for i, command := range d.commands() {
		if i == 0 {
			fmt.Fprint(w, "\nRebuild\n")
		}
		if len(command) > textCommand && !d.all {
			command = fmt.Sprintf("a run of %s: --all prints it", count(len(d.Runs[i].Actions), "action"))
		}
		fmt.Fprintln(w, "  "+command)
	}
}

func printList(w io.Writer, list section, indent string, all bool) {
	for i := range list.size {
		if i == textItems && !all {
			fmt.Fprintf(w, "%sand %d more: --all lists them\n", indent, list.size-i)
			return
		}
		it := list.item(i)
		fmt.Fprintln(w, indent+it.text)
		printList(w, it.below(), indent+"  ", all)
	}
}
