"""Prints the tables that num-bigint's build script would: each radix's greatest power that fits a digit."""
for bits in 16, 32, 64:
    rows = [(0, 0)] * 257
    for radix in range(3, 256):
        if radix & (radix - 1):
            power = max(p for p in range(bits) if radix**p < 2**bits)
            rows[radix] = (radix**power, power)
    print(f"pub(crate) static BASES_{bits}: [(u{bits}, usize); 257] = {rows};")
