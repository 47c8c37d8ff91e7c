package reports

import "github.com/cellbench/cellbench/internal/table"

// A verdict is what the model makes of a claim.
type verdict string

const (
	holds       verdict = "holds"
	doesNotHold verdict = "does not hold"
	fitted      verdict = "fitted" // it restates a number that the model was fitted to
	notTestable verdict = "not testable"
)

func holdsIf(test bool) verdict {
	if test {
		return holds
	}
	return doesNotHold
}

// fittedIf is the verdict on a claim that restates a fit. A fit can still miss it.
func fittedIf(test bool) verdict {
	if test {
		return fitted
	}
	return doesNotHold
}

// A claim is something that a paper says in words, with our evidence and verdict.
type claim struct {
	words, evidence string
	verdict         verdict
}

// Claim records a claim. Those of all studies make one table.
func (s *section) Claim(words string, v verdict, evidence string) {
	s.claims = append(s.claims, claim{words: words, evidence: evidence, verdict: v})
}

// claimFindings are the claims of all studies, and how many have each verdict.
type claimFindings struct {
	Table                                   table.Table
	Holds, DoesNotHold, Fitted, NotTestable int
}

func writeClaims(s *section, written []*section) {
	t := table.Table{Header: []string{"Study", "Claim", "Verdict", "Evidence"}}
	tally := map[verdict]int{}
	for _, study := range written {
		for _, c := range study.claims {
			t.Add(study.id, c.words, string(c.verdict), c.evidence)
			tally[c.verdict]++
		}
	}
	s.Write(claimFindings{
		Table:       t,
		Holds:       tally[holds],
		DoesNotHold: tally[doesNotHold],
		Fitted:      tally[fitted],
		NotTestable: tally[notTestable],
	})
}
