//! A first look at a column: what each of its texts means, and how often it occurs.

use std::collections::{BTreeMap, HashSet};

use itertools::Itertools;

use super::missing::{Codes, extremes, is_missing_spelling};
use super::{ColumnReading, decimal};
use crate::data::cells::{BLANK, Cell, Texts};
use crate::data::number::Mark;
use crate::data::options::Kind;
use crate::data::padding::Padding;
use crate::data::raw::RawColumn;
use crate::data::{limits, names, number};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Meaning {
    /// Blank, or a code that the user has called missing.
    Missing,
    /// A usual spelling of "missing", such as NA.
    Spelling,
    Number(f64),
    Word,
}

pub(super) struct Survey {
    /// By text id, as is `counts`.
    pub meanings: Vec<Meaning>,
    pub counts: Vec<usize>,
    /// The cells that are plain numbers.
    pub plain_numbers: usize,
    /// The plain numbers that the user has called missing, which are now blank cells.
    blanked: Vec<(String, usize)>,
    /// The sign of currency or percent that the numbers carry.
    pub unit: Option<char>,
    /// A number whose decimal mark is in doubt.
    pub doubtful_number: Option<String>,
    /// Its commas were taken for decimal marks, and nobody has said that they are.
    pub may_be_lists: bool,
}

/// The texts by id. Readers leave them as UTF-8.
pub(crate) fn as_strs(texts: &Texts) -> Vec<&str> {
    texts.iter().map(|text| str::from_utf8(text).unwrap_or("\u{FFFD}")).collect()
}

impl Survey {
    pub(crate) fn of(raw: &mut RawColumn, reading: &ColumnReading) -> Self {
        let (missing, keep) =
            (Codes::new(&reading.options.missing), Codes::new(&reading.options.keep));
        let counts = raw.cells.text_counts();
        let blanked = blank_codes(raw, &missing);
        let gone = counts.iter().sum::<usize>() + blanked.iter().map(|(_, n)| n).sum::<usize>();
        let plain_numbers = raw.cells.len() - gone;

        let mut texts = as_strs(&raw.cells.texts);
        // A dropped footer leaves texts behind that no cell uses.
        texts
            .iter_mut()
            .zip(&counts)
            .filter(|(_, count)| **count == 0)
            .for_each(|(text, _)| *text = "");
        let choice = decimal::choose(&raw.cells, &texts, reading);
        let mut units = HashSet::new();
        let meaning = |text: &&str| match number::written(text, choice.mark) {
            _ if text.is_empty() || missing.has_text(text) => Meaning::Missing,
            Some((number, _)) if missing.numbers.contains(&number) => Meaning::Missing,
            Some((number, unit)) if !is_long_code(text) => {
                units.insert(unit);
                Meaning::Number(number)
            }
            _ if is_missing_spelling(text) && !keep.has_text(text) => Meaning::Spelling,
            _ => Meaning::Word,
        };
        let mut meanings: Vec<Meaning> = texts.iter().map(meaning).collect();

        // 5% beside 0.05, or dollars beside euros, are not on one scale.
        let has_bare = units.remove(&None) || plain_numbers > 0;
        if units.len() > 1 || (has_bare && units.contains(&Some('%'))) {
            for (meaning, text) in meanings.iter_mut().zip(&texts) {
                if *meaning != Meaning::Missing && units.iter().flatten().any(|&u| text.contains(u))
                {
                    *meaning = Meaning::Word;
                }
            }
            units.clear();
        }
        let unit = units.into_iter().flatten().next();
        let has_commas = choice.mark == Mark::Comma || reading.notation.plain == Some(Mark::Comma);
        let is_stated = reading.options.kind.is_some() || reading.all_options.decimal.is_some();
        let (doubtful_number, may_be_lists) = (choice.doubtful, has_commas && !is_stated);
        Self { meanings, counts, plain_numbers, blanked, unit, doubtful_number, may_be_lists }
    }

    /// The cells whose text has a meaning that passes the test.
    pub(crate) fn cells(&self, test: impl Fn(Meaning) -> bool) -> usize {
        let counted = self.meanings.iter().zip(&self.counts);
        counted.filter(|(meaning, _)| test(**meaning)).map(|(_, count)| count).sum()
    }

