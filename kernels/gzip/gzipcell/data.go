package gzipcell

import (
	"fmt"
	"sync"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/internal/files"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/gzip"
	"github.com/cellbench/cellbench/kernels/kit"
)

// maxFile is the limit on a gzip file, which is a little larger than its data if they do not compress.
const maxFile = gzip.MaxBytes + gzip.MaxBytes/8

// open reads the user's file, if there is one, and takes the size from it.
func (p *problem) open(r *kernels.Request) (err error) {
	if r.Out != "" {
		if err := files.CheckWritable(r.Out); err != nil {
			return err
		}
	}
	switch {
	case p.generated:
		return nil
	case !r.Data:
		return cellmodel.ErrNeedsData // before reading, since a pipe can be read only once
	case p.compresses:
		p.plain, err = files.Read(r.In[0], gzip.MaxBytes)
		if err != nil {
			return err
		}
		return r.Set("bytes", len(p.plain))
	}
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
	p.file, err = gzip.Open(gzip.Compress(p.plain, p.Options, 0), p.bytes)
	if err != nil {
		return err
	}
	layouts.Store(p.source, layoutOf(p.file))
	return nil
}

// A layout is what control code knows of a gzip file.
type layout struct {
	bytes   int
	members [][]gzip.Block
}

func layoutOf(f *gzip.File) layout { return layout{len(f.Data), f.Members} }

// layouts has the layout of the file of each source that has been loaded, for fast mode.
var layouts sync.Map

// layout returns that of the file to decompress.
func (p *problem) layout() (layout, error) {
	if p.file != nil {
		return layoutOf(p.file), nil
	}
	known, ok := layouts.Load(p.source)
	if !ok {
		return layout{}, cellmodel.ErrNeedsData
	}
	return known.(layout), nil
}

// bothForms returns the plain data and the gzip file, of which one is the input and the other the output.
func (p *problem) bothForms() (plain, compressed []byte) {
	if p.compresses {
		return p.plain, p.out
	}
	return p.out, p.file.Data
}

func (p *problem) Save(path string) error {
	return kit.SaveBytes(path, p.out)
}
