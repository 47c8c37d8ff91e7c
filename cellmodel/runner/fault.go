package runner

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/cellbench/cellbench/cellmodel/internal/abi"
	"github.com/cellbench/cellbench/cellmodel/internal/hardware"
	"github.com/cellbench/cellbench/cellmodel/internal/libc"
	"github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// stopCode returns the code of the stop instruction at PC. Any small number decodes as a stop, so stopCode
// fails the thread if the program has really run into data or zeroed memory.
func (s *spe) stopCode(in isa.Inst) uint32 {
	const breakpoint = 0x3fff // the code that stopd reports
	image := s.program.image
	word := binary.BigEndian.Uint32(s.Core.LS[s.PC:])
	asInFile := s.PC < len(image.Bytes) && word == image.Word(s.PC)
	// Outside the code, a stop may still be meant: the program may have written it there, it may directly follow the
	// code, or it may call the library.
	followsCode := image.IsCode(s.PC - isa.InstSize)
	isData := asInFile && !followsCode && !libc.IsCall(word)
	switch {
	case !image.IsCode(s.PC) && (word == 0 || isData):
		s.Fail(s.outsideCodeError())
	case in.Op == isa.Stopd:
		return breakpoint
	case word == 0 && image.Word(s.PC) != 0:
		s.Fail(fmt.Errorf("it ran into zeros: its %v has been overwritten, as by a store through a null pointer",
			image.Inst(s.PC)))
	case word == 0 && s.inZeroedCode():
		s.Fail(errors.New("it ran into zeros, where the file's code has a gap"))
	}
	return uint32(in.Imm)
}

// inZeroedCode reports whether the zero word at PC starts a run of zeros that is too long to be a "stop 0" and its
// padding. It must guess, because an ELF file does not say which words of its code are instructions.
func (s *spe) inZeroedCode() bool {
	// The length in bytes is a choice: a longer one allows more padding, but mistakes more gaps for a "stop 0".
	const stopAndPadding = 16
	image := s.program.image
	for pc := s.PC; pc <= s.PC+stopAndPadding; pc += isa.InstSize {
		if !image.IsCode(pc) || image.Word(pc) != 0 {
			return false
		}
		hasSourceLine := image.Line(pc).File != "" // if so, the program's source put the zero there
		if hasSourceLine {
			return false
		}
	}
	return true
}

// whyInvalid returns an error that explains why the word at PC could not be executed.
func (s *spe) whyInvalid() error {
	err := s.WhyInvalid()
	if errors.Is(err, hardware.ErrUnknownOpcode) && !s.program.image.IsCode(s.PC) {
		return s.outsideCodeError()
	}
	return err
}

// outsideCodeError returns the error for a PC that is outside the program's code. It distinguishes running off the end
// of the code from a wild branch.
func (s *spe) outsideCodeError() error {
	image := s.program.image
	previous := s.PC - isa.InstSize
	fellThrough := image.IsCode(previous) && image.Inst(previous).Op.Info().Form.Flow != isa.Jump
	if fellThrough {
		return fmt.Errorf("it ran off the end of the code, after %s: end the program with stop", image.Locate(previous))
	}
	cause := "a wild branch led here, where there is no code"
	call, ok := s.caller()
	if ok {
		cause += "; the link register is from the call at " + image.Locate(call)
	}
	return errors.New(cause)
}

// caller returns the address of the call instruction that set the link register. ok is false if that address is not in
// the program's code.
func (s *spe) caller() (pc int, ok bool) {
	pc = int(s.Core.Reg[abi.LinkRegister][spu.Preferred]) - isa.InstSize
	return pc, s.program.image.IsCode(pc)
}

// warn records a warning for the instruction at PC, unless that instruction already has one.
func (s *spe) warn(cause error) {
	p := s.program
	if !p.warned[s.PC] {
		p.warned[s.PC] = true
		p.Warnings = append(p.Warnings, s.Fault(cause))
	}
}

// The methods below implement [hardware.Software].

func (s *spe) Locate(pc int) string { return s.program.image.Locate(pc) }

func (s *spe) FaultAt(pc int) string { return s.program.image.Faults[pc] }

// CheckWrite allows every write, since a program may load code over its own.
func (s *spe) CheckWrite(ls, size int) {}

func (s *spe) WantsRaces() bool { return !s.program.warned[s.PC] }

// Race records a warning instead of failing, because programs that work on the hardware often have a DMA race.
func (s *spe) Race(cause error, issuedAt int) {
	s.warn(fmt.Errorf("%w issued at %s", cause, s.Locate(issuedAt)))
}
