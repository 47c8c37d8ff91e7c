package asmtext

import (
	"encoding/binary"
	"maps"
	"math"
	"math/big"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/cellbench/cellbench/internal/suggest"
)

// A directive takes from least to most operands.
type directive struct {
	least, most int
	do          func(a *assembler, args []string)
}

const many = math.MaxInt

var directives = map[string]directive{}

func init() {
	add := func(names string, least, most int, do func(a *assembler, args []string)) {
		for name := range strings.FieldsSeq(names) {
			directives["."+name] = directive{least, most, do}
		}
	}
	each := func(names string, do func(a *assembler, arg string)) {
		add(names, 0, many, func(a *assembler, args []string) {
			for _, arg := range args {
				do(a, arg)
			}
		})
	}

	for _, name := range []string{"text", "data", "bss", "rodata"} {
		add(name, 0, 0, func(a *assembler, _ []string) { a.enter("."+name, "") })
	}
	add("section", 1, many, (*assembler).namedSection)
	add("pushsection", 1, many, func(a *assembler, args []string) { a.stack = append(a.stack, a.section); a.namedSection(args) })
	add("popsection", 0, 0, (*assembler).popSection)
	add("previous", 0, 0, func(a *assembler, _ []string) {
		if a.previous != nil {
			a.section, a.previous = a.previous, a.section
		}
	})

	for size, names := range map[int]string{1: "byte", 2: "short hword half 2byte", 4: "long int word 4byte", 8: "quad 8byte"} {
		each(names, func(a *assembler, arg string) { a.integer(arg, size) })
	}
	each("octa", (*assembler).octa)
	each("float single", func(a *assembler, arg string) { a.float(arg, 4) })
	each("double", func(a *assembler, arg string) { a.float(arg, 8) })
	each("ascii", func(a *assembler, arg string) { a.ascii(arg, 0) })
	each("asciz string", func(a *assembler, arg string) { a.ascii(arg, 1) })
	add("space skip zero", 1, 2, func(a *assembler, args []string) { a.fill(a.number(args[0]), 1, a.optional(args, 1, 0)) })
	add("fill", 1, 3, func(a *assembler, args []string) {
		a.fill(a.number(args[0]), a.optional(args, 1, 1), a.optional(args, 2, 0))
	})
	add("org", 1, 2, (*assembler).org)
	for suffix, size := range map[string]int64{"": 1, "w": 2, "l": 4} {
		add("balign"+suffix, 1, 3, func(a *assembler, args []string) { a.align(max(a.number(args[0]), 1), size, args) })
		add("p2align"+suffix, 1, 3, func(a *assembler, args []string) { a.align(1<<min(uint64(a.number(args[0])), 62), size, args) })
	}
	directives[".align"] = directives[".p2align"]

	add("comm lcomm", 2, 3, (*assembler).common)
	add("set equ equiv eqv", 2, 2, func(a *assembler, args []string) { a.assign(args[0], args[1]) })
	each("global globl extern weak", func(a *assembler, name string) { a.symbol(name).declared = true })
	add("type", 1, 2, func(a *assembler, args []string) {
		if strings.Contains(strings.ToLower(args[len(args)-1]), "func") {
			name, _ := cutWord(args[0])
			a.symbol(name).declared = true
		}
	})
	add("ident", 0, many, func(a *assembler, _ []string) { a.compiled = true })
	add("error err", 0, many, func(a *assembler, args []string) { a.fail("the source says: %s", strings.Join(args, ", ")) })
	// These describe the program to other tools.
	add("file loc size local hidden internal protected brinfo stabs stabn stabd func endfunc list nolist title sbttl psize eject",
		0, many, func(*assembler, []string) {})
}

func (a *assembler) directive(name, rest string) {
	d, ok := directives[name]
	args := operands(nil, rest)
	switch {
	case ok && len(args) < d.least:
		a.fail("%s needs more operands: at least %d", name, d.least)
	case ok && len(args) > d.most:
		a.fail("%s has too many operands: it takes at most %d", name, d.most)
	case ok:
		d.do(a, args)
	case strings.HasPrefix(name, ".cfi_") || a.section.kind == discarded || a.err != nil:
	case strings.HasPrefix(name, ".end") || strings.HasPrefix(name, ".else"):
		a.fail("%s has nothing to close", quote(name))
	default:
		a.fail("unknown directive %s: %s", quote(name), suggest.Or(name, slices.Sorted(maps.Keys(directives)), "remove it, or link with an SPU toolchain"))
	}
}

// optional evaluates an operand that may be absent or empty.
func (a *assembler) optional(args []string, i int, otherwise int64) int64 {
	if i >= len(args) || args[i] == "" {
		return otherwise
	}
	return a.number(args[i])
}

