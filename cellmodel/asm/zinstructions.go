// Code generated from the instruction table. DO NOT EDIT.

package asm

import "github.com/cellbench/cellbench/cellmodel/isa"

// Lqd emits "lqd rt,imm,ra" and returns rt.
func (b *Builder) Lqd(imm int, ra Reg) Reg {
	return b.emit(inst{op: isa.Lqd, imm: imm, ra: ra})
}

// Lqx emits "lqx rt,ra,rb" and returns rt.
func (b *Builder) Lqx(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Lqx, ra: ra, rb: rb})
}

// Stqd emits "stqd rt,imm,ra".
func (b *Builder) Stqd(rt Reg, imm int, ra Reg) {
	b.emit(inst{op: isa.Stqd, rt: rt, imm: imm, ra: ra})
}

// Stqx emits "stqx rt,ra,rb".
func (b *Builder) Stqx(rt Reg, ra Reg, rb Reg) {
	b.emit(inst{op: isa.Stqx, rt: rt, ra: ra, rb: rb})
}

// Cbd emits "cbd rt,imm,ra" and returns rt.
func (b *Builder) Cbd(imm int, ra Reg) Reg {
	return b.emit(inst{op: isa.Cbd, imm: imm, ra: ra})
}

// Cbx emits "cbx rt,ra,rb" and returns rt.
func (b *Builder) Cbx(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Cbx, ra: ra, rb: rb})
}

// Chd emits "chd rt,imm,ra" and returns rt.
func (b *Builder) Chd(imm int, ra Reg) Reg {
	return b.emit(inst{op: isa.Chd, imm: imm, ra: ra})
}

// Chx emits "chx rt,ra,rb" and returns rt.
func (b *Builder) Chx(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Chx, ra: ra, rb: rb})
}

// Cwd emits "cwd rt,imm,ra" and returns rt.
func (b *Builder) Cwd(imm int, ra Reg) Reg {
	return b.emit(inst{op: isa.Cwd, imm: imm, ra: ra})
}

// Cwx emits "cwx rt,ra,rb" and returns rt.
func (b *Builder) Cwx(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Cwx, ra: ra, rb: rb})
}

// Cdd emits "cdd rt,imm,ra" and returns rt.
func (b *Builder) Cdd(imm int, ra Reg) Reg {
	return b.emit(inst{op: isa.Cdd, imm: imm, ra: ra})
}

// Cdx emits "cdx rt,ra,rb" and returns rt.
func (b *Builder) Cdx(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Cdx, ra: ra, rb: rb})
}

// Ilh emits "ilh rt,imm" and returns rt.
func (b *Builder) Ilh(imm int) Reg {
	return b.emit(inst{op: isa.Ilh, imm: imm})
}

// Ilhu emits "ilhu rt,imm" and returns rt.
func (b *Builder) Ilhu(imm int) Reg {
	return b.emit(inst{op: isa.Ilhu, imm: imm})
}

// Il emits "il rt,imm" and returns rt.
func (b *Builder) Il(imm int) Reg {
	return b.emit(inst{op: isa.Il, imm: imm})
}

// Ila emits "ila rt,imm" and returns rt.
func (b *Builder) Ila(imm int) Reg {
	return b.emit(inst{op: isa.Ila, imm: imm})
}

// Iohl emits "iohl rt,imm", which updates rt in place and returns it.
func (b *Builder) Iohl(rt Reg, imm int) Reg {
	return b.emit(inst{op: isa.Iohl, rt: rt, imm: imm})
}

// Fsmbi emits "fsmbi rt,imm" and returns rt.
func (b *Builder) Fsmbi(imm int) Reg {
	return b.emit(inst{op: isa.Fsmbi, imm: imm})
}

// Ah emits "ah rt,ra,rb" and returns rt.
func (b *Builder) Ah(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Ah, ra: ra, rb: rb})
}

// Ahi emits "ahi rt,ra,imm" and returns rt.
func (b *Builder) Ahi(ra Reg, imm int) Reg {
	return b.emit(inst{op: isa.Ahi, ra: ra, imm: imm})
}

// A emits "a rt,ra,rb" and returns rt.
func (b *Builder) A(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.A, ra: ra, rb: rb})
}

