//! The odds ratios of being missing.

use serde_json::{Value, json};

use super::blocks::{Cell, INTERVAL, Medium, Priority, Purpose, TableOf, Tone};
use super::ratio::Ratio;
use super::wording::Worded;
use crate::estimate::OddsRatio;
use crate::notice::Remark;
use crate::text;

/// Its label with its step, its ratio and its interval: "time per 1,000", "0.549" and "0.405–0.745".
pub(crate) fn written<M: Medium>(found: &OddsRatio) -> [String; 3] {
    let ratio = Ratio::of_being_missing(found);
    let (value, interval) = ratio.written::<M>();
    [ratio.label(&found.term), value, interval]
}

pub(super) fn json(ratios: &[OddsRatio]) -> Value {
    ratios
        .iter()
        .map(|it| super::merged([json!(it), Ratio::of_being_missing(it).json("odds_ratio")]))
        .collect()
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

/// The ratios of one set of indicators.
pub(crate) struct OddsTable<'a> {
    /// Any of them, which says whose they are.
    pub first: &'a OddsRatio,
    pub rows: Vec<&'a OddsRatio>,
    /// Causes that have no ratio, since they are missing whenever this variable is.
    pub unrecorded: Vec<&'a OddsRatio>,
    /// A ratio of each other set that this stands for.
    pub twins: Vec<&'a OddsRatio>,
}

impl<'a> OddsTable<'a> {
    pub(crate) fn each(ratios: &'a [OddsRatio]) -> impl Iterator<Item = Self> {
        ratios.chunk_by(|a, b| a.indicators == b.indicators).map(|own| {
            let (unrecorded, rows) = own.iter().partition(|ratio| {
                let mut remarks = ratio.note.iter().flat_map(|note| &note.remarks);
                remarks.any(|remark| matches!(remark, Remark::NotRecorded(_)))
            });
            Self { first: &own[0], rows, unrecorded, twins: Vec::new() }
        })
    }

    /// Sets with the very same ratios, as when their variables go missing together, share a table.
    pub(crate) fn distinct(ratios: &'a [OddsRatio]) -> Vec<Self> {
        let mut tables: Vec<Self> = Vec::new();
        for table in Self::each(ratios) {
            match tables.iter_mut().find(|known| known.is_twin_of(&table)) {
                Some(known) => known.twins.push(table.first),
                None => tables.push(table),
            }
        }
        tables
    }

    fn is_twin_of(&self, other: &Self) -> bool {
        let shown = |it: &&'a OddsRatio| {
            (&it.term, it.odds_ratio, it.logarithms, &it.increment, &it.note, it.in_estimate)
        };
        self.rows.iter().any(|it| it.logarithms.is_some())
            && self.rows.iter().map(shown).eq(other.rows.iter().map(shown))
    }

    /// What its rows leave out. `name` says whose a ratio is.
    pub(crate) fn notes(&self, name: impl Fn(&OddsRatio) -> String) -> Vec<String> {
        let own = name(self.first);
        let causes = text::list(self.unrecorded.iter().map(|it| &it.term));
        let why = self.unrecorded.first().and_then(|it| it.note.as_ref());
        let unrecorded = why.map(|why| format!("No ratio for {causes}: {why}."));
        let twins = text::list(self.twins.iter().map(|it| name(it)));
        let twins = (!twins.is_empty())
            .then(|| format!("The ratios for {own} are also those for {twins}."));
        unrecorded.into_iter().chain(twins).collect()
    }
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
        let tables = OddsTable::distinct(part);
        out.table(table::<M>(tables.iter().flat_map(|it| it.rows.iter().copied())).headed(None));
        let notes = tables.iter().flat_map(|it| it.notes(|ratio| ratio.indicators.join(" x ")));
        out.list("", Tone::Plain, notes);
    }
}
