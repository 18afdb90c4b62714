//! The tests of the edges that a graph leaves out.

use super::blocks::{Cell, Medium, TableOf, Tone};
use crate::estimate::EdgeTest;

pub(crate) fn write<M: Medium>(tests: &[EdgeTest], out: &mut M) {
    if tests.is_empty() {
        return;
    }
    let rejected = tests.iter().filter(|test| test.rejects()).count();
    let title =
        format!("Absent edges: {} tested, {rejected} contradicted by the data", tests.len());
    let mut sorted = Vec::from_iter(tests);
    sorted.sort_by(|a, b| a.p.total_cmp(&b.p));
    sorted.truncate(M::MOST_LISTED.max(rejected));
    let edge = |EdgeTest { from, to, .. }: &EdgeTest| Cell::Spelt {
        typeset: format!("{from} → {to}"),
        plain: format!("{from} -> {to}"),
    };
    let table = TableOf::new("edge-tests", title, sorted)
        .tones(|it| if it.rejects() { Tone::Bad } else { Tone::Plain })
        .column("Absent edge", edge)
        .column("p", |it| Cell::p(it.p))
        .column("Holm-adjusted p", |it| Cell::p(it.p_adjusted))
        .short("Holm")
        .column("Contradicted", |it| Cell::flag(it.rejects(), "contradicted", "no"));
    out.table(table);
    out.aside("The smallest p is first. Holm's p allows for the number of tests.");
    out.paragraph(EdgeTest::CAUTION);
}
