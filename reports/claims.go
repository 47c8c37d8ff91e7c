package reports

import "github.com/cellbench/cellbench/internal/table"

// A verdict says whether the model supports a paper's claim.
type verdict string

const (
	holds       verdict = "holds"
	doesNotHold verdict = "does not hold"
	fitted      verdict = "fitted" // the claim restates a number that the model was fitted to
	notTestable verdict = "not testable"
)

// holdsIf returns the verdict on a claim that the model can test independently.
func holdsIf(test bool) verdict {
	if test {
		return holds
	}
	return doesNotHold
}

// fittedIf returns the verdict on a claim that restates a number that the model was fitted to. Agreement is then no
// evidence for the claim, so the verdict is fitted rather than holds.
func fittedIf(test bool) verdict {
	if test {
		return fitted
	}
	return doesNotHold
}

// A claim is something that a paper says in words, with our evidence and verdict.
type claim struct {
	words    string // what the paper says
	evidence string // what we found
	verdict  verdict
}

// Claim records one of the paper's claims. The report lists the claims of all the studies in one table.
func (s *section) Claim(words string, v verdict, evidence string) {
	s.claims = append(s.claims, claim{words: words, evidence: evidence, verdict: v})
}

// claimFindings holds the table of all the studies' claims, and the number of claims with each verdict.
type claimFindings struct {
	Table                                   table.Table
	Holds, DoesNotHold, Fitted, NotTestable int
}

// writeClaims fills the section that lists the claims of the studies already written.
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
