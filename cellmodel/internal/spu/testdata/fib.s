# The 24th Fibonacci number by recursion, written as a compiler would. Leaves it in $3.
main:	ila $1,0x3ffd0
	il $3,24
	brsl $0,fib
	stop 0x2000

fib:	cgti $2,$3,1
	biz $2,$0
	stqd $0,16($1)
	stqd $80,-16($1)
	stqd $81,-32($1)
	stqd $1,-64($1)
	ai $1,$1,-64
	ori $80,$3,0
	ai $3,$3,-1
	brsl $0,fib
	ori $81,$3,0
	ai $3,$80,-2
	brsl $0,fib
	a $3,$3,$81
	ai $1,$1,64
	lqd $0,16($1)
	lqd $80,-16($1)
	lqd $81,-32($1)
	bi $0
