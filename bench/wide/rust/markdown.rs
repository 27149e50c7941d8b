//! pulldown-cmark: renders Markdown as HTML.
use pulldown_cmark::{html, Options, Parser};
use std::io::Read;

fn main() {
    let rounds: u32 = std::env::args().nth(1).unwrap().parse().unwrap();
    let (mut text, mut page) = (String::new(), String::new());
    std::io::stdin().read_to_string(&mut text).unwrap();
    for _ in 0..rounds {
        page.clear();
        html::push_html(&mut page, Parser::new_ext(&text, Options::all()));
    }
    println!("{} {:08x}", page.len(), page.bytes().fold(0u32, |hash, b| hash.wrapping_mul(31).wrapping_add(b as u32)));
}
