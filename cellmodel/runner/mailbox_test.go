package runner

import (
	"fmt"
	"slices"
	"testing"
)

// The inbound mailbox holds four words. The rest of a longer Inbox is still with the PPE, where DMA cannot reach it.
func TestPutToAFullMailboxReplacesItsFourthWord(t *testing.T) {
	const program = `dma put,word,0xf004400c,4; wait # to this SPE's own inbound mailbox
		.rept %d; rdch $5,$SPU_RdInMbox; out $5; .endr; stop 1
		.data; .align 4; .long 0,0,0; word: .long 99`
	for _, c := range []struct{ inbox, want []uint32 }{
		{inbox: []uint32{1, 2, 3}, want: []uint32{1, 2, 3, 99}},
		{inbox: []uint32{1, 2, 3, 4}, want: []uint32{1, 2, 3, 99}},
		{inbox: []uint32{1, 2, 3, 4, 5, 6}, want: []uint32{1, 2, 3, 99, 5, 6}},
	} {
		source := fmt.Sprintf(program, len(c.want))
		execution, err := exec(t, newChip(t, "ps3", Options{}), source, Launch{Inbox: c.inbox})
		if err != nil {
			t.Fatal(err)
		}
		if got := execution.Endings[0].Mailbox; !slices.Equal(got, c.want) {
			t.Errorf("with the inbox %v the SPU read %v, want %v", c.inbox, got, c.want)
		}
	}
}
