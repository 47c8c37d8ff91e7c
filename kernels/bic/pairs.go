package bic

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/cellbench/cellbench/internal/files"
)

// DefaultDifferences is the number of pairs that CSU trains each subspace on.
const DefaultDifferences = 100

// Pairs and splits are drawn from different random streams, so that one seed can serve both.
const (
	pairStream  = 0
	splitStream = 1
)

// A Pair names the images of the difference Pair[0] - Pair[1].
type Pair [2]string

// Pairs are the differences to train on.
type Pairs struct {
	Intra []Pair // two images of one person
	Extra []Pair // images of two people
}

// Names returns the images that the pairs use, in alphabetical order.
func (p Pairs) Names() []string {
	var names []string
	for _, pair := range slices.Concat(p.Intra, p.Extra) {
		names = append(names, pair[:]...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// countPairs returns the number of ordered pairs of each kind that start with one of a person's images, if that
// person has own of all the images.
func countPairs(own, all int) (intra, extra int) { return own * (own - 1), own * (all - own) }

// DrawPairs picks count distinct pairs of each kind at random. As in CSU's
// program, A - B and B - A are distinct. A seed always gives the same pairs.
func DrawPairs(list List, count int, seed uint64) (Pairs, error) {
	if count < minDifferences || count > MaxDifferences {
		return Pairs{}, fmt.Errorf("cannot train on %d differences: ask for %d to %d",
			count, minDifferences, MaxDifferences)
	}
	names := list.Names()
	// The images, and the pairs of each kind, are numbered person by person. These hold
	// each person's first number, and then the total.
	firstImage := make([]int, len(list)+1)
	firstIntra := make([]int, len(list)+1)
	firstExtra := make([]int, len(list)+1)
	for p, person := range list {
		intra, extra := countPairs(len(person), len(names))
		firstImage[p+1] = firstImage[p] + len(person)
		firstIntra[p+1] = firstIntra[p] + intra
		firstExtra[p+1] = firstExtra[p] + extra
	}
	have := min(firstIntra[len(list)], firstExtra[len(list)])
	if have < minDifferences {
		return Pairs{}, errors.New("too few images to train on: " +
			"list several people, one per line, with several images each")
	}
	if have < count {
		return Pairs{}, fmt.Errorf("too few images to train on: %d images give %d differences of one kind, not %d: "+
			"add images, or ask for fewer differences", len(names), have, count)
	}
	rng := rand.New(rand.NewPCG(seed, pairStream))
	// draw picks count distinct pair numbers. It decodes each number as one of a person's images and that image's
	// nth possible partner.
	draw := func(firstPair []int, partner func(person, image, nth int) string) (pairs []Pair) {
		drawn := map[int]bool{}
		for len(pairs) < count {
			number := rng.IntN(firstPair[len(list)])
			if drawn[number] {
				continue
			}
			drawn[number] = true
			// The pair belongs to the last person whose first number is not above it.
			nextPerson, _ := slices.BinarySearch(firstPair, number+1)
			person := nextPerson - 1
			ofPerson := number - firstPair[person]
			image := ofPerson % len(list[person])
			nth := ofPerson / len(list[person])
			pairs = append(pairs, Pair{list[person][image], partner(person, image, nth)})
		}
		return pairs
	}
	// Partners are counted from just after the image, or just after its person, and wrap round.
	samePerson := func(person, image, nth int) string {
		own := list[person]
		return own[(image+1+nth)%len(own)]
	}
	otherPerson := func(person, _, nth int) string {
		return names[(firstImage[person+1]+nth)%len(names)]
	}
	return Pairs{Intra: draw(firstIntra, samePerson), Extra: draw(firstExtra, otherPerson)}, nil
}

// ReadPairs reads a file with "intra A B" or "extra A B" on each line.
func ReadPairs(path string) (Pairs, error) {
	var pairs Pairs
	kinds := map[string]*[]Pair{"intra": &pairs.Intra, "extra": &pairs.Extra}
	err := readRows(path, func(_ int, fields []string) (err error) {
		kind := kinds[strings.ToLower(fields[0])]
		if kind == nil || len(fields) != 3 {
			return errors.New("write intra or extra, and then the names of two images")
		}
		var pair Pair
		for i := range pair {
			pair[i], err = faceName(fields[1+i])
			if err != nil {
				return err
			}
		}
		*kind = append(*kind, pair)
		if len(*kind) > MaxDifferences {
			return fmt.Errorf("the file is over the limit of %d pairs of one kind", MaxDifferences)
		}
		return nil
	})
	return pairs, err
}

// Save writes the file that ReadPairs reads.
func (p Pairs) Save(path string) error {
	return files.Write(path, func(w io.Writer) error {
		for _, pair := range p.Intra {
			fmt.Fprintln(w, "intra", pair[0], pair[1])
		}
		for _, pair := range p.Extra {
			fmt.Fprintln(w, "extra", pair[0], pair[1])
		}
		return nil
	})
}
