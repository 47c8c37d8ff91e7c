package asmtext

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/object"
)

func assemble(t testing.TB, source string) *object.Image {
	t.Helper()
	m, err := Assemble("t.s", source)
	if err != nil {
		t.Fatalf("%q: %v", source, err)
	}
	return m
}

// spellings pairs a source with its plainest equivalent.
var spellings = [][2]string{
	{"A $LR, $Sp ,R5", "a $0,$1,$5"},
	{"\ufeffa 3,4,5 // c\r\n/* two\rlines */ lnop; nop /**/ $127 # c\r", "a $3,$4,$5\nlnop\nnop $127"},
	{".set n, 7\ncount = $n+1\nai $n, count, n*2+1", "ai $7,$8,15"},
	{"wrch $MFC_Cmd,$3; rdch $4,spu_rdinmbox; rchcnt $5,$CH24", "wrch $ch21,$3; rdch $4,$ch29; rchcnt $5,$ch24"},
	{"ilhu $3,0x1234abcd@h; iohl $3,0x1234abcd@L; il $4,0xffff@l", "ilhu $3,0x1234; iohl $3,0xabcd; il $4,-1"},
	{"1: br 1f; 1: br 1b; br 1B; 2: br 8", "br .+4; br .+0; br .-4; br .+8"},
	{"il $3,1+2<<3|1; il $4,-(~1)%3; il $5,'a; il $6,'\\n'; il $7,010+0b11; il $8,'#'", "il $3,18; il $4,2; il $5,97; il $6,10; il $7,11; il $8,35"},
	{"lqd $3,($4); lqd $3,(1+1)*16+4($sp); cwd $3,132($sp); rotqbyi $3,$3,-4", "lqd $3,0($4); lqd $3,32($1); cwd $3,4($1); rotqbyi $3,$3,124"},
	{"lr $3,$4; bit $3,$4; bihfd $3,$4; heq $3,$4; hbrp; stop", "ori $3,$4,0; binz $3,$4; bihzd $3,$4; heq $0,$3,$4; hbrp; stop 0"},
	{"stop; .align 4; stop", "stop; lnop; nop; lnop; stop"},
	{"il $3,size; .set size,end-start; start: nop; end:", "il $3,4; nop"},
	{".comm buf,256,128; ila $3,buf; ila $4,x+4; .data; x: .long 0", "ila $3,128; ila $4,20; .space 376"},
	{".macro sum to, n=1\n.if \\n>1\nai \\to,\\to,\\n\n.elseif \\n\nnop\n.else\nlnop\n.endif\nl\\@:\n.endm\nsum $3,5\nSUM $3\nsum $3 0", "ai $3,$3,5; nop; lnop"},
	{"i=0\n.rept 2\nil $(10+i),i\ni=i+1\n.endr\n.irp r,5,6\nnop $\\r\n.endr\n.ifdef j\nbad\n.endif", "il $10,0; il $11,1; nop $5; nop $6"},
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

func TestSpellings(t *testing.T) {
	for _, pair := range spellings {
		if got, want := assemble(t, pair[0]).Bytes, assemble(t, pair[1]).Bytes; !bytes.Equal(got, want) {
			t.Errorf("%q gives\n%x, not\n%x", pair[0], got, want)
		}
	}
}

func TestData(t *testing.T) {
	for source, want := range map[string]string{
		".byte 1,-1; .short 0x203; .word 4; .quad -2":                           "01ff020300000004fffffffffffffffe",
		".float 1.5, 0f-2; .double 1":                                           "3fc00000c00000003ff0000000000000",
		`.ascii "a#;,"; .string "\"\101\x42\n"`:                                 "61233b2c2241420a00",
		".octa 0x10000000000000002":                                             "00000000000000010000000000000002",
		".fill 2,2,7; .space 1,9; .balign 8,1; .long ., _end; .org 17; .byte 1": "000700070901010100000018000000300001",
	} {
		if got := hex.EncodeToString(assemble(t, "stop; .data; "+source).Bytes[16:]); !strings.HasPrefix(got, want) {
			t.Errorf("%q gives %s, not %s", source, got, want)
		}
	}
}

var mistakes = map[string]string{
	"nop\n\nshufbb $3":               `t.s:3: unknown instruction "shufbb": did you mean "shufb"?`,
	"/*\n*/ a $3,$4":                 "t.s:2: a takes rt,ra,rb",
	"lqd $3,$4":                      "lqd takes rt,offset(ra)",
	"ai $3,$3,512":                   "512 is outside -512 to 511",
	"ai $3,$3,$4":                    "is a register",
	"a $128,$3,$3":                   `"$128" is not a register`,
	"br away":                        `"away" is not defined`,
	"br 1b":                          `"1b" is not defined`,
	"x: nop\nx: nop":                 `t.s:2: "x" is already defined, on line 1`,
	"il $3,1/0":                      "divides by zero",
	"il $3,(1":                       "incomplete",
	"il $3,0x100000001":              "does not fit",
	"nop ; wait here":                "a comment starts with #",
	".byte 1; nop":                   "not at a multiple of 4",
	".byte 256":                      "does not fit in 8 bits",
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
		if _, err := Assemble("t.s", source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", source, err, want)
		}
	}
}

func TestEntryAndExternalSymbols(t *testing.T) {
	if m := assemble(t, "f: bi $0\nmain: brsl $0,f\n_start: br main"); m.Entry != 8 || m.Locate(4) != "f+0x4 (t.s:2)" || m.Runnable(isa.LocalStore) != nil {
		t.Errorf("entry %d, %s, %v", m.Entry, m.Locate(4), m.Runnable(isa.LocalStore))
	}
	err := assemble(t, "nop\nbrsl $lr,printf").Runnable(isa.LocalStore)
	if e, ok := errors.AsType[*Error](err); !ok || e.Line != 2 {
		t.Errorf("a call of another file's routine gives %v", err)
	}
}

func printsBack(t *testing.T, m *object.Image) {
	var text strings.Builder
	if err := Write(&text, m); err != nil {
		t.Fatal(err)
	}
	if again := assemble(t, text.String()); !bytes.Equal(again.Bytes, m.Bytes) || again.Entry != m.Entry {
		t.Fatalf("this assembles to other bytes:\n%.2000s", &text)
	}
}

func TestRandomWordsPrintBack(t *testing.T) {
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
	m.SetSymbols([]object.Symbol{{Name: "a b"}, {Name: "a_b", Address: 4}, {Name: "_start", Address: 8}, {Name: ".L10", Address: 12}})
	printsBack(t, m)
}

func FuzzAssemble(f *testing.F) {
	for _, pair := range spellings {
		f.Add(pair[0])
	}
	for source := range mistakes {
		if !strings.Contains(source, "1<<40") {
			f.Add(source)
		}
	}
	f.Fuzz(func(t *testing.T, source string) {
		m, err := Assemble("t.s", source)
		if err != nil && strings.Contains(err.Error(), "\n") {
			t.Errorf("the error has several lines: %v", err)
		} else if err == nil && m.Runnable(isa.LocalStore) == nil && m.Word(m.Entry) != 0 {
			printsBack(t, m)
		}
	})
}
