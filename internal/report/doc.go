// Package report writes what a command found. In every format, whatever came from the user
// or the operator stays text.
//
// An Output (output.go) is where it all goes. Runs (runs.go) prints each scenario as it
// ends, and has the JSON form of run, upgrade and save; search.go has that of fuzz and
// merge. Both come down to a Report (report.go), which is written as a page (html.go,
// chart.go, lead.go), as JUnit XML (junit.go) or as Markdown (markdown.go, markup.go).
package report
