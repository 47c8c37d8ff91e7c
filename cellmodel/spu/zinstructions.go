// Code generated from the instruction table. DO NOT EDIT.

package spu

// SiCbd is the instruction cbd. The immediate must be a constant.
func SiCbd(imm int, ra Qword) Qword { return execute(0x1f4, imm, ra, Qword{}, Qword{}) }

// SiCbx is the instruction cbx.
func SiCbx(ra Qword, rb Qword) Qword { return execute(0x1d4, 0, ra, rb, Qword{}) }

// SiChd is the instruction chd. The immediate must be a constant.
func SiChd(imm int, ra Qword) Qword { return execute(0x1f5, imm, ra, Qword{}, Qword{}) }

// SiChx is the instruction chx.
func SiChx(ra Qword, rb Qword) Qword { return execute(0x1d5, 0, ra, rb, Qword{}) }

// SiCwd is the instruction cwd. The immediate must be a constant.
func SiCwd(imm int, ra Qword) Qword { return execute(0x1f6, imm, ra, Qword{}, Qword{}) }

// SiCwx is the instruction cwx.
func SiCwx(ra Qword, rb Qword) Qword { return execute(0x1d6, 0, ra, rb, Qword{}) }

// SiCdd is the instruction cdd. The immediate must be a constant.
func SiCdd(imm int, ra Qword) Qword { return execute(0x1f7, imm, ra, Qword{}, Qword{}) }

// SiCdx is the instruction cdx.
func SiCdx(ra Qword, rb Qword) Qword { return execute(0x1d7, 0, ra, rb, Qword{}) }

// SiIlh is the instruction ilh. The immediate must be a constant.
func SiIlh(imm int) Qword { return execute(0x20c, imm, Qword{}, Qword{}, Qword{}) }

// SiIlhu is the instruction ilhu. The immediate must be a constant.
func SiIlhu(imm int) Qword { return execute(0x208, imm, Qword{}, Qword{}, Qword{}) }

// SiIl is the instruction il. The immediate must be a constant.
func SiIl(imm int) Qword { return execute(0x204, imm, Qword{}, Qword{}, Qword{}) }

// SiIla is the instruction ila. The immediate must be a constant.
func SiIla(imm int) Qword { return execute(0x210, imm, Qword{}, Qword{}, Qword{}) }

// SiIohl is the instruction iohl. The immediate must be a constant.
func SiIohl(rt Qword, imm int) Qword { return execute(0x304, imm, rt, Qword{}, Qword{}) }

// SiFsmbi is the instruction fsmbi. The immediate must be a constant.
func SiFsmbi(imm int) Qword { return execute(0x194, imm, Qword{}, Qword{}, Qword{}) }

// SiAh is the instruction ah.
func SiAh(ra Qword, rb Qword) Qword { return execute(0x0c8, 0, ra, rb, Qword{}) }

// SiAhi is the instruction ahi. The immediate must be a constant.
func SiAhi(ra Qword, imm int) Qword { return execute(0x0e8, imm, ra, Qword{}, Qword{}) }

// SiA is the instruction a.
func SiA(ra Qword, rb Qword) Qword { return execute(0x0c0, 0, ra, rb, Qword{}) }

// SiAi is the instruction ai. The immediate must be a constant.
func SiAi(ra Qword, imm int) Qword { return execute(0x0e0, imm, ra, Qword{}, Qword{}) }

// SiSfh is the instruction sfh.
func SiSfh(ra Qword, rb Qword) Qword { return execute(0x048, 0, ra, rb, Qword{}) }

// SiSfhi is the instruction sfhi. The immediate must be a constant.
func SiSfhi(ra Qword, imm int) Qword { return execute(0x068, imm, ra, Qword{}, Qword{}) }

// SiSf is the instruction sf.
func SiSf(ra Qword, rb Qword) Qword { return execute(0x040, 0, ra, rb, Qword{}) }

// SiSfi is the instruction sfi. The immediate must be a constant.
func SiSfi(ra Qword, imm int) Qword { return execute(0x060, imm, ra, Qword{}, Qword{}) }

// SiAddx is the instruction addx.
func SiAddx(rt Qword, ra Qword, rb Qword) Qword { return execute(0x340, 0, rt, ra, rb) }

// SiCg is the instruction cg.
func SiCg(ra Qword, rb Qword) Qword { return execute(0x0c2, 0, ra, rb, Qword{}) }

