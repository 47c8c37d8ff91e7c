package reports

import (
	"fmt"
	"slices"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/data"
	"github.com/cellbench/cellbench/internal/suggest"
)

// A study is one section of the report, and one row of its scorecard.
type study struct {
	id    string // for --study, and the section's anchor
	name  string // in the scorecard
	title string // of the section
	// kernels are those whose published rows the study is scored on.
	kernels []string
	// write appends the section's blocks. All studies write at the same time.
	write func(*section)
}

// studies are in the report's order: the five main kernels, then the others. A
// kernel that none of them covers gets a default section.
var studies = []study{
	{"gemm", "GEMM", "GEMM: the face recogniser's matrix products", []string{"gemm"}, writeGEMM},
	{"fft", "FFTC", "FFTC: the Fourier transform", []string{"fft"}, writeFFT},
	{"dwt", "DWT", "DWT: the JPEG 2000 wavelet transform", []string{"dwt"}, writeDWT},
	{"warp", "Projective transform", "The projective transform", []string{"warp"}, writeWarp},
	{"tdfir", "TDFIR", "TDFIR: the time-domain filter bank", []string{"tdfir"}, writeTDFIR},

	{"bic", "Face recognition", "BIC face recognition: the whole application", []string{"bic"}, writeBIC},
	{"covariance", "Covariance", "Covariance on the QS20 and the QS22", []string{"covariance"}, writeCovariance},
	{"finance", "Finance", "Random numbers, options and CDOs", []string{"rng", "option", "cdo"}, writeFinance},
	{"creditmetrics", "CreditMetrics", "CreditMetrics: credit risk", []string{"creditmetrics"}, writeCreditMetrics},
	{"gzip", "gzip", "gzip: compression and decompression", []string{"gzip"}, writeGzip},
	{"jpeg2000", "JPEG 2000", "JPEG 2000: the whole codec", []string{"jpeg2000"}, writeJPEG2000},
	{"mpeg2", "MPEG-2", "MPEG-2: the video decoder", []string{"mpeg2"}, writeMPEG2},
	{"rc5", "RC5", "RC5: the block cipher", []string{"rc5"}, writeRC5},
	{"cellss", "CellSs", "CellSs: the task runtime", []string{"cellss"}, writeCellSs},
	{"hardware", "Hardware", "The model against the hardware", []string{"peak"}, writeHardware},
}

// rows are the outside numbers that the scorecard sets the study beside.
func (st study) rows() []data.Row {
	return slices.DeleteFunc(data.Published(), func(r data.Row) bool {
		return r.Role == data.Context || !slices.Contains(st.kernels, r.Kernel())
	})
}

// answersTo reports whether a name is the study's own, or one of its kernels'.
func (st study) answersTo(name string) bool {
	return name == st.id || slices.Contains(st.kernels, name)
}

// allStudies is the list of studies, and one more for each kernel that it leaves out.
func allStudies() []study {
	all := slices.Clone(studies)
	for _, entry := range bench.Catalogue {
		covers := func(st study) bool { return slices.Contains(st.kernels, entry.Kernel.Name) }
		if !slices.ContainsFunc(all, covers) {
			all = append(all, defaultStudy(entry))
		}
	}
	return all
}

// chooseStudies finds the studies that answer to some names. No names choose all.
func chooseStudies(names []string) ([]study, error) {
	all := allStudies()
	if len(names) == 0 {
		return all, nil
	}
	var known []string
	for _, st := range all {
		known = append(known, st.id)
	}
	for _, name := range names {
		if !slices.Contains(known, name) && !slices.Contains(bench.Catalogue.Names(), name) {
			return nil, fmt.Errorf("there is no study %q; %s", name, suggest.OneOf(name, known))
		}
	}
	return slices.DeleteFunc(all, func(st study) bool { return !slices.ContainsFunc(names, st.answersTo) }), nil
}
