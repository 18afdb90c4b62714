//! The glossary follows the screen.

use super::bench::{Bench, FULL};

/// The part of the open glossary that comes before the other terms.
fn leading(bench: &mut Bench) -> String {
    bench.shows("Glossary").press("y").clipboard.split("Other terms").next().unwrap().to_owned()
}

#[track_caller]
fn leads_with(bench: &mut Bench, term: &str, and_not: &str) {
    let text = leading(bench);
    let has = |term: &str| text.lines().any(|line| line.starts_with(&format!(" {term}  ")));
    assert!(has(term) && !has(and_not), "{text}");
    assert!(bench.clipboard.contains(&format!("\n {and_not}  ")));
}

#[test]
fn it_leads_with_the_terms_of_a_pane_view_page_or_menu_and_returns_there() {
    let mut bench = Bench::sample(FULL);
    leads_with(bench.shows("K glossary").press("K"), "doubly robust", "icin");
    leads_with(bench.press("Esc p K"), "icin", "tipping point");
    leads_with(bench.press("Esc").shows("Presets").press("Esc S K"), "delta", "icin");
    leads_with(bench.press("Esc").shows("Sensitivity:").press("Esc f K"), "full law", "delta");
    bench.press("Esc").lacks("Glossary").shows("Esc close");
    leads_with(bench.press("Esc").command("glossary"), "IPW", "BIC");
}

#[test]
fn a_term_can_be_named_by_any_spelling_or_a_part_of_one() {
    let mut bench = Bench::sample(FULL);
    leads_with(bench.command("glossary monotone"), "dropout", "MAR");
    leads_with(bench.press("Esc").command("glossary collud"), "colluding path", "MAR");
    bench.press("Esc").command("glossary coluder").shows("no term coluder").shows("colluder");
}
