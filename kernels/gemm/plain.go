package gemm

// MulPlain computes C = AB by the textbook loops. It is the reference implementation of [Mul].
func MulPlain(c, a, b Matrix) {
	checkShapes(&c, &a, &b, false)
	a.separateFrom(&c)
	b.separateFrom(&c)
	for j := range c.Cols {
		cj := c.Col(j)
		clear(cj)
		for p, bpj := range b.Col(j) {
			for i, aip := range a.Col(p) {
				cj[i] += aip * bpj
			}
		}
	}
}

// MulTransPlain computes C = AᵀB by the textbook loops. It is the reference implementation of [MulTrans].
func MulTransPlain(c, a, b Matrix) {
	checkShapes(&c, &a, &b, true)
	a.separateFrom(&c)
	b.separateFrom(&c)
	for j := range c.Cols {
		bj, cj := b.Col(j), c.Col(j)
		for i := range cj {
			sum := 0.0
			for p, api := range a.Col(i) {
				sum += api * bj[p]
			}
			cj[i] = sum
		}
	}
}