// SiCgx is the instruction cgx.
func SiCgx(rt Qword, ra Qword, rb Qword) Qword { return execute(0x342, 0, rt, ra, rb) }

// SiSfx is the instruction sfx.
func SiSfx(rt Qword, ra Qword, rb Qword) Qword { return execute(0x341, 0, rt, ra, rb) }

// SiBg is the instruction bg.
func SiBg(ra Qword, rb Qword) Qword { return execute(0x042, 0, ra, rb, Qword{}) }

// SiBgx is the instruction bgx.
func SiBgx(rt Qword, ra Qword, rb Qword) Qword { return execute(0x343, 0, rt, ra, rb) }

// SiMpy is the instruction mpy.
func SiMpy(ra Qword, rb Qword) Qword { return execute(0x3c4, 0, ra, rb, Qword{}) }

// SiMpyu is the instruction mpyu.
func SiMpyu(ra Qword, rb Qword) Qword { return execute(0x3cc, 0, ra, rb, Qword{}) }

// SiMpyi is the instruction mpyi. The immediate must be a constant.
func SiMpyi(ra Qword, imm int) Qword { return execute(0x3a0, imm, ra, Qword{}, Qword{}) }

// SiMpyui is the instruction mpyui. The immediate must be a constant.
func SiMpyui(ra Qword, imm int) Qword { return execute(0x3a8, imm, ra, Qword{}, Qword{}) }

// SiMpya is the instruction mpya.
func SiMpya(ra Qword, rb Qword, rc Qword) Qword { return execute(0x600, 0, ra, rb, rc) }

// SiMpyh is the instruction mpyh.
func SiMpyh(ra Qword, rb Qword) Qword { return execute(0x3c5, 0, ra, rb, Qword{}) }

// SiMpys is the instruction mpys.
func SiMpys(ra Qword, rb Qword) Qword { return execute(0x3c7, 0, ra, rb, Qword{}) }

// SiMpyhh is the instruction mpyhh.
func SiMpyhh(ra Qword, rb Qword) Qword { return execute(0x3c6, 0, ra, rb, Qword{}) }

// SiMpyhha is the instruction mpyhha.
func SiMpyhha(rt Qword, ra Qword, rb Qword) Qword { return execute(0x346, 0, rt, ra, rb) }

// SiMpyhhu is the instruction mpyhhu.
func SiMpyhhu(ra Qword, rb Qword) Qword { return execute(0x3ce, 0, ra, rb, Qword{}) }

// SiMpyhhau is the instruction mpyhhau.
func SiMpyhhau(rt Qword, ra Qword, rb Qword) Qword { return execute(0x34e, 0, rt, ra, rb) }

// SiClz is the instruction clz.
func SiClz(ra Qword) Qword { return execute(0x2a5, 0, ra, Qword{}, Qword{}) }

// SiCntb is the instruction cntb.
func SiCntb(ra Qword) Qword { return execute(0x2b4, 0, ra, Qword{}, Qword{}) }

// SiFsmb is the instruction fsmb.
func SiFsmb(ra Qword) Qword { return execute(0x1b6, 0, ra, Qword{}, Qword{}) }

// SiFsmh is the instruction fsmh.
func SiFsmh(ra Qword) Qword { return execute(0x1b5, 0, ra, Qword{}, Qword{}) }

// SiFsm is the instruction fsm.
func SiFsm(ra Qword) Qword { return execute(0x1b4, 0, ra, Qword{}, Qword{}) }

// SiGbb is the instruction gbb.
func SiGbb(ra Qword) Qword { return execute(0x1b2, 0, ra, Qword{}, Qword{}) }

// SiGbh is the instruction gbh.
func SiGbh(ra Qword) Qword { return execute(0x1b1, 0, ra, Qword{}, Qword{}) }

// SiGb is the instruction gb.
func SiGb(ra Qword) Qword { return execute(0x1b0, 0, ra, Qword{}, Qword{}) }

// SiAvgb is the instruction avgb.
func SiAvgb(ra Qword, rb Qword) Qword { return execute(0x0d3, 0, ra, rb, Qword{}) }

// SiAbsdb is the instruction absdb.
func SiAbsdb(ra Qword, rb Qword) Qword { return execute(0x053, 0, ra, rb, Qword{}) }

// SiSumb is the instruction sumb.
func SiSumb(ra Qword, rb Qword) Qword { return execute(0x253, 0, ra, rb, Qword{}) }

