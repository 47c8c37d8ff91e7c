package main

var code = [...]byte{0, 0, 0, 200, 5, 3, 4, 2, 0, 7, 1, 4, 0, 1, 6, 5, 7, 4, 4, 8}

func main() {
	var stack [16]int32
	var total int32
	for range 5 {
		pc, top := 0, -1
	run:
		for {
			pc++
			switch code[pc-1] {
			case 0:
				top++
				stack[top] = int32(code[pc])
				pc++
			case 1:
				top--
				stack[top] += stack[top+1]
			case 2:
				stack[top] = stack[top] * 3 & 0xffff
			case 3:
				total += stack[top]
				top--
			case 4:
				stack[top], stack[top-1] = stack[top-1], stack[top]
			case 5:
				stack[top+1] = stack[top]
				top++
			case 6:
				top--
				stack[top] -= stack[top+1]
			case 7:
				if stack[top] != 0 {
					pc = int(code[pc])
				} else {
					pc++
				}
				top--
			default:
				total += stack[top]
				break run
			}
		}
	}
	println(total)
}
