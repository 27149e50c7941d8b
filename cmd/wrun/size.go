package main

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"
)

const sizePrefixes = "KMGT"

// parseSize reads bytes, or a number with K, M, G or T and then nothing, B or iB. All are powers of 1024.
func parseSize(text string) (uint64, error) {
	upper := strings.ToUpper(text)
	digits := strings.TrimRight(upper, sizePrefixes+"IB")
	unit, shift := upper[len(digits):], 0
	if unit != "" && unit != "B" {
		shift = 10 * (1 + strings.IndexByte(sizePrefixes, unit[0]))
		if shift == 0 || !slices.Contains([]string{"", "B", "IB"}, unit[1:]) {
			digits = ""
		}
	}
	n, err := strconv.ParseUint(digits, 10, 64)
	if err != nil || n == 0 || bits.LeadingZeros64(n) < shift {
		return 0, errors.New("want a positive whole size, such as 65536, 512KiB, 64MiB or 2GiB")
	}
	return n << shift, nil
}

func formatSize(bytes uint64) string {
	if bytes < 1024 {
		return fmt.Sprintf("%d bytes", bytes)
	}
	power := min((bits.Len64(bytes)-1)/10, len(sizePrefixes))
	return fmt.Sprintf("%.4g %ciB", float64(bytes)/float64(uint64(1)<<(10*power)), sizePrefixes[power-1])
}
