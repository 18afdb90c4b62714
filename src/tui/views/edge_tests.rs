//! The tests of absent edges, and what they can and cannot show.

use super::point;
use crate::estimate::EdgeTest;
use crate::study::Analysis;
use crate::text;
use crate::tui::State;
use crate::tui::paint::{Sheet, theme};

const READING: [&str; 3] = [
    "A contradiction shows that some path into the indicator is missing from the graph, or that \
     its model has the wrong shape. The missing path need not be this edge.",
    "No contradiction is no proof: a small study can miss a real edge.",
    "No test can show whether a value goes missing because of what it is. Press S to see how \
     much that could matter.",
];

pub fn write(_: &State, analysis: &Analysis, sheet: &mut Sheet) {
    sheet.heading("Each edge that you left out is a claim. Do the data contradict it?");
    let mut tests: Vec<&EdgeTest> = analysis.edge_tests.iter().collect();
    tests.sort_by(|a, b| a.p.total_cmp(&b.p));
    let row = |test: &&EdgeTest| {
        let (verdict, style) =
            if test.rejects() { ("contradicted", theme::BAD) } else { ("", theme::PLAIN) };
        let edge = format!("{} -> {}", test.from, test.to);
        (
            vec![edge, text::p_value(test.p), text::p_value(test.p_adjusted), verdict.to_owned()],
            style,
        )
    };
    if !tests.is_empty() {
        let rows: Vec<_> = tests.iter().map(row).collect();
        sheet.table(&["Absent edge", "p", "Holm's p", ""], &rows);
        sheet.text("Holm's p allows for the number of tests.", theme::FAINT);
    } else if analysis.identification.full_law.verdict.is_identified() {
        sheet.text("This graph leaves out no edge that these data can test.", theme::PLAIN);
    } else {
        sheet.text("The tests need an identified full law, which this graph lacks.", theme::PLAIN);
    }
    sheet.heading("What the tests can and cannot show");
    READING.iter().for_each(|sentence| point(sheet, sentence));
    little(analysis, sheet);
}

pub fn little(analysis: &Analysis, sheet: &mut Sheet) {
    let Some(test) = &analysis.likelihood.little else { return };
    let (statistic, p) = (text::number(test.statistic), text::p_value(test.p));
    sheet.heading(&format!(
        "Little's test of MCAR: chi-squared {statistic} on {} df, p {p}",
        test.df
    ));
    sheet.text(test.reading(), theme::PLAIN);
}
