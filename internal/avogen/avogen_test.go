package avogen

import "testing"

func TestCheckAVX2(t *testing.T) {
	const wide = "\n// func fAVX512()\n// Requires: AVX512F\nTEXT ·fAVX512(SB), $0\n\tVMOVUPS Z0, Z17\n\tRET\n"
	for _, c := range []struct {
		requires, op string
		ok           bool
	}{
		{"AVX", "VMOVUPS Y0, Y15", true},
		{"AVX", "VMOVUPS Y0, Y16", false},
		{"AVX", "KMOVW AX, K1", false},
		{"AVX, AVX512VL", "VPERMT2PS Y0, Y1, Y2", false},
	} {
		asm := "// Requires: " + c.requires + "\nTEXT ·fAVX2(SB), $0\n\tNOP\n\nloop:\n\tNOP\n\n" +
			"\t// Next.\n\t" + c.op + "\n\tRET\n" + wide
		err := checkAVX2(asm)
		if (err == nil) != c.ok {
			t.Errorf("%s: got %v", c.op, err)
		}
	}
}