    /// Numbers with some words among them count as numeric, so that the words are questioned.
    pub(crate) fn likely_kind(&self, raw: &RawColumn, name: &str) -> Kind {
        let words = self.cells(|meaning| meaning == Meaning::Word);
        let numbers =
            self.plain_numbers + self.cells(|meaning| matches!(meaning, Meaning::Number(_)));
        let number = |cell| match cell {
            Cell::Number(number) => Some(number),
            Cell::Text(id) => match self.meanings[id] {
                Meaning::Number(number) => Some(number),
                _ => None,
            },
        };
        let values = || raw.cells.iter().filter_map(number);
        let is_categorical =
            if names::suggests_identifier(name) && self.plain_numbers < numbers + words {
                true
            } else if !raw.labels.is_empty() {
                let labelled: HashSet<u64> =
                    raw.labels.iter().map(|(code, _)| code.to_bits()).collect();
                // A quantity may have a label or two, such as 0 "none"; levels have mostly labels.
                let mut seen = HashSet::new();
                let few = values()
                    .all(|value| !seen.insert(value.to_bits()) || seen.len() < 2 * labelled.len());
                few && 2 * seen.intersection(&labelled).count() > seen.len()
            } else if words > numbers {
                let different_words = self.meanings.iter().filter(|&&m| m == Meaning::Word).count();
                let mut seen = HashSet::new();
                let few = values()
                    .all(|value| !seen.insert(value.to_bits()) || seen.len() <= different_words);
                few && (different_words > 10 || values().all(|value| value.fract() == 0.0))
            } else {
                words == 0 && self.has_padded_codes(raw, values)
            };
        if is_categorical { Kind::Categorical } else { Kind::Numeric }
    }

    /// A few scattered whole numbers, some with leading zeros, such as postcodes or sites. A quantity that
    /// is padded to a width has values that are close together, or many.
    fn has_padded_codes<I: Iterator<Item = f64>>(
        &self,
        raw: &RawColumn,
        values: impl Fn() -> I,
    ) -> bool {
        let texts = as_strs(&raw.cells.texts).into_iter().zip(&self.counts);
        let mut used = texts.filter(|(_, count)| **count > 0).map(|(text, _)| text);
        if !used.any(|text| Padding::of(text).has_leading_zeros())
            || values().any(|it| it.fract() != 0.0)
        {
            return false;
        }
        let most = limits::LEVELS.min(raw.cells.len() / 3);
        let different = values().map(f64::to_bits).unique().take(most + 1).count();
        let (low, high) = extremes(values());
        different <= most && high - low > 5.0 * different as f64
    }

    /// How the missing cells were spelt, commonest first.
    pub(crate) fn spellings(&self, texts: &[&str]) -> Vec<(String, usize)> {
        let mut tally: BTreeMap<String, usize> = self.blanked.iter().cloned().collect();
        for ((meaning, &count), &text) in self.meanings.iter().zip(&self.counts).zip(texts) {
            if count > 0 && matches!(meaning, Meaning::Missing | Meaning::Spelling) {
                *tally.entry(text.to_owned()).or_default() += count;
            }
        }
        let mut spellings: Vec<_> = tally.into_iter().collect();
        spellings.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        spellings
    }

    /// Whether this code, which the user has called missing, is in any cell.
    pub(crate) fn has_code(&self, raw: &RawColumn, code: &String) -> bool {
        let code = Codes::new(std::slice::from_ref(code));
        let numbers = code.numbers_with(&raw.labels);
        self.spellings(&as_strs(&raw.cells.texts)).iter().any(|(text, _)| {
            let is_number =
                |mark| number::written(text, mark).is_some_and(|(n, _)| numbers.contains(&n));
            code.has_text(text) || is_number(Mark::Point) || is_number(Mark::Comma)
        })
    }

    /// Blanks every missing cell, as a column that is kept unread needs.
    pub(crate) fn blank_missing(&self, raw: &mut RawColumn) {
        raw.cells.rewrite(|cell| match cell {
            Cell::Text(id) if matches!(self.meanings[id], Meaning::Missing | Meaning::Spelling) => {
                Cell::Text(BLANK)
            }
            other => other,
        });
    }
}

/// Blanks the plain numbers that the user has called missing, by value or by label.
fn blank_codes(raw: &mut RawColumn, missing: &Codes) -> Vec<(String, usize)> {
    let codes = missing.numbers_with(&raw.labels);
    let mut counts = vec![0; codes.len()];
    if !codes.is_empty() {
        raw.cells.rewrite(|cell| match codes.iter().position(|&code| cell == Cell::Number(code)) {
            Some(at) => {
                counts[at] += 1;
                Cell::Text(BLANK)
            }
            None => cell,
        });
    }
    // A factor's codes are in no file, and mean nothing to the user.
    let spell = |code: f64| match raw.labels.iter().find(|it| raw.is_factor && it.0 == code) {
        Some((_, level)) => level.clone(),
        None => number::shortest(code),
    };
    let spelt = codes.into_iter().map(spell).zip(counts);
    spelt.filter(|&(_, count)| count > 0).collect()
}

/// More digits than a number can hold exactly.
fn is_long_code(text: &str) -> bool {
    text.len() > 15 && text.bytes().all(|byte| byte.is_ascii_digit())
}
