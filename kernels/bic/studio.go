package bic

import (
	"context"
	"fmt"
	"image"

	"github.com/cellbench/cellbench/internal/round"
)

// A Studio draws cartoon portraits of invented people. Each person has a different face, and each shot of a person
// varies the pose, lighting, expression and noise. The same Studio always draws the same portraits.
type Studio struct {
	People int
	Shots  int    // the portraits of each person
	Seed   uint64 // chooses the faces, and the pairs that Demonstrate trains on
}

// StudioFor returns a studio that has at least the given number of images, and enough people to train on the given
// number of differences of each kind.
//
// Training finds about one eigenvector per difference, and keeps DefaultCutoff percent of them. So the rank of
// the differences must be at least that percentage of their number. Random pairs fall short of the rank that all the
// pairs would have, so rankPercent is well above the cutoff. The margin is a choice: more people take longer to draw.
func StudioFor(images, differences int, seed uint64) Studio {
	const (
		shots         = 4         // the portraits of each person
		rankPercent   = 90        // the rank of all the same-person pairs, as a percentage of the differences
		rankPerPerson = shots - 1 // the rank of the differences between one person's images
		sparePeople   = 2         // so that even the smallest training has two people to tell apart
	)
	rank := differences * rankPercent / 100
	peopleToTrain := rank/rankPerPerson + sparePeople
	peopleForImages := round.Pieces(images, shots)
	return Studio{People: max(peopleToTrain, peopleForImages), Shots: shots, Seed: seed}
}

// portraitSize is the size of a Studio's pictures, in pixels.
var portraitSize = image.Pt(120, 144)

// personAndShot returns who is in portrait i, and which of their shots it is. Portraits are numbered person by
// person, and all three numbers count from 0.
func (s Studio) personAndShot(i int) (person, shot int) { return i / s.Shots, i % s.Shots }

// List returns each person's image names, in the style of the FERET face database, such as 00001aa.sfi.
func (s Studio) List() List {
	list := make(List, s.People)
	for i := range s.People * s.Shots {
		person, _ := s.personAndShot(i)
		list[person] = append(list[person], s.stem(i)+sfiExt)
	}
	return list
}

// letters is the size of the alphabet. A shot is named by two letters.
const letters = 26

// stem returns the name of portrait i without an extension, such as 00001aa.
func (s Studio) stem(i int) string {
	person, shot := s.personAndShot(i)
	firstLetter := 'a' + shot/letters
	secondLetter := 'a' + shot%letters
	return fmt.Sprintf("%05d%c%c", person+1, firstLetter, secondLetter)
}

// Query returns the query whose probes are each person's first shot, and whose gallery is each person's second
// shot. top is the number of matches to keep for each probe. The studio must have at least two shots.
func (s Studio) Query(top int) Query {
	q := Query{People: s.List(), Top: top}
	for _, shots := range q.People {
		q.Probes = append(q.Probes, shots[0])
		q.Gallery = append(q.Gallery, shots[1])
	}
	return q
}

// check returns an error if the studio is too small to train on, or has too many portraits.
func (s Studio) check() error {
	const mostShots = letters * letters
	mostPeople := MaxImages / max(s.Shots, 1) // divide, since People*Shots could overflow
	tooFew := s.People < 2 || s.Shots < 2
	tooMany := s.Shots > mostShots || s.People > mostPeople
	if tooFew || tooMany {
		return fmt.Errorf("cannot draw %d people in %d shots: "+
			"ask for 2 or more people, 2 to %d shots and at most %d images", s.People, s.Shots, mostShots, MaxImages)
	}
	return nil
}

// Faces draws and normalises the portraits, in the order of List.
func (s Studio) Faces(ctx context.Context) (Faces, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	faces := make(Faces, s.People*s.Shots)
	err := forEach(ctx, "drawing", len(faces), func(i int) (err error) {
		p := s.pose(i)
		faces[i], err = Normalise(p.draw(), portraitSize, p.eyes())
		faces[i].Name = s.stem(i) + sfiExt
		return err
	})
	return faces, err
}

// Demonstrate runs the whole pipeline in memory. It trains on pairs drawn from all the portraits, and answers
// [Studio.Query] by the maximum a posteriori (MAP) distances.
func (s Studio) Demonstrate(ctx context.Context, e Engine, top int) (id Identification, err error) {
	faces, err := s.Faces(ctx)
	if err != nil {
		return id, err
	}
	pairs, cutoff, err := s.drawPairs()
	if err != nil {
		return id, err
	}
	return e.recognise(ctx, faces, pairs, cutoff, s.Query(top))
}

// drawPairs picks the pairs to train on, and the cutoff: the percentage of the eigenvectors to keep. It uses
// DefaultDifferences pairs of each kind and DefaultCutoff, unless the studio is too small for them.
func (s Studio) drawPairs() (pairs Pairs, cutoff float64, err error) {
	// The differences between one person's shots span at most Shots-1 independent directions.
	mostDirections := s.People * (s.Shots - 1)
	count := min(DefaultDifferences, max(mostDirections, MinDifferences))
	pairs, err = DrawPairs(s.List(), count, s.Seed)
	if err != nil {
		return Pairs{}, 0, err
	}
	// Random pairs often span fewer directions than there are pairs, and Train needs more directions than it keeps.
	spanned := pairs.directions()
	afterCentring := spanned - 1 // subtracting the mean difference can take one direction away
	if afterCentring > Kept(count, DefaultCutoff) {
		return pairs, DefaultCutoff, nil
	}
	return pairs, workableCutoff(spanned, eigenvalueCount(count)), nil
}
