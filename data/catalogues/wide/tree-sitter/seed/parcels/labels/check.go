package labels

import "strings"

// CheckDigit gives the last digit of a tracking number.
func CheckDigit(number string) int {
	sum := 0
	for i, digit := range strings.TrimSpace(number) {
		sum += int(digit-'0') * (1 + 2*(i%2))
	}
	return (10 - sum%10) % 10
}
