//! The odds ratios of being missing.

use serde_json::{Value, json};

use super::blocks::{Cell, INTERVAL, Medium, Priority, Purpose, TableOf, Tone};
use super::ratio::Ratio;
use super::wording::Worded;
use crate::estimate::OddsRatio;

/// Its label with its step, its ratio and its interval: "time per 1,000", "0.549" and "0.405–0.745".
pub(crate) fn written<M: Medium>(found: &OddsRatio) -> [String; 3] {
    let ratio = Ratio::of_being_missing(found);
    let (value, interval) = ratio.written::<M>();
    [ratio.label(&found.term), value, interval]
}

pub(super) fn json(ratios: &[OddsRatio]) -> Value {
    ratios.iter().map(|it| super::merged([json!(it), Ratio::of_being_missing(it).json()])).collect()
}

/// The screen shows the ratios of one set of indicators at a time, and names those itself.
pub(crate) fn table<'a, M: Medium>(
    ratios: impl IntoIterator<Item = &'a OddsRatio>,
) -> TableOf<&'a OddsRatio> {
    let indicators = |it: &OddsRatio| Cell::Spelt {
        typeset: it.indicators.join(" × "),
        plain: it.indicators.join(" x "),
    };
    TableOf::new("odds-ratios", "Odds ratios of being missing", ratios)
        .legend(
            "Each is for the stated amount of a number, or else for one unit or against the reference level, unless noted. \
             The estimates rest on the terms marked as used.",
        )
        .tones(|it| if it.clarity() > 1.0 { Tone::Strong } else { Tone::Plain })
        .groups("Indicators", indicators)
        .priority(Priority::Text)
        .column("Term", |it| Ratio::of_being_missing(it).label(&it.term))
        .exported(|it| [it.term.as_str()])
        .column("Odds ratio", |it| Ratio::of_being_missing(it).value())
        .short("OR")
        .interval(INTERVAL, |it| Ratio::of_being_missing(it).ends())
        .exported(|it| [it.odds_ratio, it.low, it.high])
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
