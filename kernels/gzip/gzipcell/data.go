package gzipcell

import (
	"bytes"
	standard "compress/gzip"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/internal/files"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/gzip"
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

// Verify has Go's compress/gzip inflate the file, and compares that with the plain data.
func (p *problem) Verify() error {
	plain, compressed := p.bothForms()
	if !p.compresses {
		compressed = withBareHeaders(p.file)
	}
	r, err := standard.NewReader(bytes.NewReader(compressed))
	if err != nil {
		return err
	}
	got := make([]byte, 64<<10)
	for want := range slices.Chunk(plain, len(got)) {
		if _, err := io.ReadFull(r, got[:len(want)]); err != nil {
			return fmt.Errorf("compress/gzip: %w", err)
		}
		if !bytes.Equal(got[:len(want)], want) {
			return errors.New("compress/gzip finds other data in the file")
		}
	}
	extra, err := io.Copy(io.Discard, r) // which checks the trailer
	if err != nil {
		return fmt.Errorf("compress/gzip: %w", err)
	}
	if extra > 0 {
		return fmt.Errorf("compress/gzip finds %d more bytes in the file", extra)
	}
	return nil
}

// withBareHeaders returns a file without its names and comments, since compress/gzip refuses long ones.
func withBareHeaders(f *gzip.File) []byte {
	const header, trailerBytes = "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\xff", 8
	bare := make([]byte, 0, len(f.Data))
	for _, blocks := range f.Members {
		bare = append(bare, header...)
		bare = append(bare, f.Data[blocks[0].Start:blocks[len(blocks)-1].End+trailerBytes]...)
	}
	return bare
}

func (p *problem) Save(path string) error {
	return files.Write(path, func(w io.Writer) error {
		_, err := w.Write(p.out)
		return err
	})
}
