package main

import "math"

// The constants of this file are chosen only for their looks.

// hills lists the ranges of hills, from the farthest to the nearest. Lengths are in samples, and speeds in samples per
// frame.
var hills = []struct {
	top, speed, detail float64 // detail is the size of the texture's largest features
	dark, light        colour
}{
	{top: 170, speed: 0.7, detail: 40, dark: colour{0.25, 0.3, 0.45}, light: colour{0.7, 0.7, 0.8}},
	{top: 260, speed: 1.9, detail: 24, dark: colour{0.05, 0.25, 0.1}, light: colour{0.5, 0.65, 0.3}},
	{top: 370, speed: 4.3, detail: 16, dark: colour{0.25, 0.15, 0.05}, light: colour{0.85, 0.75, 0.4}},
}

// balls lists the balls. Lengths and speeds have the same units as the hills', and spin is in radians per frame.
var balls = []struct {
	x, y, radius, speedX, speedY, spin float64
	paint                              colour
}{
	{x: 120, y: 330, radius: 55, speedX: 9.5, speedY: -3.2, spin: 0.08, paint: colour{0.9, 0.15, 0.1}},
	{x: 560, y: 140, radius: 38, speedX: -6.3, speedY: 4.6, spin: -0.13, paint: colour{0.95, 0.8, 0.1}},
	{x: 380, y: 400, radius: 26, speedX: 2.2, speedY: -11, spin: 0.2, paint: colour{0.1, 0.3, 0.9}},
}

var white = colour{1, 1, 1}

// scene returns the colour at a point of frame t. It paints from the back to the front.
func scene(x, y, t float64) colour {
	c := sky(x, y, t)
	c = paintHills(c, x, y, t)
	return paintBalls(c, x, y, t)
}

// sky returns the colour of the sky, with its drifting clouds, at a point of frame t.
func sky(x, y, t float64) colour {
	const (
		speed                   = 0.3     // in samples per frame
		cloudWidth, cloudHeight = 160, 60 // in samples
		contrast, threshold     = 3, 1.2  // the sky is clear where contrast times the noise is below threshold
	)
	blue := colour{0.3, 0.5, 0.9}
	cloud := texture((x+speed*t)/cloudWidth, y/cloudHeight)
	return blue.towards(white, clamp(contrast*cloud-threshold))
}

// paintHills returns the colour at a point of frame t, once the hills are painted over the colour c.
func paintHills(c colour, x, y, t float64) colour {
	const (
		peakWidth, relief = 200, 140 // the size of a ridge's ups and downs, in samples
		panPerTilt        = 4        // how much faster the camera moves across than down
		noiseApart        = 10       // each range takes its ridge from another row of the noise
	)
	for i, hill := range hills {
		moved := hill.speed * t
		u, v := x+moved, y+moved/panPerTilt                      // the point, on the range
		dip := texture(u/peakWidth, float64(noiseApart*i)) - 0.5 // from -0.5 to 0.5; y grows downwards
		ridge := hill.top + relief*dip
		ground := hill.dark.towards(hill.light, texture(u/hill.detail, v/hill.detail))
		cover := clamp(v - ridge) // the edge is one sample wide
		c = c.towards(ground, cover)
	}
	return c
}

// paintBalls is like paintHills, for the balls.
func paintBalls(c colour, x, y, t float64) colour {
	const (
		stripes          = 5        // the white stripes round a ball
		sharpness        = 3        // steepens the sine wave between paint and white
		ambient, shading = 0.8, 0.2 // the brightness at a ball's centre, and its change over one radius
	)
	for _, ball := range balls {
		u := x - ball.x - ball.speedX*t // the point, from the ball's centre
		v := y - ball.y - ball.speedY*t
		phase := stripes*math.Atan2(v, u) + stripes*ball.spin*t
		stripe := clamp(0.5 + sharpness*math.Sin(phase)) // the share of white
		light := ambient - shading*(u+v)/ball.radius     // from the top left
		surface := ball.paint.towards(white, stripe).lit(light)
		cover := clamp(ball.radius - math.Hypot(u, v))
		c = c.towards(surface, cover)
	}
	return c
}
