# Gets, changes and puts 524,288 lines of 128 bytes, and waits for each command: the slowest way to use DMA.
	.global	_start
_start:	ila	$10,0x10000	# the buffer
	il	$11,128
	il	$12,0		# the tag, and the address's high word
	ilhu	$13,0x10	# the first line's address
	ilhu	$14,8		# lines to go
	il	$15,0x40	# get
	il	$16,0x20	# put
	il	$17,1		# the tag's mask
	il	$18,2		# wait for all
	ila	$30,0x3ff80	# the lines wrap at 256 KiB
	il	$31,0
loop:	and	$32,$31,$30
	a	$33,$13,$32
	.irp	command,15,16
	wrch	$ch16,$10
	wrch	$ch17,$12
	wrch	$ch18,$33
	wrch	$ch19,$11
	wrch	$ch20,$12
	wrch	$ch21,$\command
	wrch	$ch22,$17
	wrch	$ch23,$18
	rdch	$2,$ch24
	.irp	offset,0,16,32,48,64,80,96,112
	lqd	$40,\offset($10)
	ai	$40,$40,1
	stqd	$40,\offset($10)
	.endr
	.endr
	ai	$31,$31,128
	ai	$14,$14,-1
	brnz	$14,loop
	stop	0x2000
