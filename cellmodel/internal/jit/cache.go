package jit

import (
	"encoding/binary"
	"os"

	"github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/internal/simd"
)

// Enabled reports whether code is translated on this host. Setting CELLBENCH_TRANSLATE to "off" prevents it.
func Enabled() bool { return simd.Best >= simd.AVX2 && os.Getenv("CELLBENCH_TRANSLATE") != "off" }

// A Cache holds the translations that the cores of a chip share. The zero value is empty and ready to use.
type Cache struct {
	// Eager makes the cache translate each block before its first run. It is for tests.
	Eager bool

	decoded      spu.SharedCode
	runners      []*runner               // one for each core
	translations map[string]*translation // keyed by address, instruction words, and whether the core keeps status flags
	arena        *arena                  // nil until the first block is translated
}

// Attach makes a core share the cache's decoded code and, if translation is Enabled, its translations. The cores of a
// cache must all be made with the same valid arguments to [spu.New], and must not run concurrently.
func (c *Cache) Attach(core *spu.Core) {
	core.Shared = &c.decoded
	if !Enabled() {
		return
	}
	r := &runner{cache: c, core: core}
	c.runners = append(c.runners, r)
	core.Translator = r
}

// A translation is the host code of one block. Cores that have the same instructions at the same address share it.
type translation struct {
	pc     uint32 // the block's address in the local store
	heat   int    // the time spent interpreting the block since it was last translated; see heatPerRun
	offset uint32 // of the host code in the arena, or noCode
}

// A block is translated once interpreting it has taken about as long as translating it would. Both times are estimated
// as heat, whose unit is the time to interpret one instruction. The estimates are rough, and affect only the host's
// time.
const (
	heatPerRun      = 8    // for the interpreter to find and enter a block
	heatToInstall   = 1000 // to change the protection of the code's pages
	heatToTranslate = 24   // to translate one instruction
)

// warm counts one run by the interpreter of a block that has the given number of steps, or instructions. It reports
// whether the block is now worth translating.
func (t *translation) warm(steps int) bool {
	t.heat += heatPerRun + steps
	return t.heat >= heatToInstall+heatToTranslate*steps
}

// maxTranslations bounds the map of translations, which a program that writes its own code would fill without end.
const maxTranslations = 1 << 13

// find returns the translation of a core's block, which may have no host code yet.
func (c *Cache) find(core *spu.Core, b *spu.Block) *translation {
	const (
		keepsFlags = 1   // the last byte of the key, if the core keeps the floating-point status flags
		shortKey   = 256 // bytes; a key up to this long, as most are, stays on the stack
	)
	key := make([]byte, 0, shortKey)
	key = binary.LittleEndian.AppendUint32(key, b.PC)
	end := b.Address(len(b.Steps))
	key = append(key, core.LS[b.PC:end]...)
	if core.KeepsFlags() {
		key = append(key, keepsFlags)
	}
	if t := c.translations[string(key)]; t != nil {
		return t
	}
	if c.translations == nil || len(c.translations) == maxTranslations {
		c.translations = map[string]*translation{} // the runners keep the translations that they have already found
	}
	t := &translation{pc: b.PC}
	c.translations[string(key)] = t
	return t
}

// install translates a block, first making or flushing the arena if necessary.
// It fails only if the host refuses to provide executable memory.
func (c *Cache) install(t *translation, b *spu.Block, core *spu.Core) error {
	if c.arena == nil {
		a, err := newArena(&core.Pipeline)
		if err != nil {
			return err
		}
		c.arena = a
	}
	if !c.arena.hasRoom() {
		c.flush(&core.Pipeline) // keeps the arena, which runner.Run has already matched to this pipeline's profile
	}
	return c.arena.install(t, b, len(core.LS))
}

// flush drops all host code and all transitions, and prepares the arena for pipelines with p's timing and profile.
func (c *Cache) flush(p *spu.Pipeline) {
	for _, r := range c.runners {
		r.unlink()
	}
	c.arena.reset(p)
	profiling := p.Profile != nil
	if c.arena.stubs.counting != profiling {
		c.arena = nil // the stubs must be assembled again, with or without the profile's counting
	}
}

// detach turns translation off for all the cache's cores, which go back to the interpreter.
func (c *Cache) detach() {
	for _, r := range c.runners {
		r.core.Translator = nil
	}
	*c = Cache{}
}
