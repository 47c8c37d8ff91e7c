package bic

import (
	"math/rand/v2"
	"slices"
)

// A Split divides a set of faces into those that the recogniser knows, and those that it is tested on.
type Split struct {
	Training List     // for each person, the images that are not probes
	Gallery  []string // the training images that a probe is compared with
	Probes   []string // the images to identify, sorted by name
	Seed     uint64   // for drawing the pairs to train on
}

// Split divides each person's images at random. known is the most that go in the gallery; 0 means half, rounded up.
// The gallery images are also trained on, and the rest are probes. A seed always gives the same split.
//
// Training needs two images of a person, so a person with several images but only one in the gallery is untrainable.
// If most of the people with several images are untrainable, Split gives up some probes to gain pairs to train on:
// every second untrainable person has all their images trained on, and has no probe.
func (l List) Split(known int, seed uint64) Split {
	s := Split{Training: make(List, len(l)), Seed: seed}
	needsMoreTraining := l.mostlyUntrainable(known)
	untrainables := 0 // counted so far
	rng := rand.New(rand.NewPCG(seed, splitStream))
	for _, p := range rng.Perm(len(l)) {
		person := slices.Clone(l[p])
		rng.Shuffle(len(person), func(i, j int) { person[i], person[j] = person[j], person[i] })
		inGallery := galleryShare(person, known)
		inTraining := inGallery
		if needsMoreTraining && untrainable(person, known) {
			if untrainables%2 == 0 {
				inTraining = len(person)
			}
			untrainables++
		}
		s.Gallery = append(s.Gallery, person[:inGallery]...)
		s.Training[p] = person[:inTraining]
		s.Probes = append(s.Probes, person[inTraining:]...)
	}
	slices.Sort(s.Probes)
	return s
}

// galleryShare returns how many of a person's images [List.Split] puts in the gallery.
func galleryShare(person []string, known int) int {
	if known > 0 {
		return min(known, len(person))
	}
	return (len(person) + 1) / 2
}

// untrainable reports whether a person has several images, but only one in the gallery.
func untrainable(person []string, known int) bool {
	return len(person) > 1 && galleryShare(person, known) == 1
}

// mostlyUntrainable reports whether more than half of the people with several images are untrainable.
func (l List) mostlyUntrainable(known int) bool {
	withSeveral, untrainables := 0, 0
	for _, person := range l {
		if len(person) > 1 {
			withSeveral++
		}
		if untrainable(person, known) {
			untrainables++
		}
	}
	return 2*untrainables > withSeveral
}