// Ai emits "ai rt,ra,imm" and returns rt.
func (b *Builder) Ai(ra Reg, imm int) Reg {
	return b.emit(inst{op: isa.Ai, ra: ra, imm: imm})
}

// Sfh emits "sfh rt,ra,rb" and returns rt.
func (b *Builder) Sfh(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Sfh, ra: ra, rb: rb})
}

// Sfhi emits "sfhi rt,ra,imm" and returns rt.
func (b *Builder) Sfhi(ra Reg, imm int) Reg {
	return b.emit(inst{op: isa.Sfhi, ra: ra, imm: imm})
}

// Sf emits "sf rt,ra,rb" and returns rt.
func (b *Builder) Sf(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Sf, ra: ra, rb: rb})
}

// Sfi emits "sfi rt,ra,imm" and returns rt.
func (b *Builder) Sfi(ra Reg, imm int) Reg {
	return b.emit(inst{op: isa.Sfi, ra: ra, imm: imm})
}

// Addx emits "addx rt,ra,rb", which updates rt in place and returns it.
func (b *Builder) Addx(rt Reg, ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Addx, rt: rt, ra: ra, rb: rb})
}

// Cg emits "cg rt,ra,rb" and returns rt.
func (b *Builder) Cg(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Cg, ra: ra, rb: rb})
}

// Cgx emits "cgx rt,ra,rb", which updates rt in place and returns it.
func (b *Builder) Cgx(rt Reg, ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Cgx, rt: rt, ra: ra, rb: rb})
}

// Sfx emits "sfx rt,ra,rb", which updates rt in place and returns it.
func (b *Builder) Sfx(rt Reg, ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Sfx, rt: rt, ra: ra, rb: rb})
}

// Bg emits "bg rt,ra,rb" and returns rt.
func (b *Builder) Bg(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Bg, ra: ra, rb: rb})
}

// Bgx emits "bgx rt,ra,rb", which updates rt in place and returns it.
func (b *Builder) Bgx(rt Reg, ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Bgx, rt: rt, ra: ra, rb: rb})
}

// Mpy emits "mpy rt,ra,rb" and returns rt.
func (b *Builder) Mpy(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Mpy, ra: ra, rb: rb})
}

// Mpyu emits "mpyu rt,ra,rb" and returns rt.
func (b *Builder) Mpyu(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Mpyu, ra: ra, rb: rb})
}

// Mpyi emits "mpyi rt,ra,imm" and returns rt.
func (b *Builder) Mpyi(ra Reg, imm int) Reg {
	return b.emit(inst{op: isa.Mpyi, ra: ra, imm: imm})
}

// Mpyui emits "mpyui rt,ra,imm" and returns rt.
func (b *Builder) Mpyui(ra Reg, imm int) Reg {
	return b.emit(inst{op: isa.Mpyui, ra: ra, imm: imm})
}

// Mpya emits "mpya rt,ra,rb,rc" and returns rt.
func (b *Builder) Mpya(ra Reg, rb Reg, rc Reg) Reg {
	return b.emit(inst{op: isa.Mpya, ra: ra, rb: rb, rc: rc})
}

// Mpyh emits "mpyh rt,ra,rb" and returns rt.
func (b *Builder) Mpyh(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Mpyh, ra: ra, rb: rb})
}

// Mpys emits "mpys rt,ra,rb" and returns rt.
func (b *Builder) Mpys(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Mpys, ra: ra, rb: rb})
}

// Mpyhh emits "mpyhh rt,ra,rb" and returns rt.
func (b *Builder) Mpyhh(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Mpyhh, ra: ra, rb: rb})
}

// Mpyhha emits "mpyhha rt,ra,rb", which updates rt in place and returns it.
func (b *Builder) Mpyhha(rt Reg, ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Mpyhha, rt: rt, ra: ra, rb: rb})
}

// Mpyhhu emits "mpyhhu rt,ra,rb" and returns rt.
func (b *Builder) Mpyhhu(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Mpyhhu, ra: ra, rb: rb})
}

// Mpyhhau emits "mpyhhau rt,ra,rb", which updates rt in place and returns it.
func (b *Builder) Mpyhhau(rt Reg, ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Mpyhhau, rt: rt, ra: ra, rb: rb})
}

