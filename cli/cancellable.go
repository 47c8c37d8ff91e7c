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
	var n int
	// After a cancellation the goroutine may still be reading, so it must not write to the caller's p.
	buffer := make([]byte, len(p))
	done := make(chan error, 1)
	go func() {
		var err error
		n, err = r.reader.Read(buffer)
		done <- err
	}()
	select {
	case err := <-done:
		return copy(p, buffer[:n]), err
	case <-r.ctx.Done():
		return 0, r.ctx.Err()
	}
}
