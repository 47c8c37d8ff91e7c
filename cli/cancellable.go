package cli

import (
	"context"
	"io"
)

// A cancellableReader stops waiting for input when its context ends.
type cancellableReader struct {
	ctx    context.Context
	reader io.Reader
}

func (r cancellableReader) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	// After a cancellation the goroutine may still be reading, so it must not write to the caller's p.
	buffer := make([]byte, len(p))
	type result struct {
		n   int
		err error
	}
	done := make(chan result, 1) // buffered, since nothing receives after a cancellation
	go func() {
		n, err := r.reader.Read(buffer)
		done <- result{n, err}
	}()
	select {
	case read := <-done:
		copy(p, buffer[:read.n])
		return read.n, read.err
	case <-r.ctx.Done():
		return 0, r.ctx.Err()
	}
}
