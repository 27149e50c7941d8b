//! num-bigint: a factorial in decimal, a modular power and digits of the square root of two.
use num_bigint::BigUint;

fn factorial(from: u32, to: u32) -> BigUint {
    if from == to {
        return from.into();
    }
    let middle = (from + to) / 2;
    factorial(from, middle) * factorial(middle + 1, to)
}

fn main() {
    let rounds: u32 = std::env::args().nth(1).unwrap().parse().unwrap();
    let modulus: BigUint = (BigUint::from(1u32) << 1279) - 1u32;
    for round in 0..rounds {
        let product = factorial(1, 6000 + round);
        let digit_sum: u32 = product.to_string().bytes().map(|digit| (digit - b'0') as u32).sum();
        let root: BigUint = (BigUint::from(100u32).pow(4000 + round) * 2u32).sqrt();
        let power = (product % &modulus).modpow(&(root % &modulus), &modulus);
        println!("{} {}", digit_sum, power % 1_000_000_007u32);
    }
}