// SiXsbh is the instruction xsbh.
func SiXsbh(ra Qword) Qword { return execute(0x2b6, 0, ra, Qword{}, Qword{}) }

// SiXshw is the instruction xshw.
func SiXshw(ra Qword) Qword { return execute(0x2ae, 0, ra, Qword{}, Qword{}) }

// SiXswd is the instruction xswd.
func SiXswd(ra Qword) Qword { return execute(0x2a6, 0, ra, Qword{}, Qword{}) }

// SiAnd is the instruction and.
func SiAnd(ra Qword, rb Qword) Qword { return execute(0x0c1, 0, ra, rb, Qword{}) }

// SiAndc is the instruction andc.
func SiAndc(ra Qword, rb Qword) Qword { return execute(0x2c1, 0, ra, rb, Qword{}) }

// SiAndbi is the instruction andbi. The immediate must be a constant.
func SiAndbi(ra Qword, imm int) Qword { return execute(0x0b0, imm, ra, Qword{}, Qword{}) }

// SiAndhi is the instruction andhi. The immediate must be a constant.
func SiAndhi(ra Qword, imm int) Qword { return execute(0x0a8, imm, ra, Qword{}, Qword{}) }

// SiAndi is the instruction andi. The immediate must be a constant.
func SiAndi(ra Qword, imm int) Qword { return execute(0x0a0, imm, ra, Qword{}, Qword{}) }

// SiOr is the instruction or.
func SiOr(ra Qword, rb Qword) Qword { return execute(0x041, 0, ra, rb, Qword{}) }

// SiOrc is the instruction orc.
func SiOrc(ra Qword, rb Qword) Qword { return execute(0x2c9, 0, ra, rb, Qword{}) }

// SiOrbi is the instruction orbi. The immediate must be a constant.
func SiOrbi(ra Qword, imm int) Qword { return execute(0x030, imm, ra, Qword{}, Qword{}) }

// SiOrhi is the instruction orhi. The immediate must be a constant.
func SiOrhi(ra Qword, imm int) Qword { return execute(0x028, imm, ra, Qword{}, Qword{}) }

// SiOri is the instruction ori. The immediate must be a constant.
func SiOri(ra Qword, imm int) Qword { return execute(0x020, imm, ra, Qword{}, Qword{}) }

// SiOrx is the instruction orx.
func SiOrx(ra Qword) Qword { return execute(0x1f0, 0, ra, Qword{}, Qword{}) }

// SiXor is the instruction xor.
func SiXor(ra Qword, rb Qword) Qword { return execute(0x241, 0, ra, rb, Qword{}) }

// SiXorbi is the instruction xorbi. The immediate must be a constant.
func SiXorbi(ra Qword, imm int) Qword { return execute(0x230, imm, ra, Qword{}, Qword{}) }

// SiXorhi is the instruction xorhi. The immediate must be a constant.
func SiXorhi(ra Qword, imm int) Qword { return execute(0x228, imm, ra, Qword{}, Qword{}) }

// SiXori is the instruction xori. The immediate must be a constant.
func SiXori(ra Qword, imm int) Qword { return execute(0x220, imm, ra, Qword{}, Qword{}) }

// SiNand is the instruction nand.
func SiNand(ra Qword, rb Qword) Qword { return execute(0x0c9, 0, ra, rb, Qword{}) }

// SiNor is the instruction nor.
func SiNor(ra Qword, rb Qword) Qword { return execute(0x049, 0, ra, rb, Qword{}) }

// SiEqv is the instruction eqv.
func SiEqv(ra Qword, rb Qword) Qword { return execute(0x249, 0, ra, rb, Qword{}) }

// SiSelb is the instruction selb.
func SiSelb(ra Qword, rb Qword, rc Qword) Qword { return execute(0x400, 0, ra, rb, rc) }

// SiShufb is the instruction shufb.
func SiShufb(ra Qword, rb Qword, rc Qword) Qword { return execute(0x580, 0, ra, rb, rc) }

// SiShlh is the instruction shlh.
func SiShlh(ra Qword, rb Qword) Qword { return execute(0x05f, 0, ra, rb, Qword{}) }

// SiShlhi is the instruction shlhi. The immediate must be a constant.
func SiShlhi(ra Qword, imm int) Qword { return execute(0x07f, imm, ra, Qword{}, Qword{}) }

