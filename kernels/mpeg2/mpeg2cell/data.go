package mpeg2cell

import (
	"fmt"
	"io"
	"math"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/internal/bytesize"
	"github.com/cellbench/cellbench/internal/files"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/kit"
	"github.com/cellbench/cellbench/kernels/mpeg2"
)

// maxFile is the limit on a stream's size in bytes. It is a choice: a stream is read into memory whole, so a higher
// limit would admit files that exhaust a small computer's memory.
const maxFile = 2 * bytesize.GiB

// open reads the headers of the user's stream, or of the built-in clip.
func (p *problem) open(r *kernels.Request) (err error) {
	data := mpeg2.Clip()
	if len(r.In) > 0 {
		if !r.Data {
			return cellmodel.ErrNeedsData // before reading, since a pipe can be read only once
		}
		p.path = r.In[0]
		data, err = files.Read(p.path, maxFile)
		if err != nil {
			return err
		}
	}
	maxPictures := math.MaxInt
	if r.Value("pictures") != everyPicture {
		maxPictures = r.Int("pictures")
	}
	p.video, err = mpeg2.OpenFirst(data, maxPictures)
	return p.inFile(err)
}

// checkOutput refuses a path that Save could not write, or whose extension promises another format. It accepts "",
// which means that no output is wanted.
func checkOutput(path string) error {
	extension := files.Extension(path)
	if extension != "" && extension != ".y4m" {
		return fmt.Errorf("%s: mpeg2 writes YUV4MPEG2; give a name that ends in .y4m", path)
	}
	return kit.CheckFileName(path)
}

// inFile puts the path of the user's stream before an error's text. It returns nil if err is nil. The built-in clip
// has no path, but causes no errors.
func (p *problem) inFile(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", p.path, err)
}

// Load decodes the video on the host, and keeps the frames' checksums for Verify. Decoding also finds any fault in the
// slices before anything is timed or written.
//
// Where it can, Load computes the pixels with other loops than the variant's. On the host, "tuned" runs the vector
// loops, so it is checked against the plain Go loops. The other variants are checked against the vector loops, if the
// host has them. Load and all the variants share one parser, so Verify cannot find a mistake in the parser.
func (p *problem) Load() (err error) {
	otherLoops := mpeg2.Options{Plain: p.Variant() == "tuned"}
	p.want, err = checksums(p.video.Frames(otherLoops))
	return p.inFile(err)
}

func (p *problem) Save(path string) error {
	return files.Write(path, func(w io.Writer) error { return p.video.WriteFrames(w, p.frames) })
}
