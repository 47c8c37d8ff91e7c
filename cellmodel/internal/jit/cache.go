package jit

import (
	"encoding/binary"
	"os"

	"github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/internal/simd"
)

// Enabled reports whether code is translated on this host. Setting CELLBENCH_TRANSLATE to "off" prevents it.
func Enabled() bool { return simd.Best >= simd.AVX2 && os.Getenv("CELLBENCH_TRANSLATE") != "off" }

// A Cache holds the translations that some cores share. The zero value is empty and ready to use.
type Cache struct {
	// Eager makes it translate each block before its first run. It is for tests.
	Eager bool

	decoded      spu.SharedCode
	runners      []*runner               // one for each core
	translations map[string]*translation // by address, words, and whether they raise status flags
	arena        *arena                  // nil until the first block is translated
}

// Attach makes a core share the cache's decoded code and, if translation is Enabled, its translations. The cores of a
// cache must be made alike, with a machine's timing, and must not run at the same time.
func (c *Cache) Attach(core *spu.Core) {
	core.Shared = &c.decoded
	if !Enabled() {
		return
	}
	r := &runner{cache: c, core: core}
	c.runners = append(c.runners, r)
	core.Translator = r
}

// A translation stands for the blocks of all cores that are the same instructions at the same address.
type translation struct {
	pc     uint32 // the address of those blocks
	heat   int    // the work that the interpreter has done on it since it was last translated
	offset uint32 // of its host code, or zero while it has none
}

// A block is translated once the interpreter has spent about as long on it as that takes. The unit of heat is the
// time to interpret one instruction.
const (
	heatPerRun      = 8    // to find and enter a block
	heatToInstall   = 1000 // to change the protection of its pages
	heatToTranslate = 24   // for each of its instructions
)

// warm counts one run of a block by the interpreter, and reports whether the block is now worth translating.
func (t *translation) warm(steps int) bool {
	t.heat += heatPerRun + steps
	return t.heat >= heatToInstall+heatToTranslate*steps
}

// maxTranslations bounds the map of translations, which a program that writes its own code would fill without end.
const maxTranslations = 1 << 13

// find returns the translation of a core's block, which may have no host code yet.
func (c *Cache) find(core *spu.Core, b *spu.Block) *translation {
	const keepsFlags = 1        // a last byte that marks the key of a core that does
	key := make([]byte, 0, 256) // most fit on the stack
	key = binary.LittleEndian.AppendUint32(key, b.PC)
	key = append(key, core.LS[b.PC:b.Address(len(b.Steps))]...)
	if core.KeepsFlags() {
		key = append(key, keepsFlags)
	}
	if t := c.translations[string(key)]; t != nil {
		return t
	}
	if c.translations == nil || len(c.translations) == maxTranslations {
		c.translations = map[string]*translation{}
	}
	t := &translation{pc: b.PC}
	c.translations[string(key)] = t
	return t
}

// install gives a translation its host code. It fails only if the host does not allow that.
func (c *Cache) install(t *translation, b *spu.Block, core *spu.Core) error {
	if c.arena == nil {
		a, err := newArena(&core.Pipeline)
		if err != nil {
			return err
		}
		c.arena = a
	}
	if !c.arena.hasRoom() {
		c.flush(&core.Pipeline)
	}
	return c.arena.install(t, b, len(core.LS))
}

// flush drops all host code and all transitions, to start afresh for pipelines like p.
func (c *Cache) flush(p *spu.Pipeline) {
	for _, r := range c.runners {
		r.unlink()
	}
	c.arena.reset(p)
	if c.arena.stubs.counting != (p.Profile != nil) {
		c.arena = nil // its stubs count for a profile when they should not, or the reverse
	}
}

// detach leaves every core to the interpreter.
func (c *Cache) detach() {
	for _, r := range c.runners {
		r.core.Translator = nil
	}
	*c = Cache{}
}
