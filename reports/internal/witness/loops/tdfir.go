package loops

// Filter is the TDFIR slides' reference C. It adds a convolution to the output, one tap at a time. The real and
// imaginary parts lie apart.
func Filter(outRe, outIm, inRe, inIm, tapRe, tapIm []float32) {
	for i := range tapRe {
		for j := range inRe {
			outRe[i+j] += tapRe[i]*inRe[j] - tapIm[i]*inIm[j]
			outIm[i+j] += tapIm[i]*inRe[j] + tapRe[i]*inIm[j]
		}
	}
}
