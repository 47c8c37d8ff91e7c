package gemm

// MulPlain computes C = AB by the textbook loops. It is the reference implementation of [Mul].
func MulPlain(c, a, b Matrix) {
	p := product{c: &c, a: &a, b: &b}
	p.checkShapes()
	p.separateOperands() // p points to a and b, so this may replace them with copies
	for j := range c.Cols {
		cj := c.Col(j)
		clear(cj)
		for term, y := range b.Col(j) {
			for i, x := range a.Col(term) {
				cj[i] += x * y
			}
		}
	}
}

// MulTransPlain computes C = AᵀB by the textbook loops. It is the reference implementation of [MulTrans].
func MulTransPlain(c, a, b Matrix) {
	p := product{c: &c, a: &a, b: &b, trans: true}
	p.checkShapes()
	p.separateOperands() // may replace a and b, as in MulPlain
	for j := range c.Cols {
		bj, cj := b.Col(j), c.Col(j)
		for i := range cj {
			sum := 0.0
			for term, x := range a.Col(i) {
				sum += x * bj[term]
			}
			cj[i] = sum
		}
	}
}
