# Like sum.s, for a multiple of 6 quadwords: six sums hide the add's latency.
	.global sum
sum:	hbrr	next,loop
	.irp	r,10,11,12,13,14,15,20,21,22,23,24,25
	il	$\r,0
	.endr
	.align	3
loop:	fa	$10,$10,$20	# each add takes what the last trip loaded
	lqd	$20,0($3)
	fa	$11,$11,$21
	lqd	$21,16($3)
	fa	$12,$12,$22
	lqd	$22,32($3)
	ai	$4,$4,-6
	lnop
	fa	$13,$13,$23
	lqd	$23,48($3)
	fa	$14,$14,$24
	lqd	$24,64($3)
	fa	$15,$15,$25
	lqd	$25,80($3)
	ai	$3,$3,96
next:	brnz	$4,loop
	.irp	r,11,12,13,14,15,20,21,22,23,24,25
	fa	$10,$10,$\r
	.endr
	lr	$3,$10
	bi	$lr