// Clz emits "clz rt,ra" and returns rt.
func (b *Builder) Clz(ra Reg) Reg {
	return b.emit(inst{op: isa.Clz, ra: ra})
}

// Cntb emits "cntb rt,ra" and returns rt.
func (b *Builder) Cntb(ra Reg) Reg {
	return b.emit(inst{op: isa.Cntb, ra: ra})
}

// Fsmb emits "fsmb rt,ra" and returns rt.
func (b *Builder) Fsmb(ra Reg) Reg {
	return b.emit(inst{op: isa.Fsmb, ra: ra})
}

// Fsmh emits "fsmh rt,ra" and returns rt.
func (b *Builder) Fsmh(ra Reg) Reg {
	return b.emit(inst{op: isa.Fsmh, ra: ra})
}

// Fsm emits "fsm rt,ra" and returns rt.
func (b *Builder) Fsm(ra Reg) Reg {
	return b.emit(inst{op: isa.Fsm, ra: ra})
}

// Gbb emits "gbb rt,ra" and returns rt.
func (b *Builder) Gbb(ra Reg) Reg {
	return b.emit(inst{op: isa.Gbb, ra: ra})
}

// Gbh emits "gbh rt,ra" and returns rt.
func (b *Builder) Gbh(ra Reg) Reg {
	return b.emit(inst{op: isa.Gbh, ra: ra})
}

// Gb emits "gb rt,ra" and returns rt.
func (b *Builder) Gb(ra Reg) Reg {
	return b.emit(inst{op: isa.Gb, ra: ra})
}

// Avgb emits "avgb rt,ra,rb" and returns rt.
func (b *Builder) Avgb(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Avgb, ra: ra, rb: rb})
}

// Absdb emits "absdb rt,ra,rb" and returns rt.
func (b *Builder) Absdb(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Absdb, ra: ra, rb: rb})
}

// Sumb emits "sumb rt,ra,rb" and returns rt.
func (b *Builder) Sumb(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Sumb, ra: ra, rb: rb})
}

// Xsbh emits "xsbh rt,ra" and returns rt.
func (b *Builder) Xsbh(ra Reg) Reg {
	return b.emit(inst{op: isa.Xsbh, ra: ra})
}

// Xshw emits "xshw rt,ra" and returns rt.
func (b *Builder) Xshw(ra Reg) Reg {
	return b.emit(inst{op: isa.Xshw, ra: ra})
}

// Xswd emits "xswd rt,ra" and returns rt.
func (b *Builder) Xswd(ra Reg) Reg {
	return b.emit(inst{op: isa.Xswd, ra: ra})
}

// And emits "and rt,ra,rb" and returns rt.
func (b *Builder) And(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.And, ra: ra, rb: rb})
}

// Andc emits "andc rt,ra,rb" and returns rt.
func (b *Builder) Andc(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Andc, ra: ra, rb: rb})
}

// Andbi emits "andbi rt,ra,imm" and returns rt.
func (b *Builder) Andbi(ra Reg, imm int) Reg {
	return b.emit(inst{op: isa.Andbi, ra: ra, imm: imm})
}

// Andhi emits "andhi rt,ra,imm" and returns rt.
func (b *Builder) Andhi(ra Reg, imm int) Reg {
	return b.emit(inst{op: isa.Andhi, ra: ra, imm: imm})
}

// Andi emits "andi rt,ra,imm" and returns rt.
func (b *Builder) Andi(ra Reg, imm int) Reg {
	return b.emit(inst{op: isa.Andi, ra: ra, imm: imm})
}

// Or emits "or rt,ra,rb" and returns rt.
func (b *Builder) Or(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Or, ra: ra, rb: rb})
}

// Orc emits "orc rt,ra,rb" and returns rt.
func (b *Builder) Orc(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Orc, ra: ra, rb: rb})
}

// Orbi emits "orbi rt,ra,imm" and returns rt.
func (b *Builder) Orbi(ra Reg, imm int) Reg {
	return b.emit(inst{op: isa.Orbi, ra: ra, imm: imm})
}

// Orhi emits "orhi rt,ra,imm" and returns rt.
func (b *Builder) Orhi(ra Reg, imm int) Reg {
	return b.emit(inst{op: isa.Orhi, ra: ra, imm: imm})
}

