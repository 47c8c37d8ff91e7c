package main

// A colour's components are from 0 to 1.
type colour struct{ r, g, b float64 }

// lit returns a colour multiplied by a brightness.
func (c colour) lit(by float64) colour { return colour{c.r * by, c.g * by, c.b * by} }

// towards returns the colour that is a share of the way from c to d.
func (c colour) towards(d colour, share float64) colour {
	return colour{between(c.r, d.r, share), between(c.g, d.g, share), between(c.b, d.b, share)}
}

// between returns the number that is a share of the way from a to b.
func between(a, b, share float64) float64 { return a + (b-a)*share }

// clamp limits x to the range from 0 to 1.
func clamp(x float64) float64 { return min(max(x, 0), 1) }

// level converts a colour's component to the range of 8-bit video.
func level(x float64) uint8 {
	const darkest, brightest = 16, 235
	return uint8(darkest + (brightest-darkest)*clamp(x))
}
