package dwt

// This file has the cascades in plain Go; the package doc gives their recurrence. A cascade's state is the previous
// u of each step: p0, p1 and so on. The functions take and return the state as separate values, because the
// compiler would keep an array in memory and not in registers.

// analyse53 takes a pair through the forward 5/3 cascade. It returns the finished pair and the new state. The first
// step subtracts half the sum of the neighbours, rounded down. The second adds a quarter, rounded to nearest.
func analyse53(t, u, p0, p1 int32) (outT, outU, next0, next1 int32) {
	high := t - ((p0 + u) >> 1)
	low := p0 + ((p1 + high + 2) >> 2)
	return p1, low, u, high
}

// synthesise53 is like analyse53, but undoes its two steps, in reverse order.
func synthesise53(t, u, p0, p1 int32) (outT, outU, next0, next1 int32) {
	even := t - ((p0 + u + 2) >> 2)
	odd := p0 + ((p1 + even) >> 1)
	return p1, odd, u, even
}

// lift97 is like analyse53, for the four steps of 9/7 in either direction. It does not scale.
func lift97(w *weights, t, u, p0, p1, p2, p3 float32) (outT, outU, next0, next1, next2, next3 float32) {
	u1 := t + w[0]*(p0+u)
	u2 := p0 + w[1]*(p1+u1)
	u3 := p1 + w[2]*(p2+u2)
	u4 := p2 + w[3]*(p3+u3)
	return p3, u4, u, u1, u2, u3
}

// The functions below implement the fields columns and row of type cascade, which documents their parameters.

func analyseColumns53(outT, outU, t, u, state []int32, _ *weights) {
	n := len(t)
	// Slicing to equal lengths removes the loop's bounds checks.
	outT = outT[:n]
	outU = outU[:n]
	u = u[:n]
	p0, p1 := state[:n], state[n:][:n]
	for i := range t {
		outT[i], outU[i], p0[i], p1[i] = analyse53(t[i], u[i], p0[i], p1[i])
	}
}

func synthesiseColumns53(outT, outU, t, u, state []int32, _ *weights) {
	n := len(t)
	// Slicing to equal lengths removes the loop's bounds checks.
	outT = outT[:n]
	outU = outU[:n]
	u = u[:n]
	p0, p1 := state[:n], state[n:][:n]
	for i := range t {
		outT[i], outU[i], p0[i], p1[i] = synthesise53(t[i], u[i], p0[i], p1[i])
	}
}

func columns97(outT, outU, t, u, state []float32, w *weights) {
	// Slicing to equal lengths removes the loop's bounds checks for these three.
	outT = outT[:len(t)]
	outU = outU[:len(t)]
	u = u[:len(t)]
	for i := range t {
		at := steps97 * i // each column's state lies together
		p := (*[steps97]float32)(state[at : at+steps97])
		outT[i], outU[i], p[0], p[1], p[2], p[3] = lift97(w, t[i], u[i], p[0], p[1], p[2], p[3])
	}
}

func analyseRow53(line, t, u []int32, _ *weights) {
	var p0, p1 int32
	for i := range t {
		t[i], u[i], p0, p1 = analyse53(line[2*i], line[2*i+1], p0, p1)
	}
}

func synthesiseRow53(line, t, u []int32, _ *weights) {
	var p0, p1 int32
	for i := range t {
		line[2*i], line[2*i+1], p0, p1 = synthesise53(t[i], u[i], p0, p1)
	}
}

func analyseRow97(line, t, u []float32, w *weights) {
	var high, low, p0, p1, p2, p3 float32
	for i := range t {
		high, low, p0, p1, p2, p3 = lift97(w, line[2*i], line[2*i+1], p0, p1, p2, p3)
		t[i], u[i] = high*w[scaleT], low*w[scaleU]
	}
}

func synthesiseRow97(line, t, u []float32, w *weights) {
	var p0, p1, p2, p3 float32
	for i := range t {
		low, high := t[i]*w[scaleT], u[i]*w[scaleU]
		line[2*i], line[2*i+1], p0, p1, p2, p3 = lift97(w, low, high, p0, p1, p2, p3)
	}
}
