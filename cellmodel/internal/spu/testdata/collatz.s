# Counts the Collatz steps of 1 to 2,000, with a branch for each test. Leaves
# the total in $3.
main:	il $3,0
	il $4,2000
outer:	ori $5,$4,0
	br test
step:	andi $2,$5,1
	ai $3,$3,1
	brnz $2,odd
	rotmi $5,$5,-1
	br test
odd:	mpyh $6,$5,$7
	mpyui $8,$5,3
	a $5,$6,$8
	ai $5,$5,1
test:	ceqi $2,$5,1
	il $7,3
	brz $2,step
	ai $4,$4,-1
	brnz $4,outer
	stop 0x2000
