# Each SPE squares its own block of 1,024 words at the address in $4, in place.
	.set	SIZE,4096
	.set	GET,0x40
	.set	PUT,0x20

	.macro	dma command
	wrch	$MFC_LSA,$10
	wrch	$MFC_EAL,$11
	wrch	$MFC_Size,$12
	il	$2,0
	wrch	$MFC_TagID,$2
	il	$2,\command
	wrch	$MFC_Cmd,$2
	il	$2,1
	wrch	$MFC_WrTagMask,$2
	wrch	$MFC_WrTagUpdate,$2
	rdch	$2,$MFC_RdTagStat
	.endm

main:	rotqbyi	$3,$3,4			# the low words of the SPE's number
	rotqbyi	$4,$4,4			# and of the address
	ila	$10,buffer
	il	$12,SIZE
	mpya	$11,$3,$12,$4
	dma	GET
	hbrr	2f,1f
	il	$5,SIZE-16
1:	lqx	$6,$10,$5
	mpy	$6,$6,$6
	stqx	$6,$10,$5
	ceqi	$7,$5,0
	ai	$5,$5,-16
2:	brz	$7,1b
	dma	PUT
	wrch	$SPU_WrOutMbox,$11
	il	$3,0
	bi	$lr

	.comm	buffer,SIZE,128