// Ori emits "ori rt,ra,imm" and returns rt.
func (b *Builder) Ori(ra Reg, imm int) Reg {
	return b.emit(inst{op: isa.Ori, ra: ra, imm: imm})
}

// Orx emits "orx rt,ra" and returns rt.
func (b *Builder) Orx(ra Reg) Reg {
	return b.emit(inst{op: isa.Orx, ra: ra})
}

// Xor emits "xor rt,ra,rb" and returns rt.
func (b *Builder) Xor(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Xor, ra: ra, rb: rb})
}

// Xorbi emits "xorbi rt,ra,imm" and returns rt.
func (b *Builder) Xorbi(ra Reg, imm int) Reg {
	return b.emit(inst{op: isa.Xorbi, ra: ra, imm: imm})
}

// Xorhi emits "xorhi rt,ra,imm" and returns rt.
func (b *Builder) Xorhi(ra Reg, imm int) Reg {
	return b.emit(inst{op: isa.Xorhi, ra: ra, imm: imm})
}

// Xori emits "xori rt,ra,imm" and returns rt.
func (b *Builder) Xori(ra Reg, imm int) Reg {
	return b.emit(inst{op: isa.Xori, ra: ra, imm: imm})
}

// Nand emits "nand rt,ra,rb" and returns rt.
func (b *Builder) Nand(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Nand, ra: ra, rb: rb})
}

// Nor emits "nor rt,ra,rb" and returns rt.
func (b *Builder) Nor(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Nor, ra: ra, rb: rb})
}

// Eqv emits "eqv rt,ra,rb" and returns rt.
func (b *Builder) Eqv(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Eqv, ra: ra, rb: rb})
}

// Selb emits "selb rt,ra,rb,rc" and returns rt.
func (b *Builder) Selb(ra Reg, rb Reg, rc Reg) Reg {
	return b.emit(inst{op: isa.Selb, ra: ra, rb: rb, rc: rc})
}

// Shufb emits "shufb rt,ra,rb,rc" and returns rt.
func (b *Builder) Shufb(ra Reg, rb Reg, rc Reg) Reg {
	return b.emit(inst{op: isa.Shufb, ra: ra, rb: rb, rc: rc})
}

// Shlh emits "shlh rt,ra,rb" and returns rt.
func (b *Builder) Shlh(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Shlh, ra: ra, rb: rb})
}

// Shlhi emits "shlhi rt,ra,imm" and returns rt.
func (b *Builder) Shlhi(ra Reg, imm int) Reg {
	return b.emit(inst{op: isa.Shlhi, ra: ra, imm: imm})
}

// Shl emits "shl rt,ra,rb" and returns rt.
func (b *Builder) Shl(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Shl, ra: ra, rb: rb})
}

// Shli emits "shli rt,ra,imm" and returns rt.
func (b *Builder) Shli(ra Reg, imm int) Reg {
	return b.emit(inst{op: isa.Shli, ra: ra, imm: imm})
}

// Shlqbi emits "shlqbi rt,ra,rb" and returns rt.
func (b *Builder) Shlqbi(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Shlqbi, ra: ra, rb: rb})
}

// Shlqbii emits "shlqbii rt,ra,imm" and returns rt.
func (b *Builder) Shlqbii(ra Reg, imm int) Reg {
	return b.emit(inst{op: isa.Shlqbii, ra: ra, imm: imm})
}

// Shlqby emits "shlqby rt,ra,rb" and returns rt.
func (b *Builder) Shlqby(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Shlqby, ra: ra, rb: rb})
}

// Shlqbyi emits "shlqbyi rt,ra,imm" and returns rt.
func (b *Builder) Shlqbyi(ra Reg, imm int) Reg {
	return b.emit(inst{op: isa.Shlqbyi, ra: ra, imm: imm})
}

// Shlqbybi emits "shlqbybi rt,ra,rb" and returns rt.
func (b *Builder) Shlqbybi(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Shlqbybi, ra: ra, rb: rb})
}

// Roth emits "roth rt,ra,rb" and returns rt.
func (b *Builder) Roth(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Roth, ra: ra, rb: rb})
}