func (a *assembler) namedSection(args []string) {
	args = append(args, "")
	a.enter(strings.Trim(args[0], `"`), args[1])
}

func (a *assembler) popSection([]string) {
	if n := len(a.stack) - 1; n >= 0 {
		a.section, a.stack = a.stack[n], a.stack[:n]
	} else {
		a.fail(".popsection has no .pushsection")
	}
}

func (a *assembler) integer(arg string, size int) {
	n := a.number(arg)
	if high := n >> (8*size - 1); size < 8 && (high < -1 || high > 1) {
		a.fail("%d does not fit in %d bits", n, 8*size)
	}
	a.fill(1, int64(size), n)
}

func (a *assembler) octa(arg string) {
	n, ok := new(big.Int).SetString(arg[:min(len(arg), 200)], 0)
	if !ok {
		n = big.NewInt(a.number(arg))
	}
	if space := a.reserve(16); n.BitLen() > 128 {
		a.fail("%s does not fit in 128 bits", quote(arg))
	} else if space != nil {
		n.Mod(n, new(big.Int).Lsh(big.NewInt(1), 128)).FillBytes(space)
	}
}

func (a *assembler) float(arg string, size int64) {
	if len(arg) > 2 && arg[0] == '0' && strings.Contains("fFdDrR", arg[1:2]) {
		arg = arg[2:] // GNU's prefix
	}
	f, err := strconv.ParseFloat(arg, int(8*size))
	if err != nil {
		a.fail("%s is not a floating-point number of %d bits", quote(arg), 8*size)
	}
	pattern := math.Float64bits(f)
	if size == 4 {
		pattern = uint64(math.Float32bits(float32(f)))
	}
	a.fill(1, size, int64(pattern))
}

func (a *assembler) ascii(arg string, terminator int) {
	if !strings.HasPrefix(arg, `"`) || literalLength(arg) != len(arg) {
		a.fail("%s is not a string in double quotes", quote(arg))
		return
	}
	text := unescape(arg[1 : len(arg)-1])
	copy(a.reserve(int64(len(text)+terminator)), text)
}

// fill adds count copies of a big-endian number of size bytes.
func (a *assembler) fill(count, size, n int64) {
	if size < 0 || size > 8 {
		a.fail("an item has 0 to 8 bytes, not %d", size)
		return
	}
	var item [8]byte
	binary.BigEndian.PutUint64(item[:], uint64(n))
	for space := a.reserve(max(min(count, math.MaxInt32), math.MinInt32) * size); len(space) > 0 && n != 0; {
		space = space[copy(space, item[8-size:]):]
	}
}

// pad adds bytes that only fill a gap. Among instructions they can be executed.
func (a *assembler) pad(n int64) {
	if a.section.kind != text {
		a.reserve(n)
		return
	}
	a.reserve(n % 4)
	s := a.section
	follows := len(s.code) > 0 && s.code[len(s.code)-1].offset == len(s.data)-4
	for ; n >= 4 && !a.ended; n -= 4 {
		if follows {
			s.code = append(s.code, instruction{len(s.data), a.statement.line})
		}
		a.fill(1, 4, int64(padding(a.here())))
	}
}

// align's optional operands are a filler of size bytes, and the most to skip.
func (a *assembler) align(unit, size int64, args []string) {
	if bits.OnesCount64(uint64(unit)) != 1 || unit > 128<<10 {
		a.fail("cannot align to %d bytes: .align takes an exponent up to 17, and .balign a power of two", unit)
		return
	}
	a.section.align = max(a.section.align, int(unit))
	switch gap := -int64(len(a.section.data)) & (unit - 1); {
	case gap > a.optional(args, 2, gap):
	case len(args) > 1 && args[1] != "":
		a.reserve(gap % size)
		a.fill(gap/size, size, a.number(args[1]))
	default:
		a.pad(gap)
	}
}

// org moves on to a label's address, or to an offset in the section.
func (a *assembler) org(args []string) {
	v := a.evaluate(args[0])
	if v.labels == 0 {
		v.n += int64(a.section.base)
	}
	if v.n < a.here() {
		a.fail("cannot move back from %#x to %#x", a.here(), v.n)
		return
	}
	a.fill(v.n-a.here(), 1, a.optional(args, 1, 0))
}

// common reserves zeroed data: a name, a size, and an alignment in bytes.
func (a *assembler) common(args []string) {
	if !isName(args[0]) {
		a.fail("%s cannot be the name of a symbol", quote(args[0]))
		return
	}
	size, unit := a.number(args[1]), a.optional(args, 2, 16)
	section, previous := a.section, a.previous
	a.enter(".bss common", "")
	a.align(max(unit, 1), 1, nil)
	a.label(args[0])
	a.reserve(size)
	a.section, a.previous = section, previous
}
