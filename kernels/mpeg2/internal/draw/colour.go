package main

// A colour's components are 0 for black and 1 for white. [colour.lit] may take them past 1, so level clamps them.
type colour struct{ r, g, b float64 }

// lit returns a colour multiplied by a brightness.
func (c colour) lit(by float64) colour { return colour{c.r * by, c.g * by, c.b * by} }

// towards interpolates linearly from c, at a share of 0, to d, at a share of 1.
func (c colour) towards(d colour, share float64) colour {
	return colour{between(c.r, d.r, share), between(c.g, d.g, share), between(c.b, d.b, share)}
}

// between interpolates linearly from a, at a share of 0, to b, at a share of 1.
func between(a, b, share float64) float64 { return a + (b-a)*share }

// clamp limits x to the range from 0 to 1.
func clamp(x float64) float64 { return min(max(x, 0), 1) }

// level converts a colour's component to the range of 8-bit video.
func level(x float64) uint8 {
	const darkest, brightest = 16, 235
	return uint8(darkest + (brightest-darkest)*clamp(x))
}
