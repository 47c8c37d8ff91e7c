package runner

import (
	"slices"
	"strings"
	"testing"
)

var storeSizes = []int{64, 128, 256, 512, 1024} // KiB

func chipWithStore(t *testing.T, kib int, options Options) *Chip {
	t.Helper()
	return New(ps3With(t, "spu.local_store_kib", kib), options)
}

func TestProgramsWrapAtTheStoreSize(t *testing.T) {
	// It reports its stack pointer, then what a store just below address 0 left at the end of the store.
	const source = `out $1; il $5,7; il $6,-16; stqd $5,0($6); lqd $7,0x20($1); out $7; stop 1`
	for _, kib := range storeSizes {
		e, err := exec(t, chipWithStore(t, kib, Options{}), source, Launch{})
		if want := []uint32{uint32(kib<<10 - 0x30), 7}; err != nil || !slices.Equal(e.Endings[0].Mailbox, want) {
			t.Errorf("%d KiB: got %+v, %v; want %v", kib, e.Endings, err, want)
		}
	}
}

func TestProgramsThatDoNotSuitTheStore(t *testing.T) {
	for _, c := range []struct {
		kib          int
		source, want string // no want if it runs
	}{
		{64, "stop 1; .space 64<<10", "the local store has 65536"},
		{1024, "stop 1; .space 900<<10", ""},
		{256, "lqa $3,0x20000; stop 1", ""},
		{512, "lqa $3,0x1fff0; stop 1", ""},
		{512, "lqa $3,0x20000; stop 1", "wraps at 256 KiB"},
		{256, "br far; .space 200<<10; far: stop 1", ""},
		{512, "br far; .space 200<<10; far: stop 1", "wraps at 256 KiB"},
		{512, "br near; .space 100<<10; near: br far; .space 200<<10; far: stop 1", "over 128 KiB away"},
		{512, "ila $1,__stack; stop 1; .space 300<<10", "__stack"},
	} {
		_, err := exec(t, chipWithStore(t, c.kib, Options{}), c.source, Launch{})
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q in %d KiB: got %v, want %q", c.source, c.kib, err, c.want)
		}
	}
}
