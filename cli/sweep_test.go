package cli

import (
	"io"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/internal/longrun"
)

// BenchmarkShard times what each shard of a large sweep pays for the points of the others.
func BenchmarkShard(b *testing.B) {
	longrun.Mark(b)
	args := strings.Fields("sweep gemm/m=1..100/n=1..100 --shard 1/10000 --format csv")
	for b.Loop() {
		status := Run(b.Context(), args, io.Discard, b.Output())
		if status != 0 {
			b.Fatalf("status %d", status)
		}
	}
}
