//! Making a numeric column, and the doubts that stop one from being used.

use super::Reading;
use super::missing::{self, Codes, extremes};
use super::survey::{Meaning, Survey, as_strs};
use crate::data::cells::Cell;
use crate::data::column::{Column, Flaw, FlawKind};
use crate::data::options::code_argument;
use crate::data::raw::{RawColumn, excerpt};
use crate::data::{names, number};
use crate::text;

pub fn column(mut raw: RawColumn, survey: Survey, reading: &mut Reading) -> Column {
    let name = reading.name;
    let mut spellings = survey.spellings(&as_strs(&raw.cells.texts));
    let strays = Strays::find(&raw, &survey, reading);
    let flaw = match &strays {
        Some(strays) if reading.options.kind.is_none() => Some(strays.flaw(reading)),
        _ => survey.doubtful_number.as_ref().map(|example| doubtful_mark(example, reading)),
    };
    if let Some(flaw) = flaw {
        survey.blank_missing(&mut raw);
        return Column::unread(name, raw.cells, flaw).with_spellings(spellings);
    }
    if let Some(Strays { cells, texts, place }) = strays {
        spellings.push(("other text".to_owned(), cells));
        let (cells, first) = (text::counted(cells as f64, "cell"), excerpt(&texts[0]));
        reading.source.warn(format!(
            "{name} is read as numeric, which makes missing its {cells} of text, such as {first} on {place}."
        ));
    }
    if let Some(unit) = survey.unit {
        reading
            .source
            .notes
            .push(format!("The numbers in {name} are read without their {unit} sign."));
    }

    let value =
        |meaning: &Meaning| if let Meaning::Number(number) = *meaning { number } else { f64::NAN };
    let values = raw.cells.into_numbers(&survey.meanings.iter().map(value).collect::<Vec<_>>());
    let flaw = if reading.options.kind.is_none() && is_identifier(name, &values) {
        Some(reading.identifier("--numeric"))
    } else {
        doubtful_codes(&values, &raw.labels, reading)
    };
    Column::numeric(name, values).with_flaw(flaw).with_spellings(spellings)
}

/// The words among a column's numbers.
struct Strays {
    cells: usize,
    /// The first few different ones, in the order of the file.
    texts: Vec<String>,
    /// Of the first.
    place: String,
}

impl Strays {
    const SHOWN: usize = 5;

    fn find(raw: &RawColumn, survey: &Survey, reading: &Reading) -> Option<Self> {
        let cells = survey.cells(|meaning| meaning == Meaning::Word);
        if cells == 0 {
            return None;
        }
        let is_word = |cell| matches!(cell, Cell::Text(id) if survey.meanings[id] == Meaning::Word);
        let row = raw.cells.iter().position(is_word)?;
        let texts = as_strs(&raw.cells.texts).into_iter().zip(&survey.meanings);
        let texts = texts.filter(|(_, meaning)| **meaning == Meaning::Word).take(Self::SHOWN + 1);
        let texts = texts.map(|(text, _)| text.to_owned()).collect();
        Some(Self { cells, texts, place: reading.lines.place(row) })
    }

    fn flaw(&self, reading: &Reading) -> Flaw {
        let (name, argument) = (reading.name, reading.argument());
        let more = match self.cells - 1 {
            0 => String::new(),
            more => format!(", and text in {}", text::counted(more as f64, "more cell")),
        };
        let listable = self.texts.len() <= Self::SHOWN && self.texts.iter().all(|t| t.len() <= 40);
        let as_missing = match listable {
            true => format!("--missing {}", code_argument(name, &self.texts)),
            false => format!("--numeric {argument}"),
        };
        let reason = format!(
            "{name} holds numbers, but also the text {} on {}{more}; correct the file, or add \
             {as_missing} to make the text missing or --categorical {argument} to make each value a level",
            excerpt(&self.texts[0]),
            self.place
        );
        Flaw { kind: FlawKind::StrayText(self.texts.clone()), reason }
    }
}

fn doubtful_mark(example: &str, reading: &Reading) -> Flaw {
    let (name, argument) = (reading.name, reading.argument());
    let reason = if number::written(example, number::Mark::Point).is_none() {
        format!(
            "{name} has values such as {example}, though other columns have decimal points; add \
             --numeric {argument} if that is a decimal comma, or --categorical {argument} if not"
        )
    } else {
        format!(
            "{name} has values such as {example}, where the mark may stand for decimals or for \
             thousands; name the decimal mark with --decimal . or --decimal ,"
        )
    };
    Flaw { kind: FlawKind::DoubtfulDecimalMark, reason }
}

fn is_identifier(name: &str, values: &[f64]) -> bool {
    if !(names::suggests_identifier(name) || names::names_the_row(name)) {
        return false;
    }
    let mut seen: Vec<f64> = values.iter().copied().filter(|value| !value.is_nan()).collect();
    seen.sort_unstable_by(f64::total_cmp);
    seen.len() > 1
        && seen.iter().all(|id| id.fract() == 0.0)
        && seen.windows(2).all(|w| w[0] != w[1])
}

fn doubtful_codes(values: &[f64], labels: &[(f64, String)], reading: &Reading) -> Option<Flaw> {
    let kept = Codes::new(&reading.options.keep).numbers;
    let mut codes = missing::sentinels(values);
    for code in labelled_outliers(values, labels) {
        let count = values.iter().filter(|&&value| value == code).count();
        if count > 0 && !codes.contains(&(code, count)) {
            codes.push((code, count));
        }
    }
    codes.retain(|(code, _)| !kept.contains(code));
    let is_code = |value: &f64| codes.iter().any(|(code, _)| code == value);
    let &(first, _) = codes.first()?;
    let place = reading.lines.place(values.iter().position(is_code)?);
    let (low, high) = extremes(values.iter().copied().filter(|value| !is_code(value)));
    let label = labels.iter().find(|(code, _)| *code == first && codes.len() == 1);
    let label = label.map_or_else(String::new, |(_, label)| format!(" (\"{label}\")"));
    let rows = text::counted(codes.iter().map(|&(_, count)| count as f64).sum(), "row");
    let codes: Vec<String> = codes.iter().map(|&(code, _)| number::shortest(code)).collect();
    let argument = code_argument(reading.name, &codes);
    let reason = format!(
        "{} is {}{label} in {rows}, first on {place}, while its other values run from {} to {}; add \
         --missing {argument} if that means missing, or --keep {argument} if it is real",
        reading.name,
        codes.join(" or "),
        number::shortest(low),
        number::shortest(high),
    );
    Some(Flaw { kind: FlawKind::DoubtfulCodes(codes), reason })
}

/// Labelled values that lie apart from the unlabelled ones, such as 98 "Refused" among ages.
/// The labelled ends of a rating scale do not.
fn labelled_outliers(values: &[f64], labels: &[(f64, String)]) -> Vec<f64> {
    if labels.is_empty() {
        return Vec::new();
    }
    let mut codes: Vec<f64> = labels.iter().map(|&(code, _)| code).collect();
    codes.sort_unstable_by(f64::total_cmp);
    let is_unlabelled = |value: &f64| codes.binary_search_by(|code| code.total_cmp(value)).is_err();
    let (low, high) = extremes(values.iter().copied().filter(is_unlabelled));
    let is_apart = |code: f64| code < low - 1.0 || code > high + 1.0 || (code < 0.0 && low >= 0.0);
    codes.retain(|&code| low <= high && is_apart(code));
    codes
}
