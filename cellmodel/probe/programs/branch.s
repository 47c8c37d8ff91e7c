# A loop of 12 instructions, none of which pair. The macro "first" is a hint or an lnop.
_start:	il $3,TRIPS
	.align 4
loop:	first
	ai $3,$3,-1
	.rept 9
	lnop
	.endr
back:	brnz $3,loop
	stop 0x2000
