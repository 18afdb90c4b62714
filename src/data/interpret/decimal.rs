//! Choosing a column's decimal mark, where `1,234` may be a thousand times `1.234`.

use super::ColumnReading;
use crate::data::cells::{Cell, Cells};
use crate::data::number::{self, Evidence, Mark};
use crate::data::options::Kind;

pub(super) struct Choice {
    pub mark: Mark,
    /// A cell that the other mark would read differently, when nothing settles which is meant.
    pub doubtful: Option<String>,
}

pub(crate) fn choose(cells: &Cells, texts: &[&str], reading: &ColumnReading) -> Choice {
    let sure = |mark| Choice { mark, doubtful: None };
    let notation = reading.notation;
    let is_marked = |text: &&str| text.contains(['.', ',']) && number::is_number(text);
    if let Some(mark) = reading.all_options.decimal {
        return sure(Mark::from_char(mark));
    }
    let Some(example) = texts.iter().copied().find(is_marked) else { return sure(Mark::Point) };
    let unsure = |mark| Choice { mark, doubtful: Some(example.to_owned()) };
    let has_number =
        |test: fn(f64) -> bool| cells.iter().any(|c| matches!(c, Cell::Number(n) if test(n)));
    if let Some(mark) = notation.plain.filter(|_| has_number(|number| number.fract() != 0.0)) {
        return sure(mark);
    }

    let mut own = Evidence::default();
    texts.iter().for_each(|text| own.see(text));
    let has_commas_between = notation.delimiter == Some(b',');
    match own.mark() {
        // Beside decimal points, "1,2" is more likely two answers than a number.
        Some(Mark::Comma)
            if has_commas_between
                && notation.evidence.shows(Mark::Point)
                && reading.options.kind != Some(Kind::Numeric) =>
        {
            unsure(Mark::Comma)
        }
        Some(mark) => sure(mark),
        None if own.shows(Mark::Point) => sure(Mark::Point),
        None => match notation.evidence.mark() {
            Some(mark) => sure(mark),
            None if has_commas_between => sure(Mark::Point),
            None if notation.delimiter == Some(b';') || example.contains(',') => {
                unsure(Mark::Point)
            }
            // 987 beside 1.234 suggests thousands.
            None if has_number(|_| true) => unsure(Mark::Point),
            None => sure(Mark::Point),
        },
    }
}
