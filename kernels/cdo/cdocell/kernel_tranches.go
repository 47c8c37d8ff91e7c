package cdocell

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/cellbench/cellbench/kernels"
)

// wholePool is the loss of the whole pool, in percent.
const wholePool = 100

// These limits on a user's tranches are choices.
const (
	maxTranches = 100
	thinnest    = 0.01 // the least width of a tranche, in percent
)

// tranchesKey lists the bounds that divide the pool's losses into tranches.
var tranchesKey = kernels.Key{
	Name: "tranches", Meaning: "the tranches' bounds, in percent, joined by dashes",
	Parse: spellBounds, Range: boundsRange,
	Default: "0-3-7-10-15-30-100", Implied: true,
}

// boundsRange tells a user which lists parseBounds accepts.
var boundsRange = fmt.Sprintf("2 to %d bounds from 0 to 100 percent, rising by %g or more", maxTranches+1, thinnest)

// parseBounds reads a value of tranchesKey. The bounds are in percent, and there is one more than there are tranches.
func parseBounds(text string) (bounds []float64, err error) {
	const leastRise = 0.999 * thinnest // a little under thinnest, since decimals are rounded
	refusal := fmt.Errorf("tranches is %s; give %s, as in 0-3-7-100", text, boundsRange)
	fields := strings.Split(text, "-")
	if len(fields) < 2 || len(fields) > maxTranches+1 {
		return nil, refusal
	}
	previous := math.Inf(-1) // the first bound needs no lower limit, since a field cannot hold a minus sign
	for _, field := range fields {
		bound, err := strconv.ParseFloat(field, 64)
		inOrder := bound-previous > leastRise && bound <= wholePool // false for NaN
		if err != nil || !inOrder {
			return nil, refusal
		}
		bounds = append(bounds, bound)
		previous = bound
	}
	return bounds, nil
}

// spellBounds checks a list of bounds, and returns its canonical spelling.
func spellBounds(text string) (string, error) {
	bounds, err := parseBounds(text)
	return spell(bounds), err
}

// spell returns the bounds joined by dashes.
func spell(bounds []float64) string {
	fields := make([]string, len(bounds))
	for i, bound := range bounds {
		fields[i] = strconv.FormatFloat(bound, 'f', -1, 64)
	}
	return strings.Join(fields, "-")
}