// Rothi emits "rothi rt,ra,imm" and returns rt.
func (b *Builder) Rothi(ra Reg, imm int) Reg {
	return b.emit(inst{op: isa.Rothi, ra: ra, imm: imm})
}

// Rot emits "rot rt,ra,rb" and returns rt.
func (b *Builder) Rot(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Rot, ra: ra, rb: rb})
}

// Roti emits "roti rt,ra,imm" and returns rt.
func (b *Builder) Roti(ra Reg, imm int) Reg {
	return b.emit(inst{op: isa.Roti, ra: ra, imm: imm})
}

// Rotqby emits "rotqby rt,ra,rb" and returns rt.
func (b *Builder) Rotqby(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Rotqby, ra: ra, rb: rb})
}

// Rotqbyi emits "rotqbyi rt,ra,imm" and returns rt.
func (b *Builder) Rotqbyi(ra Reg, imm int) Reg {
	return b.emit(inst{op: isa.Rotqbyi, ra: ra, imm: imm})
}

// Rotqbybi emits "rotqbybi rt,ra,rb" and returns rt.
func (b *Builder) Rotqbybi(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Rotqbybi, ra: ra, rb: rb})
}

// Rotqbi emits "rotqbi rt,ra,rb" and returns rt.
func (b *Builder) Rotqbi(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Rotqbi, ra: ra, rb: rb})
}

// Rotqbii emits "rotqbii rt,ra,imm" and returns rt.
func (b *Builder) Rotqbii(ra Reg, imm int) Reg {
	return b.emit(inst{op: isa.Rotqbii, ra: ra, imm: imm})
}

// Rothm emits "rothm rt,ra,rb" and returns rt.
func (b *Builder) Rothm(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Rothm, ra: ra, rb: rb})
}

// Rothmi emits "rothmi rt,ra,imm" and returns rt.
func (b *Builder) Rothmi(ra Reg, imm int) Reg {
	return b.emit(inst{op: isa.Rothmi, ra: ra, imm: imm})
}

// Rotm emits "rotm rt,ra,rb" and returns rt.
func (b *Builder) Rotm(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Rotm, ra: ra, rb: rb})
}

// Rotmi emits "rotmi rt,ra,imm" and returns rt.
func (b *Builder) Rotmi(ra Reg, imm int) Reg {
	return b.emit(inst{op: isa.Rotmi, ra: ra, imm: imm})
}

// Rotqmby emits "rotqmby rt,ra,rb" and returns rt.
func (b *Builder) Rotqmby(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Rotqmby, ra: ra, rb: rb})
}

// Rotqmbyi emits "rotqmbyi rt,ra,imm" and returns rt.
func (b *Builder) Rotqmbyi(ra Reg, imm int) Reg {
	return b.emit(inst{op: isa.Rotqmbyi, ra: ra, imm: imm})
}

// Rotqmbybi emits "rotqmbybi rt,ra,rb" and returns rt.
func (b *Builder) Rotqmbybi(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Rotqmbybi, ra: ra, rb: rb})
}

// Rotqmbi emits "rotqmbi rt,ra,rb" and returns rt.
func (b *Builder) Rotqmbi(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Rotqmbi, ra: ra, rb: rb})
}

// Rotqmbii emits "rotqmbii rt,ra,imm" and returns rt.
func (b *Builder) Rotqmbii(ra Reg, imm int) Reg {
	return b.emit(inst{op: isa.Rotqmbii, ra: ra, imm: imm})
}

// Rotmah emits "rotmah rt,ra,rb" and returns rt.
func (b *Builder) Rotmah(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Rotmah, ra: ra, rb: rb})
}

// Rotmahi emits "rotmahi rt,ra,imm" and returns rt.
func (b *Builder) Rotmahi(ra Reg, imm int) Reg {
	return b.emit(inst{op: isa.Rotmahi, ra: ra, imm: imm})
}

// Rotma emits "rotma rt,ra,rb" and returns rt.
func (b *Builder) Rotma(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Rotma, ra: ra, rb: rb})
}

// Rotmai emits "rotmai rt,ra,imm" and returns rt.
func (b *Builder) Rotmai(ra Reg, imm int) Reg {
	return b.emit(inst{op: isa.Rotmai, ra: ra, imm: imm})
}

