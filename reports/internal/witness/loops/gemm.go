package loops

// AB is the triple loop of the BIC thesis's section 4.4. It adds AB to C. A is m by terms, and B is terms by n.
// All three matrices are column-major.
func AB(c, a, b []float64, m, n, terms int) {
	for i := range m {
		for j := range n {
			for k := range terms {
				c[i+j*m] += a[i+k*m] * b[k+j*terms]
			}
		}
	}
}

// AtB is like [AB], but adds AᵀB to C. A is terms by m.
func AtB(c, a, b []float64, m, n, terms int) {
	for i := range m {
		for j := range n {
			for k := range terms {
				c[i+j*m] += a[k+i*terms] * b[k+j*terms]
			}
		}
	}
}
