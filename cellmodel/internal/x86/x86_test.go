package x86

import (
	"encoding/hex"
	"os"
	"testing"
)

// The expected bytes are those of the GNU assembler.
func TestEncodings(t *testing.T) {
	for _, c := range []struct {
		text, want string
		emit       func(a *Assembler)
	}{
		{"mov eax,[rbx]", "8b03", func(a *Assembler) { a.Int(Load, AX, BX.At(0)) }},
		{"mov r9d,[r13]", "458b4d00", func(a *Assembler) { a.Int(Load, R9, R13.At(0)) }},
		{"add rax,[r12+128]", "4903842480000000", func(a *Assembler) { a.Int(Add|Wide, AX, R12.At(128)) }},
		{"or dx,[r12+rax+2]", "66410b540402", func(a *Assembler) { a.Int(Or|Half, DX, R12.At(2).Indexed(AX, 0)) }},
		{"movzx eax,r15w", "410fb7c7", func(a *Assembler) { a.Int(LoadLow16, AX, R15.Direct()) }},
		{"and ecx,0x3fffc", "81e1fcff0300", func(a *Assembler) { a.Imm(And, CX.Direct(), 0x3fffc) }},
		{"cmp dword ptr [rsi-128],-1", "837e80ff", func(a *Assembler) { a.Imm(Cmp, SI.At(-128), -1) }},
		{"mov edx,7", "ba07000000", func(a *Assembler) { a.Set(DX.Direct(), 7) }},
		{"shr r10d,2", "41c1ea02", func(a *Assembler) { a.ShiftRight(R10, 2) }},
		{"vpaddd xmm9,xmm2,xmm3", "c569fecb", func(a *Assembler) { a.Vec(PADDD, 9, 2, Reg(3).Direct()) }},
		{"vpshufb xmm1,xmm14,[rdi+r8*8]", "c4a209000cc7",
			func(a *Assembler) { a.Vec(PSHUFB, 1, 14, DI.At(0).Indexed(R8, 3)) }},
		{"vfmadd231pd xmm1,xmm2,xmm11", "c4c2e9b8cb", func(a *Assembler) { a.Vec(FMADD231PD, 1, 2, Reg(11).Direct()) }},
		{"vpsrad xmm10,xmm4,31", "c5a972e41f", func(a *Assembler) { a.Vec(PSRAD, 10, 0, Reg(4).Direct()); a.Byte(31) }},
		{"vldmxcsr [rsi+4]", "c5f8ae5604", func(a *Assembler) { a.Vec(LDMXCSR, 0, 0, SI.At(4)) }},
		{"mov ecx,offset 1f; ret; 1:", "b906100000c3", func(a *Assembler) {
			resume := a.SetOffset(CX.Direct())
			a.Return()
			a.Land(resume)
		}},
		{"{disp32} jne 1f; ret; 1: {disp32} jmp 1b", "0f8501000000c3e9fbffffff", func(a *Assembler) {
			skip := a.Skip(NotEqual)
			a.Return()
			a.Land(skip)
			a.Jump(Always, a.Here())
		}},
	} {
		a := Assembler{Origin: 4096}
		c.emit(&a)
		if hex.EncodeToString(a.Code) != c.want {
			t.Errorf("%s is %x, want %s", c.text, a.Code, c.want)
		}
	}
}

func TestCodeCannotRunIntoTheData(t *testing.T) {
	size := os.Getpagesize()
	m, err := NewMemory(size, size)
	if err != nil {
		t.Skip(err)
	}
	if err := m.Install(&Assembler{Origin: size - 1, Code: []byte{1, 2}}); err == nil {
		t.Error("two bytes were installed where there is room for one")
	}
	m.Data[0] = 1 // it would fault if the page had become executable
}
