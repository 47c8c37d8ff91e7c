package bic

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
)

// A Match is a gallery image, as a candidate for a probe.
type Match struct {
	Name     string  `json:"name"`
	Distance float64 `json:"distance"`
	Correct  bool    `json:"correct"` // known to show the probe's person
}

// A Ranking holds a probe's closest matches, best first.
type Ranking struct {
	Probe   string  `json:"probe"`
	Matches []Match `json:"matches"`
	// Rank is the position, from 1, of the first correct match in the whole gallery. It is NoRank if the gallery is
	// not known to hold another image of the probe's person.
	Rank int `json:"rank"`
}

// NoRank is the Rank of a probe that cannot be scored.
const NoRank = 0

// An Identification is the outcome for a set of probes.
type Identification struct {
	Rankings []Ranking `json:"rankings"`
	// Scored counts the probes whose Rank is not NoRank.
	Scored int `json:"scored"`
	// Curve is the cumulative match curve: Curve[r-1] is the share of the scored
	// probes with a Rank up to r, so Curve[0] is the rank-1 accuracy. It is empty
	// if no probe is scored.
	Curve []float64 `json:"curve"`
}

// A Query says whom to identify.
type Query struct {
	Probes, Gallery []string
	// People says which images show the same person. If it is nil, names in the style of the FERET face database
	// decide: 00001aa.sfi and 00001ab.sfi both show person 00001.
	People List
	Top    int // the number of matches to keep for each probe
}

// feretName captures the person in an image's name.
var feretName = regexp.MustCompile(`^(\d{5})[a-z]{2}`)

// feretIdentities maps each name that is in the FERET style to its person's number.
func feretIdentities(names []string) map[string]string {
	who := map[string]string{}
	for _, name := range names {
		match := feretName.FindStringSubmatch(name)
		if match != nil {
			who[name] = match[1]
		}
	}
	return who
}

// identities returns a map from each image's name to a key for its person. If q.People is nil, an image of an unknown
// person has no entry. Otherwise such an image is an error.
func (q Query) identities() (map[string]string, error) {
	names := slices.Concat(q.Probes, q.Gallery)
	if q.People == nil {
		return feretIdentities(names), nil
	}
	who := map[string]string{}
	for _, person := range q.People {
		for _, name := range person {
			who[name] = person[0] // the name of a person's first image stands for the person
		}
	}
	for _, name := range names {
		if who[name] == "" {
			return nil, fmt.Errorf(
				"%s is not in the list of people: add it to its person's line, or on a line of its own",
				name)
		}
	}
	return who, nil
}

// Identify ranks the gallery for each probe. A probe that is itself in the
// gallery is not its own match, and equal distances keep the gallery's order.
func Identify(ctx context.Context, distances Source, q Query) (Identification, error) {
	if len(q.Probes) == 0 || len(q.Gallery) == 0 {
		return Identification{}, errors.New("identification needs a probe and a gallery image")
	}
	if q.Top < 1 {
		return Identification{}, fmt.Errorf("cannot show the top %d matches: ask for 1 or more", q.Top)
	}
	who, err := q.identities()
	if err != nil {
		return Identification{}, err
	}
	rankings := make([]Ranking, len(q.Probes))
	rowOf := distances(q.Gallery)
	err = forEach(ctx, "ranking", len(q.Probes), func(i int) error {
		probe := q.Probes[i]
		row, err := rowOf(probe)
		if err != nil {
			return err
		}
		firstNaN := slices.IndexFunc(row, math.IsNaN)
		if firstNaN >= 0 {
			return fmt.Errorf("the distance from %s to %s is NaN, which has no rank", probe, q.Gallery[firstNaN])
		}
		rankings[i] = q.rank(probe, row, who)
		return nil
	})
	if err != nil {
		return Identification{}, err
	}
	return summarise(rankings, len(q.Gallery)), nil
}

// rank orders the gallery by its distances from a probe. who maps an image's name to its person, where that is known.
func (q Query) rank(probe string, distances []float64, who map[string]string) Ranking {
	order := make([]int, 0, len(distances)) // indices into the gallery
	for n, name := range q.Gallery {
		if name != probe {
			order = append(order, n)
		}
	}
	slices.SortFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(distances[a], distances[b]), cmp.Compare(a, b)) // a tie keeps the gallery's order
	})
	person := who[probe]
	correct := func(n int) bool { return person != "" && who[q.Gallery[n]] == person }
	r := Ranking{Probe: probe, Matches: []Match{}} // not nil, which is null in JSON
	firstCorrect := slices.IndexFunc(order, correct)
	if firstCorrect >= 0 {
		r.Rank = firstCorrect + 1
	}
	closest := order[:min(q.Top, len(order))]
	for _, n := range closest {
		r.Matches = append(r.Matches, Match{Name: q.Gallery[n], Distance: distances[n], Correct: correct(n)})
	}
	return r
}

// summarise returns the Identification for the rankings, with its cumulative match curve.
func summarise(rankings []Ranking, gallerySize int) Identification {
	id := Identification{Rankings: rankings, Curve: []float64{}} // not nil, which is null in JSON

	withRank := make([]int, gallerySize) // withRank[r-1] counts the probes whose Rank is r
	for _, r := range rankings {
		if r.Rank != NoRank {
			id.Scored++
			withRank[r.Rank-1]++
		}
	}
	if id.Scored == 0 {
		return id
	}
	found := 0
	for _, count := range withRank {
		found += count
		id.Curve = append(id.Curve, float64(found)/float64(id.Scored))
	}
	return id
}
