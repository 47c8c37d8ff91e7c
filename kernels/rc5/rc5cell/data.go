package rc5cell

import (
	"fmt"

	"github.com/cellbench/cellbench/internal/files"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/kit"
	"github.com/cellbench/cellbench/kernels/rc5"
)

// read returns the user's data, or nil if there is no file, and sets the request's number of blocks. It reads the whole
// file at once, since a pipe has no size until it has been read.
func read(r *kernels.Request) ([]byte, error) {
	if len(r.In) == 0 {
		return nil, nil
	}
	data, err := files.Read(r.In[0], maxBlocks*rc5.BlockSize)
	if err != nil {
		return nil, err
	}
	if len(data) == 0 || len(data)%rc5.BlockSize != 0 {
		return nil, fmt.Errorf("%s has %d bytes, and rc5 adds no padding; give one or more whole blocks of %d",
			r.In[0], len(data), rc5.BlockSize)
	}
	blocks := len(data) / rc5.BlockSize
	return data, r.Set("blocks", blocks)
}

// Load allocates the output, and generates the input if the user gave none.
func (p *problem) Load() error {
	if p.in == nil {
		const seed = 1
		const byteValues = 1 << 8 // Noise truncates, so this bound itself does not occur
		p.in = kit.Noise[uint8](p.size, seed, 0, byteValues)
	}
	p.out = make([]byte, p.size)
	return nil
}

func (p *problem) Save(path string) error {
	return kit.SaveBytes(path, p.out)
}
