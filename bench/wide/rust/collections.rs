//! Rust's standard library: B-trees, hash maps, heaps, sorting, formatting and parsing.
use std::collections::{BTreeMap, BinaryHeap, HashMap};
use std::fmt::Write;

fn main() {
    let rounds: u64 = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut state = 1u64;
    for _ in 0..rounds {
        let mut random = || {
            state = state.wrapping_mul(6364136223846793005).wrapping_add(1);
            (state >> 40) as u32
        };
        let mut numbers: Vec<u32> = (0..30_000).map(|_| random()).collect();
        let mut groups: BTreeMap<u32, Vec<u32>> = BTreeMap::new();
        let mut text = String::new();
        for &n in &numbers {
            groups.entry(n % 8191).or_default().push(n);
            write!(text, "{:x} {} ", n % 5000, n as f64 / 64.0).unwrap();
        }
        groups.retain(|_, group| group.len() > 2);
        let mut counts: HashMap<&str, u32> = HashMap::new();
        for word in text.split_whitespace() {
            *counts.entry(word).or_default() += 1;
        }
        let total: f64 = text.split(' ').skip(1).step_by(2).map(|word| word.parse::<f64>().unwrap()).sum();
        let ranking = counts.iter().map(|(word, count)| (count, word)).collect::<BinaryHeap<_>>().into_sorted_vec();
        numbers.sort_by_key(|n| n.reverse_bits());
        println!("{} {:?} {} {}", groups.range(1000..5000).count(), ranking.last(), total, numbers[1234]);
    }
}
