package gzipcell

import (
	"fmt"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/internal/files"
	"github.com/cellbench/cellbench/internal/parallel"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/gzip"
	"github.com/cellbench/cellbench/kernels/kit"
)

// maxFile is the limit on a gzip file. Data that do not compress may grow by an eighth, as the fixed Huffman code takes
// up to nine bits for a byte.
const maxFile = gzip.MaxBytes + gzip.MaxBytes/8

// open reads the user's input file, if there is one, and sets the request's size to that of the plain data.
func (p *problem) open(r *kernels.Request) error {
	switch {
	case p.generated:
		return nil
	case !r.Data:
		return cellmodel.ErrNeedsData // before reading, since a pipe can be read only once
	case p.compresses:
		return p.readPlain(r)
	}
	return p.readCompressed(r)
}

// readPlain reads the file to compress, and sets the request's size.
func (p *problem) readPlain(r *kernels.Request) (err error) {
	p.plain, err = files.Read(r.In[0], gzip.MaxBytes)
	if err != nil {
		return err
	}
	return r.Set("bytes", len(p.plain))
}

// readCompressed reads and checks the file to decompress, and sets the request's size.
func (p *problem) readCompressed(r *kernels.Request) error {
	data, err := files.Read(r.In[0], maxFile)
	if err != nil {
		return err
	}
	p.file, err = gzip.Open(data, gzip.MaxBytes)
	if err != nil {
		return fmt.Errorf("%s: %w", r.In[0], err)
	}
	return r.Set("bytes", p.file.Bytes)
}

// Load generates the input, unless open has read it from the user's file, and makes room for decompressed output.
func (p *problem) Load() (err error) {
	if p.generated {
		p.plain = gzip.Text(p.bytes, p.seed)
	}
	if p.compresses {
		return nil
	}
	p.out = make([]byte, p.bytes)
	if !p.generated {
		return nil
	}
	compressed := gzip.Compress(p.plain, p.Options, parallel.EveryCore)
	p.file, err = gzip.Open(compressed, p.bytes)
	return err
}

// A layout is the size of a gzip file and the positions of its blocks: all that the offload needs to direct the DMA.
type layout struct {
	bytes   int            // the size of the compressed file
	members [][]gzip.Block // the blocks of each member
}

// layout returns the layout of the file to decompress. Fast mode runs without data, so there the layout is the one that
// an exact run recorded.
func (p *problem) layout(chip *cellmodel.Chip) (layout, error) {
	item := "" // the name of the record; a user's file has none
	if p.generated {
		item = fmt.Sprint(p.source)
	}
	return cellmodel.Recall(chip, item, func() layout {
		return layout{bytes: len(p.file.Data), members: p.file.Members}
	})
}

// bothForms returns the plain data and the gzip file. The case decides which is the input and which is the output.
func (p *problem) bothForms() (plain, compressed []byte) {
	if p.compresses {
		return p.plain, p.out
	}
	return p.out, p.file.Data
}

func (p *problem) Save(path string) error {
	return kit.SaveBytes(path, p.out)
}
