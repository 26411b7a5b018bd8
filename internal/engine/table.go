package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
)

// Table is what an upgrade did to pods, with a column for each switch and a row for each object.
type Table struct {
	Headings []string
	Rows     []Row
}

// Row has an object's tallies. One is zero where the object did not exist yet.
type Row struct {
	Object string
	Cells  []Tally
}

// Table returns nil unless the run is an upgrade's.
func (r *Result) Table() *Table {
	if len(r.Switches) == 0 {
		return nil
	}
	t := &Table{}
	rowOf := map[string]int{}
	for column, s := range r.Switches {
		t.Headings = append(t.Headings, describeSwitch(s.From, s.To))
		for _, tally := range s.Objects {
			if _, known := rowOf[tally.Object]; !known {
				rowOf[tally.Object] = len(t.Rows)
				t.Rows = append(t.Rows, Row{tally.Object, make([]Tally, len(r.Switches))})
			}
			t.Rows[rowOf[tally.Object]].Cells[column] = tally
		}
	}
	return t
}

func describeSwitch(from, to string) string {
	if from == to {
		return "restart of " + to
	}
	return cmp.Or(from, "stored state") + " → " + to
}

// Abridged returns a table that fits a screen. It keeps the rows with restarts or that were
// not tested before any others, and adds up the rest.
func (t *Table) Abridged() *Table {
	const mostRows = 20
	if len(t.Rows) <= mostRows {
		return t
	}
	notable := slices.DeleteFunc(slices.Clone(t.Rows), Row.leftAlone)
	quiet := slices.DeleteFunc(slices.Clone(t.Rows), func(row Row) bool { return !row.leftAlone() })
	rows := slices.Concat(notable, quiet)
	shown, rest := rows[:mostRows-1], rows[mostRows-1:]
	total := Row{Object: fmt.Sprintf("and %d more objects", len(rest)), Cells: make([]Tally, len(t.Headings))}
	for _, row := range rest {
		for i, cell := range row.Cells {
			sum := &total.Cells[i]
			sum.Object = cmp.Or(sum.Object, cell.Object)
			sum.Pods += cell.Pods
			sum.Restarted += cell.Restarted
			sum.NotTested = sum.NotTested || cell.NotTested
		}
	}
	return &Table{Headings: t.Headings, Rows: append(slices.Clip(shown), total)}
}

func (row Row) leftAlone() bool {
	return !slices.ContainsFunc(row.Cells, func(t Tally) bool { return t.Restarted > 0 || t.NotTested })
}

func (t Tally) String() string {
	switch {
	case t == Tally{}:
		return "-"
	case t.NotTested && t.Restarted == 0:
		return "not tested"
	}
	return fmt.Sprintf("%d of %d", t.Restarted, t.Pods)
}

func (t *Table) String() string {
	var b strings.Builder
	columns := tabwriter.NewWriter(&b, 0, 0, 3, ' ', 0)
	fmt.Fprintln(columns, "pods restarted\t"+strings.Join(t.Headings, "\t"))
	for _, row := range t.Abridged().Rows {
		fmt.Fprint(columns, row.Object)
		for _, cell := range row.Cells {
			fmt.Fprint(columns, "\t", cell)
		}
		fmt.Fprintln(columns)
	}
	_ = columns.Flush() // A Builder takes everything.
	return strings.TrimSuffix(b.String(), "\n")
}
