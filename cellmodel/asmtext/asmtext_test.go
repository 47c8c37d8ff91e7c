package asmtext

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/cellmodel/disasm"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/object"
)

func assemble(t testing.TB, source string) *object.Image {
	t.Helper()
	m, err := Assemble("a.s", source)
	if err != nil {
		t.Fatalf("%.200q: %v", source, err)
	}
	return m
}

// extensions pairs a source that GNU's assembler refuses, or accepts only in some versions, with a plain source that
// must assemble to the same bytes.
var extensions = [][2]string{
	{"a r3,$r4,R5; r6: a r6,$r6,r6", "a $3,$4,$5; a $6,$6,$6"},
	{"\ufeffa 3,4,5 // c\r\n/* two\rlines */ lnop; nop\u00a0$127 # c\r", "a $3,$4,$5; lnop; .long 0x4020007f"},
	{".set n,$7; count = $n+1; ai $n,count,n; .set c,MFC_Cmd; wrch c,$3", "ai $7,$8,7; wrch $ch21,$3"},
	{"a t,$r3,$3; .set t,u; .set u,9; .set r3,20", "a $9,$20,$3"},
	{"il $4,0xffff@l; lqd $3,($4); il $3,1UL; stopd", "il $4,-1; lqd $3,0($4); il $3,1; stopd $0,$0,$0"},
	{
		"nop; x: il $3,x>>1; .rept n; lnop; .endr; .if x == 4; stop 1; .endif; .set n,2",
		"nop; il $3,2; lnop; lnop; stop 1",
	},
	{".macro end; stop 1; .endm; end; .bss; x: .space 4; .text; ila $3,x", "stop 1; ila $3,128; .space 136"},
	{"nop; .set a_b_c_d,5; .octa a_b_c_d", "nop; .octa 5"},
	{"nop; .octa 0x" + strings.Repeat("0", 300) + "1", "nop; .octa 1"},
	{".eqv x,0x12345678@h; .eqv y,%lo(0x12345678); nop; .long x,y", "nop; .long 0x1234,0x5678"},
	{`.section COMMON,"ax"; .align 12; nop`, "nop; .space 12"},
	{".global 1b; 1: br 1b", "br ."},
	{compilerOutput, "hbr .+12,$0; lqr $2,.+12; fm $3,$3,$2; bi $0; .long 0x3f800000"},
}

const compilerOutput = `	.file	"f.c"
	.section	.rodata.cst16,"aM",@progbits,16
	.align	4
.LC0:
	.long	1065353216
.text
	.align	3
	.global	f
	.type	f, @function
f:
	.loc 1 3 0
	hbr	.L3,$lr
	lqr	$2,.LC0
	fm	$3,$3,$2
.L3:
	bi	$lr
	.size	f, .-f
	.section	.debug_info,"",@progbits
	.4byte	.L3
	.uleb128 0x1
	.ident	"GCC: (GNU) 4.1.1"
`

func TestExtensions(t *testing.T) {
	for _, pair := range extensions {
		got := assemble(t, pair[0]).Bytes
		want := assemble(t, pair[1]).Bytes
		if !bytes.Equal(got, want) {
			t.Errorf("%q gives\n%x, not\n%x", pair[0], got, want)
		}
	}
}

func TestSubnormalFloatIsRoundedOnce(t *testing.T) {
	got := assemble(t, "nop; .float 9e-39,-9e-39").Bytes
	want := assemble(t, "nop; .long 0x00620057,0x80620057").Bytes
	if !bytes.Equal(got, want) {
		t.Errorf("got\n%x, not\n%x", got, want)
	}
}

func TestLEB128TakesSpaceInAStruct(t *testing.T) {
	got := assemble(t, ".struct 8; .uleb128 128; x: .sleb128 -1; y: .text; il $3,x; il $3,y").Bytes
	want := assemble(t, "il $3,10; il $3,11").Bytes
	if !bytes.Equal(got, want) {
		t.Errorf("got\n%x, not\n%x", got, want)
	}
}

func TestCommonSymbolOverridesAWeakOne(t *testing.T) {
	const common = "\n-- b.s --\nila $4,x; .comm x,4"
	got, err := link("ila $3,x; .data; .weak x; x: .long 5"+common, Options{})
	if err != nil {
		t.Fatal(err)
	}
	want, err := link("ila $3,x; .data; .long 5"+common, Options{})
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(got.Bytes, want.Bytes) {
		t.Errorf("got\n%x, not\n%x", got.Bytes, want.Bytes)
	}
}

