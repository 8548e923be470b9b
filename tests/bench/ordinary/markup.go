// Turns pages with headings, lists and emphasis into HTML.
package main

import (
	"fmt"
	"strconv"
	"strings"
)

var seed int32 = 61

func random(bound int) int {
	seed = seed*1103515245 + 12345
	return int((seed>>8)&0xffffff) % bound
}

var vocabulary = []string{
	"the", "server", "reads", "a", "request", "and", "writes", "its", "answer", "<b>", "R&D", "quickly",
}
var starts = []string{"# ", "## ", "- ", "- ", "", "", "", ""}

func makeSentence() string {
	var words []string
	for range 4 + random(12) {
		word := vocabulary[random(len(vocabulary))]
		switch random(16) {
		case 0:
			word = "*" + word + "*"
		case 1:
			word = "`" + word + "`"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func makePage() string {
	var page strings.Builder
	for range 200 {
		page.WriteString(starts[random(8)])
		page.WriteString(makeSentence())
		if random(4) == 0 {
			page.WriteByte('\n')
		}
		page.WriteByte('\n')
	}
	return page.String()
}

func spans(line string) string {
	var html strings.Builder
	isEmphasised, isCode := false, false
	toggle := func(isOpen *bool, opening, closing string) {
		if *isOpen {
			html.WriteString(closing)
		} else {
			html.WriteString(opening)
		}
		*isOpen = !*isOpen
	}
	for i := range len(line) {
		switch c := line[i]; {
		case c == '`':
			toggle(&isCode, "<code>", "</code>")
		case c == '*' && !isCode:
			toggle(&isEmphasised, "<em>", "</em>")
		case c == '<':
			html.WriteString("&lt;")
		case c == '>':
			html.WriteString("&gt;")
		case c == '&':
			html.WriteString("&amp;")
		default:
			html.WriteByte(c)
		}
	}
	return html.String()
}

type Writer struct {
	html  strings.Builder
	block string
}

func (w *Writer) enter(tag string) {
	if tag == w.block {
		return
	}
	if w.block != "" {
		w.html.WriteString("</" + w.block + ">\n")
	}
	if tag != "" {
		w.html.WriteString("<" + tag + ">\n")
	}
	w.block = tag
}

func (w *Writer) add(line string) {
	switch {
	case line == "":
		w.enter("")
	case strings.HasPrefix(line, "#"):
		w.enter("")
		level := strings.Index(line, " ")
		tag := "h" + strconv.Itoa(level)
		w.html.WriteString("<" + tag + ">" + spans(line[level+1:]) + "</" + tag + ">\n")
	case strings.HasPrefix(line, "- "):
		w.enter("ul")
		w.html.WriteString("<li>" + spans(line[2:]) + "</li>\n")
	default:
		w.enter("p")
		w.html.WriteString(spans(line) + "\n")
	}
}

func main() {
	size, lists := 0, 0
	for range 4000 {
		var writer Writer
		for _, line := range strings.Split(makePage(), "\n") {
			writer.add(line)
		}
		size += writer.html.Len()
		lists += strings.Count(writer.html.String(), "<ul>")
	}
	fmt.Println(size, lists)
}
