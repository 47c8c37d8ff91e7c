package loops

// Filter is the reference C code of the slides on TDFIR, the time-domain finite impulse response filter. It adds the
// convolution of the input and the taps to the output, one tap at a time. Real and imaginary parts are in separate
// slices. The output needs len(inRe)+len(tapRe)-1 elements.
func Filter(outRe, outIm, inRe, inIm, tapRe, tapIm []float32) {
	for i := range tapRe {
		for j := range inRe {
			outRe[i+j] += tapRe[i]*inRe[j] - tapIm[i]*inIm[j]
			outIm[i+j] += tapIm[i]*inRe[j] + tapRe[i]*inIm[j]
		}
	}
}
