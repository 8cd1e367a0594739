package output

import (
	"bufio"
	"strings"

	"github.com/mattn/go-runewidth"
)

// table aligns rows that come in bursts. Its columns only ever widen, so that
// later rows line up with those already on the screen.
type table struct {
	rows   [][]string
	widths []int
}

func (t *table) add(row []string) {
	for i, cell := range row {
		t.widths[i] = max(t.widths[i], runewidth.StringWidth(cell))
	}
	t.rows = append(t.rows, row)
}

func (t *table) write(out *bufio.Writer) {
	for _, row := range t.rows {
		for i, cell := range row {
			row[i] = runewidth.FillRight(cell, t.widths[i])
		}
		_, _ = out.WriteString(strings.TrimRight(strings.Join(row, "  "), " ") + "\n") // Flush reports the error
	}
	t.rows = t.rows[:0]
}