// Heq emits "heq ra,rb".
func (b *Builder) Heq(ra Reg, rb Reg) {
	b.emit(inst{op: isa.Heq, ra: ra, rb: rb})
}

// Heqi emits "heqi ra,imm".
func (b *Builder) Heqi(ra Reg, imm int) {
	b.emit(inst{op: isa.Heqi, ra: ra, imm: imm})
}

// Hgt emits "hgt ra,rb".
func (b *Builder) Hgt(ra Reg, rb Reg) {
	b.emit(inst{op: isa.Hgt, ra: ra, rb: rb})
}

// Hgti emits "hgti ra,imm".
func (b *Builder) Hgti(ra Reg, imm int) {
	b.emit(inst{op: isa.Hgti, ra: ra, imm: imm})
}

// Hlgt emits "hlgt ra,rb".
func (b *Builder) Hlgt(ra Reg, rb Reg) {
	b.emit(inst{op: isa.Hlgt, ra: ra, rb: rb})
}

// Hlgti emits "hlgti ra,imm".
func (b *Builder) Hlgti(ra Reg, imm int) {
	b.emit(inst{op: isa.Hlgti, ra: ra, imm: imm})
}

// Ceqb emits "ceqb rt,ra,rb" and returns rt.
func (b *Builder) Ceqb(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Ceqb, ra: ra, rb: rb})
}

// Ceqbi emits "ceqbi rt,ra,imm" and returns rt.
func (b *Builder) Ceqbi(ra Reg, imm int) Reg {
	return b.emit(inst{op: isa.Ceqbi, ra: ra, imm: imm})
}

// Ceqh emits "ceqh rt,ra,rb" and returns rt.
func (b *Builder) Ceqh(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Ceqh, ra: ra, rb: rb})
}

// Ceqhi emits "ceqhi rt,ra,imm" and returns rt.
func (b *Builder) Ceqhi(ra Reg, imm int) Reg {
	return b.emit(inst{op: isa.Ceqhi, ra: ra, imm: imm})
}

// Ceq emits "ceq rt,ra,rb" and returns rt.
func (b *Builder) Ceq(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Ceq, ra: ra, rb: rb})
}

// Ceqi emits "ceqi rt,ra,imm" and returns rt.
func (b *Builder) Ceqi(ra Reg, imm int) Reg {
	return b.emit(inst{op: isa.Ceqi, ra: ra, imm: imm})
}

// Cgtb emits "cgtb rt,ra,rb" and returns rt.
func (b *Builder) Cgtb(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Cgtb, ra: ra, rb: rb})
}

// Cgtbi emits "cgtbi rt,ra,imm" and returns rt.
func (b *Builder) Cgtbi(ra Reg, imm int) Reg {
	return b.emit(inst{op: isa.Cgtbi, ra: ra, imm: imm})
}

// Cgth emits "cgth rt,ra,rb" and returns rt.
func (b *Builder) Cgth(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Cgth, ra: ra, rb: rb})
}

// Cgthi emits "cgthi rt,ra,imm" and returns rt.
func (b *Builder) Cgthi(ra Reg, imm int) Reg {
	return b.emit(inst{op: isa.Cgthi, ra: ra, imm: imm})
}

// Cgt emits "cgt rt,ra,rb" and returns rt.
func (b *Builder) Cgt(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Cgt, ra: ra, rb: rb})
}

// Cgti emits "cgti rt,ra,imm" and returns rt.
func (b *Builder) Cgti(ra Reg, imm int) Reg {
	return b.emit(inst{op: isa.Cgti, ra: ra, imm: imm})
}

// Clgtb emits "clgtb rt,ra,rb" and returns rt.
func (b *Builder) Clgtb(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Clgtb, ra: ra, rb: rb})
}

// Clgtbi emits "clgtbi rt,ra,imm" and returns rt.
func (b *Builder) Clgtbi(ra Reg, imm int) Reg {
	return b.emit(inst{op: isa.Clgtbi, ra: ra, imm: imm})
}

// Clgth emits "clgth rt,ra,rb" and returns rt.
func (b *Builder) Clgth(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Clgth, ra: ra, rb: rb})
}

// Clgthi emits "clgthi rt,ra,imm" and returns rt.
func (b *Builder) Clgthi(ra Reg, imm int) Reg {
	return b.emit(inst{op: isa.Clgthi, ra: ra, imm: imm})
}

