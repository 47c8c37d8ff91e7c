# Adds up $4 quadwords of floats at $3.
	.global sum
sum:	il	$5,0
loop:	lqd	$6,0($3)
	ai	$3,$3,16
	ai	$4,$4,-1
	fa	$5,$5,$6
	brnz	$4,loop
	lr	$3,$5
	bi	$lr