// mistakes maps a faulty source, in the format that link takes, to a part of the error that it must give.
var mistakes = map[string]string{
	"nop\n\nshufbb $3":            `a.s:3: unknown instruction "shufbb": did you mean "shufb"?`,
	"/*\n*/ a $3,$4":              "a.s:2: a takes rt,ra,rb",
	"lqd $3,$4":                   "lqd takes rt,offset(ra)",
	"ai $3,$3,512":                "512 is outside -512 to 511",
	"ai $3,$3,$4":                 "is a register",
	"a $128,$3,$3":                `"$128" is not a register`,
	"br .Laway":                   `".Laway" is not defined`,
	"a x,$3,$3":                   `"x" is not defined`,
	"x: a x,$3,$3":                "is not a register",
	"nop; .space n":               `"n" is not defined`,
	"nop; a: .space b-a+1; b:":    "does not settle",
	".equiv a,1; .equiv a,2":      "already defined",
	".eqv a,a; .long a":           "does an .eqv use itself",
	"br x; .byte 0; x:":           "not at a multiple of 4",
	"nop; .org 0":                 "cannot move back",
	".macro m a:req; .endm; m":    `needs its argument "a"`,
	".macro m a; .endm; m 1 2":    "too many arguments",
	".macro m; bad; .endm\n\nm":   "a.s:3: unknown instruction",
	".if 1; .else; .else; .endif": "follows the .else",
	".exitm":                      "not in a macro",
	`.error "too big"`:            `says: "too big"`,
	`.include "none"`:             `no file "none"`,
	"#define N 3\nnop N":          "only if its name ends in .S",
	".include \"i/a\"\n-- i/a --\n.include \"a\"":   "nest more than",
	".include \"i/a\"\n-- i/a --\n\nbad":            "a:2: unknown instruction",
	".incbin \"i/a\",1,3\n-- i/a --\nab":            "has 3 bytes",
	".global f; f:\n-- b.s --\n.global f; f:":       `b.s:1: "f" is already defined, at a.s:1`,
	"-- a.S --\n#include <none.h>":                  "a.S:1: there is no file <none.h>",
	"-- a.S --\n#include \"a.S\"":                   "does one include itself",
	"-- a.S --\n\n#error too big":                   "a.S:2: too big",
	"-- a.S --\n#if 1":                              "a.S:",
	"-- a.S --\n#define A \\\n nop\n/*\n*/\nA\nbad": "a.S:6: unknown instruction",
	"br 1b":                          `"1b" is not defined`,
	"x: nop\nx: nop":                 `a.s:2: "x" is already defined, on line 1`,
	"il $3,1/0":                      "divides by zero",
	"il $3,(1":                       "incomplete",
	"il $3,0x100000001":              "does not fit",
	"nop ; wait here":                "a comment starts with #",
	".byte 1; nop":                   "not at a multiple of 4",
	".byte 256":                      "does not fit in 8 bits",
	"nop; .struct 0; .byte 256":      "does not fit in 8 bits",
	".lng 1":                         `did you mean ".long"?`,
	".set a,b; .set b,a; il $3,a":    "circular",
	"hbrr x,x; .space 1024; x: br x": "move the hint closer",
	".space 1<<40":                   "more than 4 MiB",
	".rept 1<<40; .endr":             "repeat less",
	".macro m; m; .endm; m":          "nest more than",
	".if 1":                          "has no .endif",
	`.ascii "x`:                      "has no end",
	"# nothing":                      "has no instructions",
	"\x00\x01":                       "neither text nor an ELF",
}

func TestMistakes(t *testing.T) {
	for source, want := range mistakes {
		_, err := link(source, Options{})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", source, err, want)
		}
	}
}

