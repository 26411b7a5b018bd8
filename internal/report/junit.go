package report

import (
	"encoding/xml"
	"io"
	"strings"

	"github.com/rollcheck/rollcheck/internal/engine"
)

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr"`
	Text    string `xml:",chardata"`
}

// junit makes an inconclusive case an error. As a skip, it would look harmless.
func (r *Report) junit(w io.Writer) error {
	const name = "rollcheck"
	suite := junitSuite{Name: name}
	for _, c := range r.Cases {
		test := junitCase{Name: c.Name, Class: name}
		switch c.Verdict {
		case engine.Findings:
			suite.Failures++
			test.Failure = &junitProblem{c.Findings[0].Summary, string(c.Findings[0].Check), c.details()}
		case engine.Inconclusive:
			suite.Errors++
			test.Error = &junitProblem{strings.Join(c.Doubts, "; "), string(c.Verdict), c.details()}
		default:
			test.Output = c.Text
		}
		suite.Cases = append(suite.Cases, test)
	}
	if r.Error != "" {
		suite.Errors++
		suite.Cases = append(suite.Cases, junitCase{Name: name, Class: name, Error: &junitProblem{r.Error, string(engine.Inconclusive), r.Error}})
	}
	suite.Tests = len(suite.Cases)
	if _, err := io.WriteString(w, xml.Header); err != nil {
		return err
	}
	encoder := xml.NewEncoder(w)
	encoder.Indent("", "  ")
	return encoder.Encode(struct {
		XMLName xml.Name   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}{Suite: suite})
}

func (c Case) details() string {
	if c.Rerun == "" {
		return c.Text
	}
	return c.Text + "\n\nrerun: " + c.Rerun
}