// SiShl is the instruction shl.
func SiShl(ra Qword, rb Qword) Qword { return execute(0x05b, 0, ra, rb, Qword{}) }

// SiShli is the instruction shli. The immediate must be a constant.
func SiShli(ra Qword, imm int) Qword { return execute(0x07b, imm, ra, Qword{}, Qword{}) }

// SiShlqbi is the instruction shlqbi.
func SiShlqbi(ra Qword, rb Qword) Qword { return execute(0x1db, 0, ra, rb, Qword{}) }

// SiShlqbii is the instruction shlqbii. The immediate must be a constant.
func SiShlqbii(ra Qword, imm int) Qword { return execute(0x1fb, imm, ra, Qword{}, Qword{}) }

// SiShlqby is the instruction shlqby.
func SiShlqby(ra Qword, rb Qword) Qword { return execute(0x1df, 0, ra, rb, Qword{}) }

// SiShlqbyi is the instruction shlqbyi. The immediate must be a constant.
func SiShlqbyi(ra Qword, imm int) Qword { return execute(0x1ff, imm, ra, Qword{}, Qword{}) }

// SiShlqbybi is the instruction shlqbybi.
func SiShlqbybi(ra Qword, rb Qword) Qword { return execute(0x1cf, 0, ra, rb, Qword{}) }

// SiRoth is the instruction roth.
func SiRoth(ra Qword, rb Qword) Qword { return execute(0x05c, 0, ra, rb, Qword{}) }

// SiRothi is the instruction rothi. The immediate must be a constant.
func SiRothi(ra Qword, imm int) Qword { return execute(0x07c, imm, ra, Qword{}, Qword{}) }

// SiRot is the instruction rot.
func SiRot(ra Qword, rb Qword) Qword { return execute(0x058, 0, ra, rb, Qword{}) }

// SiRoti is the instruction roti. The immediate must be a constant.
func SiRoti(ra Qword, imm int) Qword { return execute(0x078, imm, ra, Qword{}, Qword{}) }

// SiRotqby is the instruction rotqby.
func SiRotqby(ra Qword, rb Qword) Qword { return execute(0x1dc, 0, ra, rb, Qword{}) }

// SiRotqbyi is the instruction rotqbyi. The immediate must be a constant.
func SiRotqbyi(ra Qword, imm int) Qword { return execute(0x1fc, imm, ra, Qword{}, Qword{}) }

// SiRotqbybi is the instruction rotqbybi.
func SiRotqbybi(ra Qword, rb Qword) Qword { return execute(0x1cc, 0, ra, rb, Qword{}) }

// SiRotqbi is the instruction rotqbi.
func SiRotqbi(ra Qword, rb Qword) Qword { return execute(0x1d8, 0, ra, rb, Qword{}) }

// SiRotqbii is the instruction rotqbii. The immediate must be a constant.
func SiRotqbii(ra Qword, imm int) Qword { return execute(0x1f8, imm, ra, Qword{}, Qword{}) }

// SiRothm is the instruction rothm.
func SiRothm(ra Qword, rb Qword) Qword { return execute(0x05d, 0, ra, rb, Qword{}) }

// SiRothmi is the instruction rothmi. The immediate must be a constant.
func SiRothmi(ra Qword, imm int) Qword { return execute(0x07d, imm, ra, Qword{}, Qword{}) }

// SiRotm is the instruction rotm.
func SiRotm(ra Qword, rb Qword) Qword { return execute(0x059, 0, ra, rb, Qword{}) }

// SiRotmi is the instruction rotmi. The immediate must be a constant.
func SiRotmi(ra Qword, imm int) Qword { return execute(0x079, imm, ra, Qword{}, Qword{}) }

// SiRotqmby is the instruction rotqmby.
func SiRotqmby(ra Qword, rb Qword) Qword { return execute(0x1dd, 0, ra, rb, Qword{}) }

// SiRotqmbyi is the instruction rotqmbyi. The immediate must be a constant.
func SiRotqmbyi(ra Qword, imm int) Qword { return execute(0x1fd, imm, ra, Qword{}, Qword{}) }

// SiRotqmbybi is the instruction rotqmbybi.
func SiRotqmbybi(ra Qword, rb Qword) Qword { return execute(0x1cd, 0, ra, rb, Qword{}) }

// SiRotqmbi is the instruction rotqmbi.
func SiRotqmbi(ra Qword, rb Qword) Qword { return execute(0x1d9, 0, ra, rb, Qword{}) }

