package spu

import (
	"encoding/binary"
)

// A group is cores that share translations, and so must run one at a time.
type group struct {
	cores  []*Core
	native *native // made for the first translation
	texts  map[string]*text
}

// A text is what the blocks of a group have in common if they are the same
// instructions at the same address.
type text struct {
	pc     uint32
	heat   int    // work done on it by the interpreter since it was last translated
	offset uint32 // of its translation, or zero
	index  uint32 // in native.translated
}

// maxTexts bounds what a program that writes its own code leaves behind.
const maxTexts = 1 << 13

// Sibling returns a new core like c, with an empty local store. Code that
// either has translated serves both, so they must not run at the same time.
func (c *Core) Sibling() *Core {
	s := New(c.Pipeline.timing, len(c.LS), c.has8i)
	s.group, c.cores = c.group, append(c.cores, s)
	return s
}

// textOf returns the text of the instructions at pc.
func (g *group) textOf(pc uint32, code []byte) *text {
	key := append(binary.LittleEndian.AppendUint32(make([]byte, 0, 256), pc), code...)
	t := g.texts[string(key)]
	if t == nil {
		if g.texts == nil || len(g.texts) == maxTexts {
			g.texts = map[string]*text{}
		}
		t = &text{pc: pc}
		g.texts[string(key)] = t
	}
	return t
}

// entries are one core's ways into translated code.
type entries struct {
	// offsets has that of the block at each word of the local store, and one
	// more, past its end. The code at offset zero returns to Go.
	offsets []uint32
	linked  []uint32 // the addresses whose offset is not zero
}

func (e *entries) link(t *text, storeSize int) {
	if e.offsets == nil {
		e.offsets = make([]uint32, storeSize/4+1)
	}
	if e.offsets[t.pc/4] == 0 {
		e.offsets[t.pc/4], e.linked = t.offset, append(e.linked, t.pc)
	}
}

func (e *entries) clear() {
	for _, pc := range e.linked {
		e.offsets[pc/4] = 0
	}
	e.linked = e.linked[:0]
}

func (g *group) forgetTranslations() {
	for _, c := range g.cores {
		c.Pipeline.unpack() // its state's tag goes with the memo
		c.entries.clear()
	}
	if g.native != nil {
		g.native.reset()
	}
}