// Clgt emits "clgt rt,ra,rb" and returns rt.
func (b *Builder) Clgt(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Clgt, ra: ra, rb: rb})
}

// Clgti emits "clgti rt,ra,imm" and returns rt.
func (b *Builder) Clgti(ra Reg, imm int) Reg {
	return b.emit(inst{op: isa.Clgti, ra: ra, imm: imm})
}

// Fa emits "fa rt,ra,rb" and returns rt.
func (b *Builder) Fa(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Fa, ra: ra, rb: rb})
}

// Dfa emits "dfa rt,ra,rb" and returns rt.
func (b *Builder) Dfa(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Dfa, ra: ra, rb: rb})
}

// Fs emits "fs rt,ra,rb" and returns rt.
func (b *Builder) Fs(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Fs, ra: ra, rb: rb})
}

// Dfs emits "dfs rt,ra,rb" and returns rt.
func (b *Builder) Dfs(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Dfs, ra: ra, rb: rb})
}

// Fm emits "fm rt,ra,rb" and returns rt.
func (b *Builder) Fm(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Fm, ra: ra, rb: rb})
}

// Dfm emits "dfm rt,ra,rb" and returns rt.
func (b *Builder) Dfm(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Dfm, ra: ra, rb: rb})
}

// Fma emits "fma rt,ra,rb,rc" and returns rt.
func (b *Builder) Fma(ra Reg, rb Reg, rc Reg) Reg {
	return b.emit(inst{op: isa.Fma, ra: ra, rb: rb, rc: rc})
}

// Dfma emits "dfma rt,ra,rb", which updates rt in place and returns it.
func (b *Builder) Dfma(rt Reg, ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Dfma, rt: rt, ra: ra, rb: rb})
}

// Fnms emits "fnms rt,ra,rb,rc" and returns rt.
func (b *Builder) Fnms(ra Reg, rb Reg, rc Reg) Reg {
	return b.emit(inst{op: isa.Fnms, ra: ra, rb: rb, rc: rc})
}

// Dfnms emits "dfnms rt,ra,rb", which updates rt in place and returns it.
func (b *Builder) Dfnms(rt Reg, ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Dfnms, rt: rt, ra: ra, rb: rb})
}

// Fms emits "fms rt,ra,rb,rc" and returns rt.
func (b *Builder) Fms(ra Reg, rb Reg, rc Reg) Reg {
	return b.emit(inst{op: isa.Fms, ra: ra, rb: rb, rc: rc})
}

// Dfms emits "dfms rt,ra,rb", which updates rt in place and returns it.
func (b *Builder) Dfms(rt Reg, ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Dfms, rt: rt, ra: ra, rb: rb})
}

// Dfnma emits "dfnma rt,ra,rb", which updates rt in place and returns it.
func (b *Builder) Dfnma(rt Reg, ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Dfnma, rt: rt, ra: ra, rb: rb})
}

// Frest emits "frest rt,ra" and returns rt.
func (b *Builder) Frest(ra Reg) Reg {
	return b.emit(inst{op: isa.Frest, ra: ra})
}

// Frsqest emits "frsqest rt,ra" and returns rt.
func (b *Builder) Frsqest(ra Reg) Reg {
	return b.emit(inst{op: isa.Frsqest, ra: ra})
}

// Fi emits "fi rt,ra,rb" and returns rt.
func (b *Builder) Fi(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Fi, ra: ra, rb: rb})
}

// Csflt emits "csflt rt,ra,imm" and returns rt.
func (b *Builder) Csflt(ra Reg, imm int) Reg {
	return b.emit(inst{op: isa.Csflt, ra: ra, imm: imm})
}

// Cflts emits "cflts rt,ra,imm" and returns rt.
func (b *Builder) Cflts(ra Reg, imm int) Reg {
	return b.emit(inst{op: isa.Cflts, ra: ra, imm: imm})
}

// Cuflt emits "cuflt rt,ra,imm" and returns rt.
func (b *Builder) Cuflt(ra Reg, imm int) Reg {
	return b.emit(inst{op: isa.Cuflt, ra: ra, imm: imm})
}