// SiRotqmbii is the instruction rotqmbii. The immediate must be a constant.
func SiRotqmbii(ra Qword, imm int) Qword { return execute(0x1f9, imm, ra, Qword{}, Qword{}) }

// SiRotmah is the instruction rotmah.
func SiRotmah(ra Qword, rb Qword) Qword { return execute(0x05e, 0, ra, rb, Qword{}) }

// SiRotmahi is the instruction rotmahi. The immediate must be a constant.
func SiRotmahi(ra Qword, imm int) Qword { return execute(0x07e, imm, ra, Qword{}, Qword{}) }

// SiRotma is the instruction rotma.
func SiRotma(ra Qword, rb Qword) Qword { return execute(0x05a, 0, ra, rb, Qword{}) }

// SiRotmai is the instruction rotmai. The immediate must be a constant.
func SiRotmai(ra Qword, imm int) Qword { return execute(0x07a, imm, ra, Qword{}, Qword{}) }

// SiCeqb is the instruction ceqb.
func SiCeqb(ra Qword, rb Qword) Qword { return execute(0x3d0, 0, ra, rb, Qword{}) }

// SiCeqbi is the instruction ceqbi. The immediate must be a constant.
func SiCeqbi(ra Qword, imm int) Qword { return execute(0x3f0, imm, ra, Qword{}, Qword{}) }

// SiCeqh is the instruction ceqh.
func SiCeqh(ra Qword, rb Qword) Qword { return execute(0x3c8, 0, ra, rb, Qword{}) }

// SiCeqhi is the instruction ceqhi. The immediate must be a constant.
func SiCeqhi(ra Qword, imm int) Qword { return execute(0x3e8, imm, ra, Qword{}, Qword{}) }

// SiCeq is the instruction ceq.
func SiCeq(ra Qword, rb Qword) Qword { return execute(0x3c0, 0, ra, rb, Qword{}) }

// SiCeqi is the instruction ceqi. The immediate must be a constant.
func SiCeqi(ra Qword, imm int) Qword { return execute(0x3e0, imm, ra, Qword{}, Qword{}) }

// SiCgtb is the instruction cgtb.
func SiCgtb(ra Qword, rb Qword) Qword { return execute(0x250, 0, ra, rb, Qword{}) }

// SiCgtbi is the instruction cgtbi. The immediate must be a constant.
func SiCgtbi(ra Qword, imm int) Qword { return execute(0x270, imm, ra, Qword{}, Qword{}) }

// SiCgth is the instruction cgth.
func SiCgth(ra Qword, rb Qword) Qword { return execute(0x248, 0, ra, rb, Qword{}) }

// SiCgthi is the instruction cgthi. The immediate must be a constant.
func SiCgthi(ra Qword, imm int) Qword { return execute(0x268, imm, ra, Qword{}, Qword{}) }

// SiCgt is the instruction cgt.
func SiCgt(ra Qword, rb Qword) Qword { return execute(0x240, 0, ra, rb, Qword{}) }

// SiCgti is the instruction cgti. The immediate must be a constant.
func SiCgti(ra Qword, imm int) Qword { return execute(0x260, imm, ra, Qword{}, Qword{}) }

// SiClgtb is the instruction clgtb.
func SiClgtb(ra Qword, rb Qword) Qword { return execute(0x2d0, 0, ra, rb, Qword{}) }

// SiClgtbi is the instruction clgtbi. The immediate must be a constant.
func SiClgtbi(ra Qword, imm int) Qword { return execute(0x2f0, imm, ra, Qword{}, Qword{}) }

// SiClgth is the instruction clgth.
func SiClgth(ra Qword, rb Qword) Qword { return execute(0x2c8, 0, ra, rb, Qword{}) }

// SiClgthi is the instruction clgthi. The immediate must be a constant.
func SiClgthi(ra Qword, imm int) Qword { return execute(0x2e8, imm, ra, Qword{}, Qword{}) }

// SiClgt is the instruction clgt.
func SiClgt(ra Qword, rb Qword) Qword { return execute(0x2c0, 0, ra, rb, Qword{}) }

// SiClgti is the instruction clgti. The immediate must be a constant.
func SiClgti(ra Qword, imm int) Qword { return execute(0x2e0, imm, ra, Qword{}, Qword{}) }

