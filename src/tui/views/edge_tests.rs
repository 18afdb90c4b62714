//! The tests of absent edges, what they can and cannot show, and the odds ratios of the edges drawn.

use super::columns::Columns;
use crate::estimate::EdgeTest;
use crate::report::blocks::Medium;
use crate::report::odds_ratios::OddsTable;
use crate::report::{edge_tests, likelihood};
use crate::study::Analysis;
use crate::tui::State;
use crate::tui::paint::{Sheet, theme};
use crate::tui::panes::results;

const NARROWEST_TABLE: usize = 52;

pub(crate) fn write(state: &State, analysis: &Analysis, sheet: &mut Sheet) {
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
    let tables = OddsTable::distinct(&analysis.odds_ratios);
    if !tables.is_empty() {
        sheet.gap();
        sheet.text("How strong are the edges that you drew?", theme::STRONG);
        let mut columns = Columns::across(sheet, NARROWEST_TABLE, tables.len());
        tables
            .iter()
            .for_each(|table| results::odds_table(state, analysis, table, columns.panel()));
        columns.write(sheet);
    }
}