// Cfltu emits "cfltu rt,ra,imm" and returns rt.
func (b *Builder) Cfltu(ra Reg, imm int) Reg {
	return b.emit(inst{op: isa.Cfltu, ra: ra, imm: imm})
}

// Frds emits "frds rt,ra" and returns rt.
func (b *Builder) Frds(ra Reg) Reg {
	return b.emit(inst{op: isa.Frds, ra: ra})
}

// Fesd emits "fesd rt,ra" and returns rt.
func (b *Builder) Fesd(ra Reg) Reg {
	return b.emit(inst{op: isa.Fesd, ra: ra})
}

// Fceq emits "fceq rt,ra,rb" and returns rt.
func (b *Builder) Fceq(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Fceq, ra: ra, rb: rb})
}

// Fcmeq emits "fcmeq rt,ra,rb" and returns rt.
func (b *Builder) Fcmeq(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Fcmeq, ra: ra, rb: rb})
}

// Fcgt emits "fcgt rt,ra,rb" and returns rt.
func (b *Builder) Fcgt(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Fcgt, ra: ra, rb: rb})
}

// Fcmgt emits "fcmgt rt,ra,rb" and returns rt.
func (b *Builder) Fcmgt(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Fcmgt, ra: ra, rb: rb})
}

// Fscrwr emits "fscrwr ra".
func (b *Builder) Fscrwr(ra Reg) {
	b.emit(inst{op: isa.Fscrwr, ra: ra})
}

// Fscrrd emits "fscrrd rt" and returns rt.
func (b *Builder) Fscrrd() Reg {
	return b.emit(inst{op: isa.Fscrrd})
}

// Dfceq emits "dfceq rt,ra,rb" and returns rt.
func (b *Builder) Dfceq(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Dfceq, ra: ra, rb: rb})
}

// Dfcmeq emits "dfcmeq rt,ra,rb" and returns rt.
func (b *Builder) Dfcmeq(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Dfcmeq, ra: ra, rb: rb})
}

// Dfcgt emits "dfcgt rt,ra,rb" and returns rt.
func (b *Builder) Dfcgt(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Dfcgt, ra: ra, rb: rb})
}

// Dfcmgt emits "dfcmgt rt,ra,rb" and returns rt.
func (b *Builder) Dfcmgt(ra Reg, rb Reg) Reg {
	return b.emit(inst{op: isa.Dfcmgt, ra: ra, rb: rb})
}

// Dftsv emits "dftsv rt,ra,imm" and returns rt.
func (b *Builder) Dftsv(ra Reg, imm int) Reg {
	return b.emit(inst{op: isa.Dftsv, ra: ra, imm: imm})
}

// Stop emits "stop imm".
func (b *Builder) Stop(imm int) {
	b.emit(inst{op: isa.Stop, imm: imm})
}

// Stopd emits "stopd rt,ra,rb".
func (b *Builder) Stopd(rt Reg, ra Reg, rb Reg) {
	b.emit(inst{op: isa.Stopd, rt: rt, ra: ra, rb: rb})
}

// Sync emits "sync".
func (b *Builder) Sync() {
	b.emit(inst{op: isa.Sync})
}

// Dsync emits "dsync".
func (b *Builder) Dsync() {
	b.emit(inst{op: isa.Dsync})
}

// Mfspr emits "mfspr rt,imm" and returns rt.
func (b *Builder) Mfspr(imm int) Reg {
	return b.emit(inst{op: isa.Mfspr, imm: imm})
}

// Mtspr emits "mtspr imm,rt".
func (b *Builder) Mtspr(imm int, rt Reg) {
	b.emit(inst{op: isa.Mtspr, imm: imm, rt: rt})
}

// Rdch emits "rdch rt,imm" and returns rt.
func (b *Builder) Rdch(imm int) Reg {
	return b.emit(inst{op: isa.Rdch, imm: imm})
}

// Rchcnt emits "rchcnt rt,imm" and returns rt.
func (b *Builder) Rchcnt(imm int) Reg {
	return b.emit(inst{op: isa.Rchcnt, imm: imm})
}

// Wrch emits "wrch imm,rt".
func (b *Builder) Wrch(imm int, rt Reg) {
	b.emit(inst{op: isa.Wrch, imm: imm, rt: rt})
}