func TestPreprocessorLimits(t *testing.T) {
	var doubling strings.Builder
	for i := range 40 {
		fmt.Fprintf(&doubling, "#define A%d A%d A%[2]d\n", i+1, i)
	}
	for source, want := range map[string]string{
		strings.Repeat("#if 1\n", maxDepth+1):      "200 deep",
		"#if " + strings.Repeat("(", maxDirective): "256 KiB",
		doubling.String() + "A40":                  "expand too far",
	} {
		_, err := Assemble("a.S", source)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOnlyDebuggingDataAndNotesAreDropped(t *testing.T) {
	wantLoaded := map[string]bool{
		`.stable,"a"`:         true,
		`.notes,"aw"`:         true,
		`.debug_buffer,"aw"`:  true,
		`.comments,"a"`:       true,
		`.stabstr`:            false,
		`.debug_str,"MS"`:     false,
		`.comment`:            false,
		`.note,"a"`:           false,
		`.note.spu_name,"a"`:  false,
		`._ea,"aw",@progbits`: false,
	}
	const contents = "the section's data"
	for operands, want := range wantLoaded {
		m := assemble(t, fmt.Sprintf("nop; .section %s; .ascii %q", operands, contents))
		loaded := bytes.Contains(m.Bytes, []byte(contents))
		if loaded != want {
			t.Errorf(".section %s: loaded is %v, not %v", operands, loaded, want)
		}
	}
}

func TestEntry(t *testing.T) {
	for source, want := range map[string]int{
		".long 1; f: bi $0":                                        4,
		"f: bi $0; main: brsl $0,f":                                4,
		"f: bi $0; main: brsl $0,f; _start: br main":               8,
		"_start: nop\n-- b.s --\n.global _start; nop; _start: nop": 8,
	} {
		m, err := link(source, Options{})
		if err != nil || m.Entry != want {
			t.Errorf("%q: got %+v, %v; want the entry %d", source, m, err, want)
		}
	}
}

func TestOutsideSymbolsKeepAnImageFromRunning(t *testing.T) {
	for _, use := range []string{
		"brsl $0,x", "br x", "hbrr x,x", "lqr $4,x+16", "ila $3,x", "ilhu $3,x@h", "lqd $3,x($4)",
		".long x-.", ".quad x@ppu",
	} {
		err := assemble(t, "nop\n"+use).Runnable(isa.LocalStore)
		e, ok := errors.AsType[*Error](err)
		if !ok || e.Line != 2 {
			t.Errorf("%s gives %v", use, err)
		}
	}
	m, err := link("br f\n-- b.s --\nf: nop", Options{})
	if err != nil || !strings.Contains(fmt.Sprint(m.Unlinked), "b.s has no .global") {
		t.Errorf("another file's local symbol gives %+v, %v", m, err)
	}
}

func TestWeakReferenceIsNotTakenForALocalDefinition(t *testing.T) {
	m, err := link("br f\n-- b.s --\n.weak f; br f", Options{})
	if err != nil {
		t.Fatal(err)
	}
	const want = `a.s:1: "f" is not defined`
	if got := fmt.Sprint(m.Unlinked); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDefinesAndFolders(t *testing.T) {
	const source = `#include <k.h>
		.include "m.inc"
#if ONE
		il R,F(K); m
#endif
-- one/k.h --
#define K 3

		lnop
-- two/m.inc --
		.macro m; stop 1; .endm
`
	m, err := link(source, Options{Defines: []string{"ONE", "R=$5", "F(x)=x+1"}, Folders: []string{"one", "two"}})
	if err != nil {
		t.Fatal(err)
	}
	want := assemble(t, "lnop; il $5,4; stop 1").Bytes
	if !bytes.Equal(m.Bytes, want) {
		t.Errorf("got %x, want %x", m.Bytes, want)
	}
	got := filepath.ToSlash(fmt.Sprint(m.Lines[:3]))
	if got != "[k.h:3 a.s:4 a.s:4]" {
		t.Errorf("the lines are %s", got)
	}
	if _, err := link(source, Options{Defines: []string{"A\nB"}}); err == nil {
		t.Error("a definition of two lines is taken")
	}
}

func TestLongChainsOfDefinitions(t *testing.T) {
	var source strings.Builder
	source.WriteString("il $3,a3000\n")
	for i := 3000; i > 0; i-- {
		fmt.Fprintf(&source, ".set a%d,a%[2]d+a%[2]d-a%[2]d+1\n", i, i-1)
	}
	got := assemble(t, source.String()+".set a0,0").Inst(0).Imm
	if got != 3000 {
		t.Errorf("got %d", got)
	}
}

// checkRoundTrip checks that disassembling m and assembling the text gives the same bytes and entry point.
func checkRoundTrip(t *testing.T, m *object.Image) {
	var text strings.Builder
	if err := disasm.Write(&text, m); err != nil {
		t.Fatal(err)
	}
	again := assemble(t, text.String())
	if !bytes.Equal(again.Bytes, m.Bytes) || again.Entry != m.Entry {
		t.Fatalf("this assembles to other bytes:\n%.2000s", &text)
	}
}

func TestRandomWordsRoundTrip(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	m := object.New("random", isa.LocalStore/4)
	for i := range m.Code {
		word := r.Uint32() >> r.IntN(2)
		if i%2 == 0 {
			word, _ = isa.Decode(word).Encode()
		}
		binary.BigEndian.PutUint32(m.Bytes[4*i:], word)
		m.Code[i] = i < 10 || r.IntN(8) > 0
	}
	m.SetSymbols([]object.Symbol{
		{Name: "a b"}, {Name: "a_b", Address: 4}, {Name: "_start", Address: 8}, {Name: ".L10", Address: 12},
	})
	checkRoundTrip(t, m)
}

// FuzzLink also covers the preprocessor and included files, since its input can name further files (see link).
func FuzzLink(f *testing.F) {
	for _, c := range gnuCases(f) {
		f.Add(c.source)
	}
	for _, pair := range extensions {
		f.Add(pair[0])
	}
	f.Fuzz(func(t *testing.T, source string) {
		m, err := link(source, Options{})
		switch {
		case err != nil && strings.Contains(err.Error(), "\n"):
			t.Errorf("the error has several lines: %v", err)
		case err == nil && m.Runnable(isa.LocalStore) == nil && m.Word(m.Entry) != 0:
			checkRoundTrip(t, m)
		}
	})
}
