//! Every command and kind of question, timed on four kinds of file at two sizes, and against the fastest peers.
//!
//!     cargo bench --bench grid -- [WORD...]
//!
//! With no word it runs everything. `grid`, `peers`, `stops` and `verdicts` each run one part, and any other
//! word keeps the grid to the rows or the files whose names have it. `--small` leaves out the larger size.
//! It needs Linux and GNU time, and for `peers` what `peers.rs` lists.

mod cells;
mod files;
mod peers;
mod process;
mod screen;
mod stops;
mod verdicts;

use std::path::Path;

use anyhow::Result;

const LACUNA: &str = env!("CARGO_BIN_EXE_lacuna");
const PARTS: [&str; 4] = ["grid", "peers", "stops", "verdicts"];

fn main() -> Result<()> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let words = arguments.iter().map(String::as_str).filter(|word| !word.starts_with('-'));
    let (parts, filters): (Vec<&str>, Vec<&str>) = words.partition(|word| PARTS.contains(word));
    let is_wanted =
        |part| parts.contains(&part) || parts.is_empty() && (filters.is_empty() || part == "grid");
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("grid");
    std::fs::create_dir_all(&folder)?;
    std::env::set_current_dir(folder)?;
    if is_wanted("grid") {
        cells::print(&filters, !arguments.iter().any(|it| it == "--small"))?;
    }
    let others: [fn() -> Result<()>; 3] = [peers::print, stops::print, verdicts::print];
    for (_, print) in PARTS[1..].iter().zip(others).filter(|(part, _)| is_wanted(part)) {
        println!("\n| measure | lacuna | against | ratio |\n|---|---|---|---|");
        print()?;
    }
    Ok(())
}

/// To two significant digits, or as a whole number.
fn rounded(value: f64) -> String {
    format!("{value:.*}", (1.0 - value.log10().floor()).clamp(0.0, 3.0) as usize)
}

fn row(measure: &str, unit: &str, own: f64, other: f64) {
    let ratio =
        if own < other { format!("1/{}", rounded(other / own)) } else { rounded(own / other) };
    println!("| {measure} | {} {unit} | {} {unit} | {ratio} |", rounded(own), rounded(other));
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
