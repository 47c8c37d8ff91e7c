package bic

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
)

// DefaultDifferences is the number of pairs that CSU trains each subspace on.
const DefaultDifferences = 100

// [DrawPairs] and [List.Split] use different random streams, so that one seed can serve both.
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

// directions returns an upper bound on the rank of the intrapersonal or the extrapersonal differences, whichever
// bound is lower.
func (p Pairs) directions() int { return min(maxRank(p.Intra), maxRank(p.Extra)) }

// maxRank returns an upper bound on the number of independent directions that the pairs' differences span. A pair
// adds none if a chain of earlier pairs already joins its two images: for example, a - c is (a - b) + (b - c).
func maxRank(pairs []Pair) (count int) {
	joinedTo := map[string]string{} // a union-find forest: each image's parent, or "" for a root
	root := func(name string) string {
		for joinedTo[name] != "" {
			name = joinedTo[name]
		}
		return name
	}
	for _, pair := range pairs {
		a, b := root(pair[0]), root(pair[1])
		if a != b {
			joinedTo[a] = b
			count++
		}
	}
	return count
}

// countPairs returns the number of ordered pairs of each kind whose first image is of one given person. The arguments
// count that person's images, and then everyone's.
func countPairs(own, all int) (intra, extra int) {
	intra = own * (own - 1)
	extra = own * (all - own)
	return intra, extra
}

// DrawPairs picks count distinct pairs of each kind at random. As in CSU's
// program, A - B and B - A are distinct. A seed always gives the same pairs.
func DrawPairs(list List, count int, seed uint64) (Pairs, error) {
	if count < MinDifferences || count > MaxDifferences {
		return Pairs{}, fmt.Errorf("cannot train on %d differences: ask for %d to %d",
			count, MinDifferences, MaxDifferences)
	}
	intra, extra := numberPairs(list)
	available := min(intra.total(), extra.total())
	if available < MinDifferences {
		return Pairs{}, errors.New("too few images to train on: " +
			"list several people, one per line, with several images each")
	}
	if available < count {
		return Pairs{}, fmt.Errorf("too few images to train on: %d images give %d differences of one kind, not %d: "+
			"add images, or ask for fewer differences", len(list.Names()), available, count)
	}
	rng := rand.New(rand.NewPCG(seed, pairStream))
	var pairs Pairs
	pairs.Intra = intra.draw(rng, count)
	pairs.Extra = extra.draw(rng, count)
	return pairs, nil
}

// A pairNumbering numbers a list's ordered pairs of one kind from 0, so that they can be drawn without being listed.
// A pair belongs to the person in its first image, and each person's pairs have consecutive numbers.
type pairNumbering struct {
	people    List
	firstPair []int // the number of each person's first pair, and then the total

	// partner returns the second image of the nth pair that starts with people[person][image].
	partner func(person, image, nth int) string
}

// numberPairs numbers the list's intrapersonal pairs, and its extrapersonal pairs.
func numberPairs(list List) (intra, extra pairNumbering) {
	names := list.Names()
	firstImage := make([]int, len(list)+1) // the index in names of each person's first image, and then the total
	firstIntra := make([]int, len(list)+1)
	firstExtra := make([]int, len(list)+1)
	for p, own := range list {
		ownIntra, ownExtra := countPairs(len(own), len(names))
		firstImage[p+1] = firstImage[p] + len(own)
		firstIntra[p+1] = firstIntra[p] + ownIntra
		firstExtra[p+1] = firstExtra[p] + ownExtra
	}
	// Partners are counted from just after the image, or just after its person, and wrap round.
	samePerson := func(person, image, nth int) string {
		own := list[person]
		after := image + 1
		return own[(after+nth)%len(own)]
	}
	otherPerson := func(person, _, nth int) string {
		after := firstImage[person+1]
		return names[(after+nth)%len(names)]
	}
	intra = pairNumbering{people: list, firstPair: firstIntra, partner: samePerson}
	extra = pairNumbering{people: list, firstPair: firstExtra, partner: otherPerson}
	return intra, extra
}

// total counts the pairs.
func (n pairNumbering) total() int { return n.firstPair[len(n.people)] }

// pair returns the pair with the given number.
func (n pairNumbering) pair(number int) Pair {
	// The pair belongs to the last person whose first number is not above it.
	nextPerson, _ := slices.BinarySearch(n.firstPair, number+1)
	person := nextPerson - 1
	own := n.people[person]
	// A person's pairs give each image its first partner, then each image its second, and so on.
	offset := number - n.firstPair[person]
	image := offset % len(own)
	nth := offset / len(own)
	return Pair{own[image], n.partner(person, image, nth)}
}

// draw picks count distinct pairs at random. count must not exceed n.total().
func (n pairNumbering) draw(rng *rand.Rand, count int) (pairs []Pair) {
	drawn := map[int]bool{}
	for len(pairs) < count {
		number := rng.IntN(n.total())
		if !drawn[number] {
			drawn[number] = true
			pairs = append(pairs, n.pair(number))
		}
	}
	return pairs
}
