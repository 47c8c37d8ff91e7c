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
	id    string // the study's name for --study, and the section's anchor
	name  string // the label of the study's row in the scorecard
	title string // the section's heading
	// kernels names the kernels whose published rows count towards the study's score.
	kernels []string
	// write appends the section's blocks. The studies' write functions run concurrently.
	write func(*section)
}

// studies lists the studies in the report's order: the five main kernels, then the others. A kernel that no study
// covers gets a [defaultStudy].
var studies = []study{
	{
		id:      "gemm",
		name:    "GEMM",
		title:   "GEMM: the face recogniser's matrix products",
		kernels: []string{"gemm"},
		write:   writeGEMM,
	},
	{
		id:      "fft",
		name:    "FFTC",
		title:   "FFTC: the Fourier transform",
		kernels: []string{"fft"},
		write:   writeFFT,
	},
	{
		id:      "dwt",
		name:    "DWT",
		title:   "DWT: the JPEG 2000 wavelet transform",
		kernels: []string{"dwt"},
		write:   writeDWT,
	},
	{
		id:      "warp",
		name:    "Projective transform",
		title:   "The projective transform",
		kernels: []string{"warp"},
		write:   writeWarp,
	},
	{
		id:      "tdfir",
		name:    "TDFIR",
		title:   "TDFIR: the time-domain filter bank",
		kernels: []string{"tdfir"},
		write:   writeTDFIR,
	},

	{
		id:      "bic",
		name:    "Face recognition",
		title:   "BIC face recognition: the whole application",
		kernels: []string{"bic"},
		write:   writeBIC,
	},
	{
		id:      "covariance",
		name:    "Covariance",
		title:   "Covariance on the QS20 and the QS22",
		kernels: []string{"covariance"},
		write:   writeCovariance,
	},
	{
		id:      "finance",
		name:    "Finance",
		title:   "Random numbers, options and CDOs",
		kernels: []string{"rng", "option", "cdo"},
		write:   writeFinance,
	},
	{
		id:      "creditmetrics",
		name:    "CreditMetrics",
		title:   "CreditMetrics: credit risk",
		kernels: []string{"creditmetrics"},
		write:   writeCreditMetrics,
	},
	{
		id:      "gzip",
		name:    "gzip",
		title:   "gzip: compression and decompression",
		kernels: []string{"gzip"},
		write:   writeGzip,
	},
	{
		id:      "jpeg2000",
		name:    "JPEG 2000",
		title:   "JPEG 2000: the whole codec",
		kernels: []string{"jpeg2000"},
		write:   writeJPEG2000,
	},
	{
		id:      "mpeg2",
		name:    "MPEG-2",
		title:   "MPEG-2: the video decoder",
		kernels: []string{"mpeg2"},
		write:   writeMPEG2,
	},
	{
		id:      "rc5",
		name:    "RC5",
		title:   "RC5: the block cipher",
		kernels: []string{"rc5"},
		write:   writeRC5,
	},
	{
		id:      "cellss",
		name:    "CellSs",
		title:   "CellSs: the task runtime",
		kernels: []string{"cellss"},
		write:   writeCellSs,
	},
	{
		id:      "hardware",
		name:    "Hardware",
		title:   "The model against the hardware",
		kernels: []string{"peak"},
		write:   writeHardware,
	},
}

// rows returns the published rows of the study's kernels, except those that are only context.
func (st study) rows() []data.Row {
	all := publishedRows(st.kernels...)
	return slices.DeleteFunc(all, func(r data.Row) bool { return r.Role == data.Context })
}

// matches reports whether name is the study's id or the name of one of its kernels.
func (st study) matches(name string) bool {
	return name == st.id || slices.Contains(st.kernels, name)
}

// covers reports whether the named kernel belongs to any of the chosen studies.
func covers(chosen []study, kernel string) bool {
	return slices.ContainsFunc(chosen, func(st study) bool { return slices.Contains(st.kernels, kernel) })
}

// allStudies returns [studies], followed by a default study for each kernel that they do not cover.
func allStudies() []study {
	all := slices.Clone(studies)
	for _, entry := range bench.Catalogue {
		if !covers(all, entry.Kernel.Name) {
			all = append(all, defaultStudy(entry))
		}
	}
	return all
}

// chooseStudies returns the studies that match any of the names, in the report's order. If names is empty, it returns
// all the studies.
func chooseStudies(names []string) ([]study, error) {
	all := allStudies()
	if len(names) == 0 {
		return all, nil
	}
	var ids []string
	for _, st := range all {
		ids = append(ids, st.id)
	}
	for _, name := range names {
		known := slices.ContainsFunc(all, func(st study) bool { return st.matches(name) })
		if !known {
			return nil, fmt.Errorf("there is no study %q; %s", name, suggest.OneOf(name, ids))
		}
	}
	unnamed := func(st study) bool { return !slices.ContainsFunc(names, st.matches) }
	return slices.DeleteFunc(all, unnamed), nil
}
