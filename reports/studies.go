package reports

// A study is one section of the report, and one line of its scorecard.
type study struct {
	id    string // for --study, and the section's anchor
	title string
	// kernels are those whose published rows the study is scored on.
	kernels []string
	// write appends the section's blocks. All studies write at the same time.
	write func(*section)
}

// studies are in the report's order. A kernel that none of them covers gets a
// default section.
var studies = []study{
	{"gemm", "BIC face recognition: the matrix products", []string{"gemm"}, writeGEMM},
	{"bic", "BIC face recognition: the whole application", []string{"bic"}, writeBIC},
	{"fft", "FFTC: the Fourier transform", []string{"fft"}, writeFFT},
	{"dwt", "The JPEG 2000 wavelet transform", []string{"dwt"}, writeDWT},
	{"tdfir", "The time-domain filter bank", []string{"tdfir"}, writeTDFIR},
	{"warp", "The projective transform", []string{"warp"}, writeWarp},
	{"covariance", "Covariance on the QS20 and the QS22", []string{"covariance"}, writeCovariance},
	{"finance", "Random numbers, options and CDOs", []string{"rng", "option", "cdo"}, writeFinance},
	{"cellss", "CellSs: the task runtime", []string{"cellss"}, writeCellSs},
	{"hardware", "The model against the hardware", []string{"peak"}, writeHardware},
}
