//! The tests of absent edges, and what they can and cannot show.

use crate::estimate::EdgeTest;
use crate::report::blocks::Medium;
use crate::report::{edge_tests, likelihood};
use crate::study::Analysis;
use crate::tui::State;
use crate::tui::paint::{Sheet, theme};

pub(crate) fn write(_: &State, analysis: &Analysis, sheet: &mut Sheet) {
    sheet.text("Each edge that you left out is a claim. Do the data contradict it?", theme::STRONG);
    edge_tests::write(&analysis.edge_tests, sheet);
    if analysis.edge_tests.is_empty() {
        sheet.paragraph(match analysis.identification.full_law.verdict.is_identified() {
            true => "This graph leaves out no edge that these data can test.",
            false => "The tests need an identified full law, which this graph lacks.",
        });
        sheet.gap();
        sheet.paragraph(EdgeTest::CAUTION);
    }
    sheet.text("Press S to see how much that could matter.", theme::ACCENT);
    likelihood::little(analysis.likelihood.little.as_ref(), sheet);
}