// SiFa is the instruction fa.
func SiFa(ra Qword, rb Qword) Qword { return execute(0x2c4, 0, ra, rb, Qword{}) }

// SiDfa is the instruction dfa.
func SiDfa(ra Qword, rb Qword) Qword { return execute(0x2cc, 0, ra, rb, Qword{}) }

// SiFs is the instruction fs.
func SiFs(ra Qword, rb Qword) Qword { return execute(0x2c5, 0, ra, rb, Qword{}) }

// SiDfs is the instruction dfs.
func SiDfs(ra Qword, rb Qword) Qword { return execute(0x2cd, 0, ra, rb, Qword{}) }

// SiFm is the instruction fm.
func SiFm(ra Qword, rb Qword) Qword { return execute(0x2c6, 0, ra, rb, Qword{}) }

// SiDfm is the instruction dfm.
func SiDfm(ra Qword, rb Qword) Qword { return execute(0x2ce, 0, ra, rb, Qword{}) }

// SiFma is the instruction fma.
func SiFma(ra Qword, rb Qword, rc Qword) Qword { return execute(0x700, 0, ra, rb, rc) }

// SiDfma is the instruction dfma.
func SiDfma(rt Qword, ra Qword, rb Qword) Qword { return execute(0x35c, 0, rt, ra, rb) }

// SiFnms is the instruction fnms.
func SiFnms(ra Qword, rb Qword, rc Qword) Qword { return execute(0x680, 0, ra, rb, rc) }

// SiDfnms is the instruction dfnms.
func SiDfnms(rt Qword, ra Qword, rb Qword) Qword { return execute(0x35e, 0, rt, ra, rb) }

// SiFms is the instruction fms.
func SiFms(ra Qword, rb Qword, rc Qword) Qword { return execute(0x780, 0, ra, rb, rc) }

// SiDfms is the instruction dfms.
func SiDfms(rt Qword, ra Qword, rb Qword) Qword { return execute(0x35d, 0, rt, ra, rb) }

// SiDfnma is the instruction dfnma.
func SiDfnma(rt Qword, ra Qword, rb Qword) Qword { return execute(0x35f, 0, rt, ra, rb) }

// SiFrest is the instruction frest.
func SiFrest(ra Qword) Qword { return execute(0x1b8, 0, ra, Qword{}, Qword{}) }

// SiFrsqest is the instruction frsqest.
func SiFrsqest(ra Qword) Qword { return execute(0x1b9, 0, ra, Qword{}, Qword{}) }

// SiFi is the instruction fi.
func SiFi(ra Qword, rb Qword) Qword { return execute(0x3d4, 0, ra, rb, Qword{}) }

// SiCsflt is the instruction csflt. The immediate must be a constant.
func SiCsflt(ra Qword, imm int) Qword { return execute(0x3b4, imm, ra, Qword{}, Qword{}) }

// SiCflts is the instruction cflts. The immediate must be a constant.
func SiCflts(ra Qword, imm int) Qword { return execute(0x3b0, imm, ra, Qword{}, Qword{}) }

// SiCuflt is the instruction cuflt. The immediate must be a constant.
func SiCuflt(ra Qword, imm int) Qword { return execute(0x3b6, imm, ra, Qword{}, Qword{}) }

// SiCfltu is the instruction cfltu. The immediate must be a constant.
func SiCfltu(ra Qword, imm int) Qword { return execute(0x3b2, imm, ra, Qword{}, Qword{}) }

// SiFrds is the instruction frds.
func SiFrds(ra Qword) Qword { return execute(0x3b9, 0, ra, Qword{}, Qword{}) }

// SiFesd is the instruction fesd.
func SiFesd(ra Qword) Qword { return execute(0x3b8, 0, ra, Qword{}, Qword{}) }

// SiFceq is the instruction fceq.
func SiFceq(ra Qword, rb Qword) Qword { return execute(0x3c2, 0, ra, rb, Qword{}) }

// SiFcmeq is the instruction fcmeq.
func SiFcmeq(ra Qword, rb Qword) Qword { return execute(0x3ca, 0, ra, rb, Qword{}) }

// SiFcgt is the instruction fcgt.
func SiFcgt(ra Qword, rb Qword) Qword { return execute(0x2c2, 0, ra, rb, Qword{}) }

// SiFcmgt is the instruction fcmgt.
func SiFcmgt(ra Qword, rb Qword) Qword { return execute(0x2ca, 0, ra, rb, Qword{}) }
