package text

import "testing"

func TestNumbers(t *testing.T) {
	for _, c := range []struct {
		parse   func([]byte, int) (uint64, error)
		literal string
		width   int
		want    uint64
		err     error
	}{
		{parseInteger, "-0x8000_0000", 32, 1 << 31, nil},
		{parseInteger, "-2147483649", 32, 0, errRange},
		{parseInteger, "4294967295", 32, 1<<32 - 1, nil},
		{parseInteger, "+2147483648", 32, 0, errRange},
		{parseInteger, "18446744073709551616", 64, 0, errRange},
		{parseInteger, "1__0", 32, 0, errSyntax},
		{parseInteger, "0x_1", 32, 0, errSyntax},
		{parseUnsigned, "+1", 32, 0, errSyntax},

		// A tie goes to the even neighbor. Rounding through 64 bits would make ties of the next two.
		{parseFloat, "0x1.000001p0", 32, 0x3f800000, nil},
		{parseFloat, "0x1.00000100000000000001", 32, 0x3f800001, nil},
		{parseFloat, "1.00000005960464477539062500001", 32, 0x3f800001, nil},
		{parseFloat, "0x1p-150", 32, 0, nil},
		{parseFloat, "0x1.1p-150", 32, 1, nil},
		{parseFloat, "0x1.fffffefffp127", 32, 0x7f7fffff, nil},
		{parseFloat, "0x1.ffffffp127", 32, 0, errRange},
		{parseFloat, "-0", 64, 1 << 63, nil},
		{parseFloat, "1_0.E-0_1", 64, 0x3ff << 52, nil},
		{parseFloat, "-nan", 32, 0xffc00000, nil},
		{parseFloat, "nan:0x1", 64, 0x7ff<<52 | 1, nil},
		{parseFloat, "nan:0x0", 32, 0, errRange},
		{parseFloat, "nan:0x800000", 32, 0, errRange},
		{parseFloat, ".5", 32, 0, errSyntax},
		{parseFloat, "1p1", 32, 0, errSyntax},
		{parseFloat, "infinity", 32, 0, errSyntax},
	} {
		if got, err := c.parse([]byte(c.literal), c.width); err != c.err || err == nil && got != c.want {
			t.Errorf("%s in %d bits: got %#x, %v; want %#x, %v", c.literal, c.width, got, err, c.want, c.err)
		}
	}
}
