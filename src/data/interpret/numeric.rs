//! Making a numeric column, and the doubts that stop one from being used.

use super::ColumnReading;
use super::missing::{self, Codes, extremes};
use super::survey::{Meaning, Survey, as_strs};
use crate::data::cells::Cell;
use crate::data::column::Column;
use crate::data::padding::Padding;
use crate::data::raw::RawColumn;
use crate::data::{limits, names, number};
use crate::notice::{DataNotice, Defect, Doubt};

const MOST_BOXES: f64 = 30.0;

pub(crate) fn column(mut raw: RawColumn, survey: Survey, reading: &mut ColumnReading) -> Column {
    let name = reading.name;
    let mut spellings = survey.spellings(&as_strs(&raw.cells.texts));
    let strays = stray_text(&raw, &survey, reading);
    let unforced = strays.clone().filter(|_| reading.options.kind.is_none());
    if let Some(defect) = unforced.or_else(|| survey.doubtful_number.clone().map(doubtful_mark)) {
        survey.blank_missing(&mut raw);
        return Column::unread(name, raw.cells, defect).with_spellings(spellings);
    }
    if let Some(Defect::StrayText { texts, cells, first }) = strays {
        spellings.push(("other text".to_owned(), cells));
        let (column, example) = (name.to_owned(), texts[0].clone());
        reading.source.warn(DataNotice::TextMadeMissing { column, cells, example, first });
    }
    if let Some(sign) = survey.unit {
        reading.source.notes.push(DataNotice::SignDropped { column: name.to_owned(), sign });
    }

    let value = |(meaning, text): (&Meaning, &str)| match *meaning {
        Meaning::Number(number) => (number, Padding::of(text)),
        _ => (f64::NAN, Padding::NONE),
    };
    let of_text = Vec::from_iter(survey.meanings.iter().zip(as_strs(&raw.cells.texts)).map(value));
    let (mut values, paddings) = raw.cells.into_numbers(&of_text);
    let defect = settle_sas_zeros(&mut values, reading)
        .or_else(|| survey.may_be_lists.then(|| ticked_boxes(&values)).flatten())
        .or_else(|| doubtful_codes(&values, &raw.labels, reading));
    let column = Column::numeric(name, values).with_paddings(paddings).with_spellings(spellings);
    let is_identifier = reading.options.kind.is_none() && is_identifier(&column);
    column.with_defect(is_identifier.then_some(Defect::Identifier { is_numeric: true }).or(defect))
}

fn stray_text(raw: &RawColumn, survey: &Survey, reading: &ColumnReading) -> Option<Defect> {
    let cells = survey.cells(|meaning| meaning == Meaning::Word);
    if cells == 0 {
        return None;
    }
    let is_word = |cell| matches!(cell, Cell::Text(id) if survey.meanings[id] == Meaning::Word);
    let first = reading.lines.location(raw.cells.iter().position(is_word)?);
    let texts = as_strs(&raw.cells.texts).into_iter().zip(&survey.meanings);
    let texts = texts.filter(|(_, meaning)| **meaning == Meaning::Word);
    // One more than can be listed shows that there are too many.
    let texts = texts.take(limits::LISTED_STRAYS + 1).map(|(text, _)| text.to_owned()).collect();
    Some(Defect::StrayText { texts, cells, first })
}

fn doubtful_mark(example: String) -> Defect {
    match number::written(&example, number::Mark::Point) {
        Some(_) => Defect::DoubtfulMark { example },
        None => Defect::CommaBesidePoints { example },
    }
}

fn is_identifier(column: &Column) -> bool {
    let recorded = column.rows() - column.missing();
    (names::suggests_identifier(&column.name) || names::names_the_row(&column.name))
        && recorded > 1
        && column.keys().count() == recorded + usize::from(column.missing() > 0)
}

/// A transport file's zero is 16⁻⁶⁵ to a program that overlooks its special case.
fn settle_sas_zeros(values: &mut [f64], reading: &ColumnReading) -> Option<Defect> {
    // One comparison, since that with the lower end alone would be a branch on every value's sign.
    let is_misread = |value: &f64| (value - 5.395e-79).abs() <= 0.005e-79;
    let row = values.iter().position(is_misread)?;
    if reading.all_options.sas_zeros == Some(true) {
        values.iter_mut().filter(|value| is_misread(value)).for_each(|value| *value = 0.0);
    }
    let (example, first) = (number::shortest(values[row]), reading.lines.location(row));
    reading.all_options.sas_zeros.is_none().then_some(Defect::SasZeros { example, first })
}

/// 1,3 and 2,3 beside 1, 2 and 3: each is two answers in rising order that also occur alone. Halves are
/// a scale's.
fn ticked_boxes(values: &[f64]) -> Option<Defect> {
    let fractions = values.iter().filter(|value| value.fract() > 0.0);
    let mut pairs = Vec::new();
    for &value in fractions {
        if pairs.contains(&value) {
            continue;
        }
        let spelt = number::shortest(value);
        let (first, second) = spelt.split_once('.')?;
        let [first, second]: [f64; 2] = [first.parse().ok()?, second.parse().ok()?];
        let are_answers = 0.0 < first && first < second && second < MOST_BOXES;
        (are_answers && values.contains(&first) && values.contains(&second)).then_some(())?;
        pairs.push(value);
    }
    let example = number::shortest(*pairs.iter().find(|it| it.fract() != 0.5)?).replace('.', ",");
    Some(Defect::TickedBoxes { example })
}

fn doubtful_codes(
    values: &[f64],
    labels: &[(f64, String)],
    reading: &ColumnReading,
) -> Option<Defect> {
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
    let &(first_code, _) = codes.first()?;
    let first = reading.lines.location(values.iter().position(is_code)?);
    let (low, high) = extremes(values.iter().copied().filter(|value| !is_code(value)));
    let label = labels.iter().find(|(code, _)| *code == first_code && codes.len() == 1);
    let label = label.map(|(_, label)| label.clone());
    let rows = codes.iter().map(|(_, count)| count).sum();
    let codes = codes.iter().map(|&(code, _)| number::shortest(code)).collect();
    let doubt = Doubt::FarFromOthers { label, rows, low, high };
    Some(Defect::DoubtfulCodes { codes, first, doubt })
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
