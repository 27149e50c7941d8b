package explore

import (
	"bufio"
	_ "embed"
	"fmt"
	"html"
	"strings"
)

var (
	//go:embed page.css
	pageStyle string
	//go:embed page.js
	pageScript string
)

// Page writes an HTML page that needs no other file, a function at a time. Errors stay
// in the writer until it is flushed.
type Page struct{ w *bufio.Writer }

// NewPage writes the start of a page.
func NewPage(w *bufio.Writer, title string) Page {
	p := Page{w}
	w.WriteString(`<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<style>` + pageStyle + "</style>\n")
	p.fill(`<title>%s - wrun explore</title>
<header><h1>wrun explore</h1><span>%s</span><select aria-label="Function"></select>
<small>Point at a line to see its counterparts. Click to bring them into view.</small></header>
<main></main>
`, title, title)
	return p
}

// fill puts a text in place of each %s. It is the only way for a module's text to
// reach the page, and escapes it.
func (p Page) fill(format string, texts ...string) {
	for _, text := range texts {
		before, after, _ := strings.Cut(format, "%s")
		p.w.WriteString(before)
		p.w.WriteString(html.EscapeString(text))
		format = after
	}
	p.w.WriteString(format)
}

// Add writes a function, as a template that the script shows when it is chosen.
func (p Page) Add(f *Function) {
	p.fill(`<template data-title="%s">`, f.Title)
	p.column("Wasm", f.Wasm)
	p.column("SSA", f.Passes...)
	p.column("Machine code", f.Code)
	p.fill("</template>\n")
}

func (p Page) column(title string, stages ...Stage) {
	p.fill(`<section><nav><h2>%s</h2></nav><p></p>`, title)
	for _, stage := range stages {
		p.fill("<article tabindex=0 data-name=\"%s\" data-summary=\"%s\">\n", stage.Name, stage.Summary)
		for _, line := range stage.Lines {
			p.line(line)
		}
		p.fill("</article>")
	}
	p.fill("</section>\n")
}

func (p Page) line(line Line) {
	if line.Heading {
		p.fill("<h3>%s</h3>\n", line.Text)
		return
	}
	// The operation is the first word, or the one after "v1 = ".
	start := len(line.Text) - len(strings.TrimLeft(line.Text, " "))
	if _, rest, _ := strings.Cut(line.Text[start:], " "); strings.HasPrefix(rest, "= ") {
		start = len(line.Text) - len(rest) + len("= ")
	}
	operation, _, _ := strings.Cut(line.Text[start:], " ")
	p.fill(`<div data-origin=%s><i>%s</i><code>%s<b>%s</b>%s</code>`,
		fmt.Sprint(line.Origin), line.Address, line.Text[:start], operation, line.Text[start+len(operation):])
	if line.Comment != "" {
		p.fill("<em>%s</em>", line.Comment)
	}
	p.fill("</div>\n")
}

// Close writes the end of the page.
func (p Page) Close() { p.w.WriteString("<script>" + pageScript + "</script>\n</html>\n") }
