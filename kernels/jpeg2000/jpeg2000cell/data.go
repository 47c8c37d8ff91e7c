package jpeg2000cell

import (
	"fmt"
	"math/bits"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/internal/files"
	"github.com/cellbench/cellbench/internal/images"
	"github.com/cellbench/cellbench/internal/parallel"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/jpeg2000"
	"github.com/cellbench/cellbench/kernels/jpeg2000/internal/stream"
	"github.com/cellbench/cellbench/kernels/kit"
)

// maxFile is the limit on a JPEG 2000 file, in bytes. Samples of 16 bits that do not compress take a little over two
// bytes each, which is rounded up to three.
const maxFile = 3 * jpeg2000.MaxSamples

// isBoxed has the file name extensions of JPEG 2000. The value is true for a JP2 file, and false for a bare codestream.
var isBoxed = map[string]bool{".jp2": true, ".j2k": false, ".j2c": false, ".jpc": false}

func isJPEG2000(path string) bool {
	_, ok := isBoxed[files.Extension(path)]
	return ok
}

// open reads the user's file, if there is one, and sets the request's keys to match the file.
func (p *problem) open(r *kernels.Request) error {
	switch {
	case p.generated:
		return nil
	case !r.Data:
		return cellmodel.ErrNeedsData // before reading, since a pipe can be read only once
	case p.encodes && isJPEG2000(r.In[0]):
		return fmt.Errorf("%s is already JPEG 2000; use direction=decode", r.In[0])
	case p.encodes:
		return p.openImage(r)
	}
	return p.openFile(r)
}

// openImage reads the image to encode.
func (p *problem) openImage(r *kernels.Request) error {
	m, err := images.Read(r.In[0])
	if err != nil {
		return err
	}
	// JPEG 2000 records only a depth, so a Maxval such as 1000 comes back as 1023. The samples keep their values.
	depth := bits.Len(uint(m.Maxval))
	planes := m.Channels()
	p.original = &jpeg2000.Image{Width: m.Width, Height: m.Height, Depth: depth, Planes: planes}
	return setSizes(r, stream.Format{
		Width: m.Width, Height: m.Height, Planes: len(planes), Depth: depth,
		Levels: r.Int("levels"), // not a property of the image, so the user's choice stays
	})
}

// openFile reads and parses the JPEG 2000 file to decode.
func (p *problem) openFile(r *kernels.Request) (err error) {
	p.file, err = files.Read(r.In[0], maxFile)
	if err != nil {
		return err
	}
	p.parsed, err = stream.Read(p.file, jpeg2000.MaxSamples)
	if err != nil {
		return fmt.Errorf("%s: %w", r.In[0], err)
	}
	if r.Value("rate") != rateKey.Default {
		return fmt.Errorf("%s is already compressed; leave rate out of the name", r.In[0])
	}
	wavelet := "lossless"
	if p.parsed.Irreversible {
		wavelet = "lossy"
	}
	if err := r.SetCase(wavelet); err != nil {
		return err
	}
	return setSizes(r, p.parsed.Format)
}

// setSizes sets the request's keys to the format of the user's file.
func setSizes(r *kernels.Request, f stream.Format) error {
	sizes := []struct {
		key   string
		value int
	}{{"width", f.Width}, {"height", f.Height}, {"planes", f.Planes}, {"depth", f.Depth}, {"levels", f.Levels}}
	for _, size := range sizes {
		if err := r.Set(size.key, size.value); err != nil {
			return err
		}
	}
	return nil
}

// checkOutput returns an error unless the result can be written to path, in the format that its extension names.
func (p *problem) checkOutput(path string) error {
	switch {
	case path == "":
		return nil
	case !p.encodes:
		return images.CheckWritable(path, p.Width, p.Height, p.Planes)
	case !isJPEG2000(path):
		return fmt.Errorf("cannot tell what to write to %s; end its name in .jp2 or .j2k, or use direction=decode",
			path)
	}
	return files.CheckWritable(path)
}

// Load generates the image. If the task is to decode, it also encodes that image to make the input file. It does
// nothing for a user's file, which open has already read.
func (p *problem) Load() (err error) {
	if !p.generated {
		return nil
	}
	p.original = jpeg2000.Scene(p.Width, p.Height, p.Planes, p.Depth, p.seed)
	if p.encodes {
		return nil
	}
	p.file, err = jpeg2000.Encode(p.original, p.options(), parallel.EveryCore)
	if err != nil {
		return err
	}
	p.parsed, err = stream.Read(p.file, jpeg2000.MaxSamples)
	return err
}

// Save writes the encoded file or the decoded image.
func (p *problem) Save(path string) error {
	if p.encodes {
		return kit.SaveBytes(path, p.file)
	}
	m := images.FromChannels(p.Width, p.Height, p.decoded.Brightest(), p.decoded.Planes)
	return images.Write(path, m)
}
