package machine

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// An SPEOrder lists a chip's SPEs in their order round the bus's rings, starting from
// the memory controller. It is their numbers joined by hyphens, with x for a place whose
// SPE is not usable. The first half of the places lie between the memory controller and
// the I/O units, and the second half between the I/O units and the PPE.
type SPEOrder string

// Vacant stands for a place that has no usable SPE.
const Vacant = -1

// FirstHalf returns how many of the places lie between the memory controller and the
// I/O units. If the places are odd in number, that half is the larger.
func FirstHalf(places []int) int { return (len(places) + 1) / 2 }

// Places returns the number of the SPE at each place, on a chip that has the given
// number of SPEs. The order may name more or fewer SPEs than that. A place that names
// an SPE that the chip lacks is Vacant. An SPE that the order omits takes the first
// vacant place, or else a new place beside the I/O units.
func (o SPEOrder) Places(spes int) []int {
	places, _ := o.parse() // Machine.Set accepts only orders that parse
	for i, spe := range places {
		if spe >= spes {
			places[i] = Vacant
		}
	}
	for spe := range spes {
		if slices.Contains(places, spe) {
			continue
		}
		vacancy := slices.Index(places, Vacant)
		if vacancy >= 0 {
			places[vacancy] = spe
		} else {
			places = slices.Insert(places, FirstHalf(places), spe)
		}
	}
	return places
}

// parse returns the SPE number or Vacant for each place that the order lists.
func (o SPEOrder) parse() (places []int, err error) {
	for word := range strings.SplitSeq(string(o), "-") {
		spe, err := strconv.Atoi(word)
		isPlainNumber := err == nil && word == strconv.Itoa(spe) // unlike 01 or +1
		switch {
		case len(places) == MaxSPEsPerChip:
			return nil, fmt.Errorf("a chip has at most %d places", MaxSPEsPerChip)
		case word == "x":
			spe = Vacant
		case !isPlainNumber || spe >= MaxSPEsPerChip:
			return nil, fmt.Errorf("use SPE numbers from 0 to %d, or x for a vacant place, as in 0-1-x-2",
				MaxSPEsPerChip-1)
		case slices.Contains(places, spe):
			return nil, fmt.Errorf("SPE %d cannot be in two places", spe)
		}
		places = append(places, spe)
	}
	return places, nil
}
