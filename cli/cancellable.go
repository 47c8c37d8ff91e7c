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
	buffer := make([]byte, len(p)) // the read may outlive this call, and so cannot have p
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
