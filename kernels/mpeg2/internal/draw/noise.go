package main

import "math"

// texture returns smooth noise from 0 to 1, with detail at five scales: 1, 1/2, 1/4 and so on.
func texture(x, y float64) float64 {
	sum, weights := 0.0, 0.0
	const octaves = 5
	const persistence = 0.65 // the weight of an octave, relative to the one before
	for octave := range octaves {
		scale := math.Pow(2, float64(octave))
		weight := math.Pow(persistence, float64(octave))
		sum += weight * noise(x*scale, y*scale)
		weights += weight
	}
	return sum / weights
}

// noise interpolates between random numbers at the points with integer coordinates.
func noise(x, y float64) float64 {
	i, j := int(math.Floor(x)), int(math.Floor(y))
	across, down := x-float64(i), y-float64(j)
	upper := between(hash(i, j), hash(i+1, j), across)
	lower := between(hash(i, j+1), hash(i+1, j+1), across)
	return between(upper, lower, down)
}

// hash returns a random number from 0 to 1 that depends only on its arguments.
func hash(i, j int) float64 {
	point := (uint64(i) << 32) + uint64(j)
	// Each multiplication carries low bits upwards, and each shift brings high bits back down. The shifts' counts are
	// choices: any near half of the 64 bits would do.
	const odd = 0x9e37_79b9_7f4a_7c15 // 2⁶⁴ divided by the golden ratio
	h := (point + 1) * odd            // the 1 keeps the origin's hash from being 0
	h = (h ^ (h >> 32)) * odd
	h = (h ^ (h >> 29)) * odd
	const precision = 53 // of a float64, in bits
	return float64(h>>(64-precision)) / (1 << precision)
}
