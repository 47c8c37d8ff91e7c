package codec

import (
	"hash/crc32"
	"math/rand/v2"
	"testing"
)

func TestChecksums(t *testing.T) {
	data := make([]byte, 1100)
	rand.NewChaCha8([32]byte{}).Read(data)
	for _, hot := range []loops{reference{}, simd{}, unrolled{}} {
		for _, n := range []int{
			0, 1, shortestFolded - 1, shortestFolded, shortestFolded + 15, shortestFolded + 31, 1100,
		} {
			const before = 0x12345678
			got, want := hot.checksum(before, data[:n]), crc32.Update(before, crc32.IEEETable, data[:n])
			if got != want {
				t.Errorf("%T gives %#x for %d bytes, want %#x", hot, got, n, want)
			}
		}
	}
}

// Counts that grow as Fibonacci's numbers make the deepest tree.
func TestCodesKeepToTheirLimit(t *testing.T) {
	for _, limit := range []int{longestHeaderCode, longestCode} {
		var c code
		c.counts[0], c.counts[1] = 1, 1
		for i := 2; i < headerSymbols; i++ {
			c.counts[i] = c.counts[i-1] + c.counts[i-2]
		}
		c.fit(new(forest), headerSymbols, limit)
		covered := 0
		for _, length := range c.lengths[:headerSymbols] {
			if length == 0 || int(length) > limit {
				t.Fatalf("the lengths are %v, with a limit of %d", c.lengths[:headerSymbols], limit)
			}
			covered += 1 << (limit - int(length))
		}
		if covered != 1<<limit {
			t.Errorf("the lengths %v are not a complete code", c.lengths[:headerSymbols])
		}
	}
}
