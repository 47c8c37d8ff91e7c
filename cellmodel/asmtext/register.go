package asmtext

import (
	"strconv"
	"strings"

	"github.com/cellbench/cellbench/cellmodel/internal/abi"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// registerNames has the numbers of the named registers: the link register (lr or rp), the stack pointer and the frame
// pointer.
var registerNames = map[string]int64{"lr": abi.LinkRegister, "rp": abi.LinkRegister, "sp": abi.StackRegister, "fp": 127}

// channelNames maps a channel's name in the Cell architecture, in lower case, to its number. It leaves out the
// performance monitor's channels.
var channelNames = map[string]int64{
	"spu_rdeventstat":     isa.RdEventStat,
	"spu_wreventmask":     isa.WrEventMask,
	"spu_wreventack":      isa.WrEventAck,
	"spu_rdsignotify1":    isa.RdSigNotify1,
	"spu_rdsignotify2":    isa.RdSigNotify2,
	"spu_wrdec":           isa.WrDec,
	"spu_rddec":           isa.RdDec,
	"mfc_wrmssyncreq":     isa.WrMSSyncReq,
	"spu_rdeventmask":     isa.RdEventMask,
	"spu_rdeventstatmask": isa.RdEventMask,
	"mfc_rdtagmask":       isa.RdTagMask,
	"spu_rdmachstat":      isa.RdMachStat,
	"spu_wrsrr0":          isa.WrSRR0,
	"spu_rdsrr0":          isa.RdSRR0,
	"mfc_lsa":             isa.LSA,
	"mfc_eah":             isa.EAH,
	"mfc_eal":             isa.EAL,
	"mfc_size":            isa.Size,
	"mfc_tagid":           isa.TagID,
	"mfc_cmd":             isa.Cmd,
	"mfc_wrtagmask":       isa.WrTagMask,
	"mfc_wrtagupdate":     isa.WrTagUpdate,
	"mfc_rdtagstat":       isa.RdTagStat,
	"mfc_rdliststallstat": isa.RdListStallStat,
	"mfc_wrliststallack":  isa.WrListStallAck,
	"mfc_rdatomicstat":    isa.RdAtomicStat,
	"spu_wroutmbox":       isa.WrOutMbox,
	"spu_rdinmbox":        isa.RdInMbox,
	"spu_wroutintrmbox":   isa.WrOutIntrMbox,
}

// numberAfter returns the number in a word that is prefix followed by decimal digits, such as "ch21". It returns false
// for any other word.
func numberAfter(word, prefix string) (int64, bool) {
	digits, ok := strings.CutPrefix(word, prefix)
	if !ok || !allDigits(digits) {
		return 0, false
	}
	n, err := strconv.ParseInt(digits, 10, 32)
	return n, err == nil
}

// reservedName returns the number that word, without its $, denotes in an operand of kind o. It accepts only the
// spellings that no symbol can override: digits, and names such as lr for a register, ch21 or MFC_Cmd for a channel,
// and sp3 for a special-purpose register.
func reservedName(o isa.Operand, word string) (int64, bool) {
	if allDigits(word) {
		return numberAfter(word, "")
	}
	word = strings.ToLower(word)
	switch o {
	case isa.Channel:
		if n, ok := channelNames[word]; ok {
			return n, true
		}
		return numberAfter(word, "ch")
	case isa.Special:
		return numberAfter(word, "sp")
	}
	n, ok := registerNames[word]
	return n, ok
}

// registerNumber returns the number for any spelling of a register or a channel, without its $. That includes the form
// r5, which GNU's assembler does not accept.
func registerNumber(word string) (int64, bool) {
	const generalRegister = isa.RT // every operand that is a general register takes the same names
	for _, o := range []isa.Operand{generalRegister, isa.Channel, isa.Special} {
		if n, ok := reservedName(o, word); ok {
			return n, true
		}
	}
	return numberAfter(strings.ToLower(word), "r")
}

// parseRegister parses text as a register or channel operand of kind o. It may be a name or an expression, with or
// without a $.
func (a *assembler) parseRegister(o isa.Operand, text string) expr {
	bare := strings.TrimPrefix(text, "$")
	if n, ok := reservedName(o, bare); ok {
		return expr{n: n}
	}
	if a.isDefined(text) { // the $ may be part of a symbol's name
		return a.parse(text)
	}
	return a.parse(bare)
}

// registerValue returns the number of the register or channel that was written as text and parsed as e. A name such as
// r5 means register 5, unless the source defines a symbol r5 whose value is a plain number.
func (a *assembler) registerValue(text string, e expr) int64 {
	v := a.evaluate(e)
	if !v.isNumber() {
		bare := strings.TrimPrefix(text, "$")
		if n, ok := registerNumber(bare); ok {
			v = value{n: n}
		} else {
			v = a.require(e) // to report an undefined symbol
		}
	}
	inRange := 0 <= v.n && v.n < isa.NumRegs // there are as many channels, and as many special-purpose registers
	if !v.isNumber() || !inRange {
		a.fail("%s is not a register: they are $0 to $127", quote(text))
		return 0
	}
	return v.n
}
