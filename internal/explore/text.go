package explore

import (
	"bufio"
	"fmt"
	"slices"
)

// WriteText prints a function's stages, or only those of one name if that is not empty.
func WriteText(w *bufio.Writer, f *Function, only string) {
	var before Stage
	for _, stage := range f.Stages() {
		if only != "" && stage.Name != only {
			continue
		}
		fmt.Fprintf(w, "== %s: %s, %s\n", f.Title, stage.Name, stage.Summary)
		if slices.EqualFunc(before.Lines, stage.Lines, func(a, b Line) bool { return a.Text == b.Text }) {
			fmt.Fprintf(w, "as after %s\n", before.Name)
		} else {
			before = stage
			writeLines(w, stage.Lines)
		}
		w.WriteByte('\n')
	}
}

func writeLines(w *bufio.Writer, lines []Line) {
	width := 0
	for _, line := range lines {
		if line.Address != "" {
			width = max(width, len(line.Address)+1)
		}
	}
	for _, line := range lines {
		if line.Comment == "" {
			fmt.Fprintf(w, "%-*s%s\n", width, line.Address, line.Text)
		} else {
			fmt.Fprintf(w, "%-*s%-50s ; %s\n", width, line.Address, line.Text, line.Comment)
		}
	}
}
