package mpeg2cell

import (
	"fmt"
	"io"
	"math"
	"path/filepath"
	"strings"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/internal/files"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/mpeg2"
)

// maxFile is the limit on a stream's size in bytes. A stream is read into memory whole.
const maxFile = 2 << 30

// open reads the headers of the user's stream, or of the built-in clip.
func (p *problem) open(r *kernels.Request) (err error) {
	if err := checkOutput(r.Out); err != nil {
		return err
	}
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
	most := math.MaxInt
	if r.Value("pictures") != everyPicture {
		most = r.Int("pictures")
	}
	p.video, err = mpeg2.OpenFirst(data, most)
	return p.inFile(err)
}

// checkOutput refuses a path that Save could not write, or whose extension promises another format.
func checkOutput(path string) error {
	if path == "" {
		return nil
	}
	extension := filepath.Ext(path)
	if extension != "" && !strings.EqualFold(extension, ".y4m") {
		return fmt.Errorf("%s: mpeg2 writes YUV4MPEG2; give a name that ends in .y4m", path)
	}
	return files.CheckWritable(path)
}

// inFile puts the stream's path before an error's text. It returns nil for nil.
func (p *problem) inFile(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", p.path, err)
}

// Load decodes the video on the host, and keeps the frames' checksums for Verify. It uses the plain loops to check the
// variant tuned, and the host's quickest loops to check the others; the parser is always the same. This also finds any
// fault in the slices before anything is timed or written.
func (p *problem) Load() (err error) {
	otherLoops := mpeg2.Options{Plain: p.Variant() == "tuned"}
	p.want, err = checksums(p.decoded(otherLoops))
	return p.inFile(err)
}

func (p *problem) Save(path string) error {
	return files.Write(path, func(w io.Writer) error { return p.video.WriteFrames(w, p.frames) })
}
