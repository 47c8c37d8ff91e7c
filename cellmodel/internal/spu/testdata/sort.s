# Sorts 8,192 random words by quicksort with a comparison function, written as
# a compiler would. Leaves the median in $3.
main:	ila $1,0x3ffd0
	ila $80,0x10000
	ila $81,0x18000
	ori $4,$80,0
	il $5,1
fill:	shli $6,$5,13		# xorshift
	xor $5,$5,$6
	rotmi $6,$5,-17
	xor $5,$5,$6
	shli $6,$5,5
	xor $5,$5,$6
	lqd $7,0($4)
	cwd $8,0($4)
	shufb $7,$5,$7,$8
	stqd $7,0($4)
	ai $4,$4,4
	ceq $6,$4,$81
	brz $6,fill
	ori $3,$80,0
	ai $4,$81,-4
	ila $5,less
	brsl $0,sort
	lqa $3,0x14000
	stop 0x2000

less:	clgt $2,$4,$3
	sfi $3,$2,0
	bi $0

# sort(first, last, less)
sort:	clgt $2,$4,$3
	biz $2,$0
	stqd $0,16($1)
	stqd $80,-16($1)
	stqd $81,-32($1)
	stqd $82,-48($1)
	stqd $83,-64($1)
	stqd $84,-80($1)
	stqd $85,-96($1)
	stqd $1,-128($1)
	ai $1,$1,-128
	ori $80,$3,0
	ori $81,$4,0
	ori $82,$5,0
	ori $83,$3,0
	ori $84,$3,0
scan:	lqd $6,0($84)
	lqd $7,0($81)
	rotqby $85,$6,$84
	rotqby $4,$7,$81
	ori $3,$85,0
	bisl $0,$82
	brz $3,next
	lqd $6,0($83)
	cwd $7,0($83)
	rotqby $8,$6,$83
	shufb $6,$85,$6,$7
	stqd $6,0($83)
	lqd $9,0($84)
	cwd $10,0($84)
	shufb $9,$8,$9,$10
	stqd $9,0($84)
	ai $83,$83,4
next:	ai $84,$84,4
	clgt $2,$81,$84
	brnz $2,scan
	lqd $6,0($83)
	lqd $11,0($81)
	hbrr call,sort
	cwd $7,0($83)
	rotqby $8,$6,$83
	rotqby $11,$11,$81
	shufb $6,$11,$6,$7
	stqd $6,0($83)
	lqd $9,0($81)
	cwd $10,0($81)
	shufb $9,$8,$9,$10
	stqd $9,0($81)
	ori $3,$80,0
	ai $4,$83,-4
	ori $5,$82,0
call:	brsl $0,sort
	ai $3,$83,4
	ori $4,$81,0
	ori $5,$82,0
	brsl $0,sort
	ai $1,$1,128
	lqd $0,16($1)
	hbr return,$0
	lqd $80,-16($1)
	lqd $81,-32($1)
	lqd $82,-48($1)
	lqd $83,-64($1)
	lqd $84,-80($1)
	lqd $85,-96($1)
	nop
	lnop
return:	bi $0
