//! The odds ratios of being missing.

use super::blocks::{Cell, INTERVAL, Medium, Priority, Purpose, TableOf, Tone};
use super::wording::Worded;
use crate::estimate::OddsRatio;

/// The screen shows the ratios of one set of indicators at a time, and names those itself.
pub(crate) fn table<'a, M: Medium>(
    ratios: impl IntoIterator<Item = &'a OddsRatio>,
) -> TableOf<&'a OddsRatio> {
    let is_clear =
        |it: &OddsRatio| it.low.zip(it.high).is_some_and(|(low, high)| low > 1.0 || high < 1.0);
    let indicators = |it: &OddsRatio| Cell::Spelt {
        typeset: it.indicators.join(" × "),
        plain: it.indicators.join(" x "),
    };
    TableOf::new("odds-ratios", "Odds ratios of being missing", ratios)
        .legend(
            "Each is for one unit of a number or against the reference level, unless noted. \
             The estimates rest on the terms marked as used.",
        )
        .tones(|it| if is_clear(it) { Tone::Strong } else { Tone::Plain })
        .groups("Indicators", indicators)
        .priority(Priority::Text)
        .column("Term", |it| it.term.as_str())
        .column("Odds ratio", |it| it.odds_ratio.map(Cell::ratio))
        .short("OR")
        .interval(INTERVAL, |it| [it.low, it.high].map(|end| end.map(Cell::ratio)))
        .column("Used", |it| if it.in_estimate { "yes" } else { "no" })
        .priority(Priority::Documents)
        .column("Note", |it| it.note.as_ref().map(|note| note.words(M::VOICE)))
        .purpose(Purpose::Remarks)
}

/// The terms behind the estimates apart from the rest.
pub(super) fn write<M: Medium>(ratios: &[OddsRatio], out: &mut M) {
    let has_both = ratios.iter().any(|ratio| ratio.in_estimate);
    for part in ratios.chunk_by(|a, b| a.in_estimate == b.in_estimate) {
        out.heading(match (part[0].in_estimate, has_both) {
            (true, _) => "Odds of being missing: the terms behind the estimates",
            (false, true) => "Odds of being missing: the rest of the mechanism",
            (false, false) => "Odds of being missing",
        });
        out.table(table::<M>(part).headed(None));
    }
}
