package gzipcell

import (
	"bytes"
	standard "compress/gzip"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/cellbench/cellbench/internal/bytesize"
	"github.com/cellbench/cellbench/kernels/gzip"
)

// Verify inflates the gzip file with Go's compress/gzip, and compares the result with the plain data.
func (p *problem) Verify() error {
	plain, compressed := p.bothForms()
	if !p.compresses {
		compressed = withBareHeaders(p.file)
	}
	r, err := standard.NewReader(bytes.NewReader(compressed))
	if err != nil {
		return err
	}
	// Compare a chunk at a time, so as not to hold a second copy of the data. Any size of chunk would do.
	const chunkBytes = 64 * bytesize.KiB
	buffer := make([]byte, chunkBytes)
	for want := range slices.Chunk(plain, chunkBytes) {
		got := buffer[:len(want)]
		_, err := io.ReadFull(r, got)
		if err != nil {
			return fmt.Errorf("compress/gzip: %w", err)
		}
		if !bytes.Equal(got, want) {
			return errors.New("compress/gzip finds other data in the file")
		}
	}
	extra, err := io.Copy(io.Discard, r) // reaching the end checks the trailer
	if err != nil {
		return fmt.Errorf("compress/gzip: %w", err)
	}
	if extra > 0 {
		return fmt.Errorf("compress/gzip finds %d more bytes in the file", extra)
	}
	return nil
}

// withBareHeaders returns f with a minimal header on each member, since compress/gzip refuses a header that has a long
// file name or comment.
func withBareHeaders(f *gzip.File) []byte {
	header := gzip.BareHeader()
	bare := make([]byte, 0, len(f.Data))
	for _, blocks := range f.Members {
		start := blocks[0].Start
		end := blocks[len(blocks)-1].End + gzip.TrailerBytes
		bare = append(bare, header...)
		bare = append(bare, f.Data[start:end]...)
	}
	return bare
}
