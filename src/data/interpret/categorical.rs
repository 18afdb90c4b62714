//! Making a categorical column: its levels, their order, and when text is not a variable at all.

use std::cmp::{Ordering, Reverse};
use std::collections::HashMap;

use anyhow::{Result, bail};
use itertools::Itertools;
use unicode_normalization::UnicodeNormalization;

use super::ColumnReading;
use super::missing::{self, Codes, is_ordinary_word, may_be_a_level};
use super::survey::{Meaning, Survey, as_strs};
use crate::data::cells::{BLANK, Cell};
use crate::data::column::{Column, MISSING_CODE, recode};
use crate::data::dates::is_date;
use crate::data::levels::find_level;
use crate::data::number::Mark;
use crate::data::padding::Padding;
use crate::data::raw::RawColumn;
use crate::data::{limits, names};
use crate::notice::{DataNotice, Defect, Doubt};
use crate::text;

/// Fewer texts than this may all differ by chance.
const FEWEST_IDENTIFIERS: usize = 6;

struct Level {
    name: String,
    /// The number that it stands for, if any.
    value: Option<f64>,
    /// The spellings that it was merged from, with their counts.
    spellings: Vec<(String, usize)>,
}

pub(crate) fn column(
    mut raw: RawColumn,
    mut survey: Survey,
    reading: &mut ColumnReading,
) -> Result<Column> {
    let name = reading.name;
    let texts = raw.cells.texts.clone();
    let texts = as_strs(&texts);
    let doubt = question_spellings(&raw, &texts, &mut survey, reading);
    let spellings = survey.spellings(&texts);

    let Some((mut codes, mut levels)) = encode(&raw, &texts, &survey, reading) else {
        survey.blank_missing(&mut raw);
        let example =
            (0..raw.cells.len()).find_map(|row| raw.cells.text(row).filter(|t| !t.is_empty()));
        let example = String::from_utf8_lossy(example.unwrap_or_default());
        let is_unique = |(meaning, &count)| count == 1 || meaning != &Meaning::Word;
        let all_differ =
            survey.plain_numbers == 0 && survey.meanings.iter().zip(&survey.counts).all(is_unique);
        let defect = if is_date(&example) {
            Defect::Dates { example: example.into_owned() }
        } else if all_differ || names::suggests_identifier(name) {
            Defect::FreeText
        } else {
            Defect::TooManyLevels(None)
        };
        return Ok(Column::unread(name, raw.cells, defect).with_spellings(spellings));
    };
    sort(&mut codes, &mut levels, reading)?;
    note_merged(&levels, reading);
    if raw.is_factor {
        // Its codes have given the order, and what a level stands for is in its name.
        levels.iter_mut().for_each(|level| level.value = level.name.parse().ok());
    }

    let recorded = codes.iter().filter(|&&code| code != MISSING_CODE).count();
    let is_guessed = reading.options.kind.is_none() && raw.labels.is_empty();
    let fewest = if names::suggests_identifier(name) { 2 } else { FEWEST_IDENTIFIERS };
    let defect = if is_guessed && levels.len() > 1 && levels.iter().all(|it| is_date(&it.name)) {
        Some(Defect::Dates { example: levels[0].name.clone() })
    } else if is_guessed && levels.len() == recorded && recorded >= fewest {
        Some(Defect::Identifier { is_numeric: false })
    } else if levels.len() > limits::LEVELS {
        Some(Defect::TooManyLevels(Some(levels.len())))
    } else {
        doubt.or_else(|| question_levels(&codes, &levels, reading))
    };
    let levels = levels.into_iter().map(|level| level.name).collect();
    Ok(Column::categorical(name, codes, levels).with_defect(defect).with_spellings(spellings))
}

/// Among words, NA may be a word too. If the column also has blanks, the user has to say.
fn question_spellings(
    raw: &RawColumn,
    texts: &[&str],
    survey: &mut Survey,
    reading: &ColumnReading,
) -> Option<Defect> {
    let has_blanks = survey.counts[BLANK] > 0;
    let words = survey.meanings.iter().filter(|&&meaning| meaning == Meaning::Word).count();
    let mut doubtful = Vec::new();
    for (id, (meaning, &text)) in survey.meanings.iter_mut().zip(texts).enumerate() {
        if *meaning != Meaning::Spelling || words == 0 {
            continue;
        }
        let is_genotype = words == 1 && matches!(text, "null" | "Null");
        if is_ordinary_word(text) {
            *meaning = Meaning::Word;
        } else if may_be_a_level(text) && (has_blanks || is_genotype) {
            *meaning = Meaning::Word;
            doubtful.push(id);
        }
    }
    let first = Cell::Text(*doubtful.first()?);
    let first = reading.lines.location(raw.cells.iter().position(|cell| cell == first)?);
    let codes: Vec<String> =
        doubtful.iter().map(|&id| texts[id].to_owned()).sorted().dedup().collect();
    let doubt = if has_blanks { Doubt::BesideBlanks } else { Doubt::BesideOneLevel };
    Some(Defect::DoubtfulCodes { codes, first, doubt })
}

/// Levels such as -99 or "refused" stop the column. "Unknown" is only pointed out, since it is often a
/// finding in its own right.
fn question_levels(codes: &[u16], levels: &[Level], reading: &mut ColumnReading) -> Option<Defect> {
    const MANY_CODES: usize = 12;
    let keep = Codes::new(&reading.options.keep);
    let numbers = || levels.iter().filter_map(|level| level.value);
    let sentinels: Vec<f64> = if numbers().count() == levels.len() {
        let values: Vec<f64> =
            codes.iter().filter_map(|&code| levels.get(usize::from(code))?.value).collect();
        missing::sentinels(&values).into_iter().map(|(code, _)| code).collect()
    } else if numbers().all(missing::is_customary) {
        numbers().filter(|&code| code != -1.0).collect()
    } else {
        Vec::new()
    };
    let is_kept = |level: &Level| {
        keep.has_text(&level.name) || level.value.is_some_and(|v| keep.numbers.contains(&v))
    };
    let level_names = Vec::from_iter(levels.iter().map(|level| level.name.as_str()));
    // Many codes with leading zeros are names, as of sites, and 999 is then as likely to pool the small ones.
    let are_names = level_names.iter().filter(|name| name.starts_with('0')).count() >= MANY_CODES;
    let is_sentinel = |level: &Level| level.value.is_some_and(|value| sentinels.contains(&value));
    let is_doubtful = |level: &Level| {
        !is_kept(level)
            && (is_sentinel(level) && !are_names
                || missing::is_non_answer(&folded(&level.name), &level_names))
    };
    let named = |test: &dyn Fn(&Level) -> bool| -> Vec<String> {
        levels.iter().filter(|level| test(level)).map(|level| level.name.clone()).collect()
    };
    let doubtful = named(&is_doubtful);
    if doubtful.is_empty() {
        let unsure = named(&|level| {
            !is_kept(level) && (folded(&level.name) == "unknown" || is_sentinel(level))
        });
        if !unsure.is_empty() {
            let column = reading.name.to_owned();
            reading.source.notes.push(DataNotice::NonAnswers { column, levels: unsure });
        }
        return None;
    }
    let row =
        codes.iter().position(|&code| levels.get(usize::from(code)).is_some_and(is_doubtful))?;
    let first = reading.lines.location(row);
    Some(Defect::DoubtfulCodes { codes: doubtful, first, doubt: Doubt::AmongLevels })
}

/// Codes and levels in order of appearance, or `None` if there are too many to index.
fn encode(
    raw: &RawColumn,
    texts: &[&str],
    survey: &Survey,
    reading: &ColumnReading,
) -> Option<(Vec<u16>, Vec<Level>)> {
    let labels: HashMap<u64, &String> =
        raw.labels.iter().map(|(c, label)| (c.to_bits(), label)).collect();
    let mut levels: Vec<Level> = Vec::new();
    let mut by_key: HashMap<String, u16> = HashMap::new();
    let mut code_of = |key: String, spelling: &str, value: Option<f64>, count: usize| {
        let code = *by_key.entry(key).or_insert(levels.len() as u16);
        if usize::from(code) == levels.len() {
            levels.push(Level { name: String::new(), value, spellings: Vec::new() });
        }
        let spellings = &mut levels[usize::from(code)].spellings;
        match spellings.iter_mut().find(|(known, _)| known == spelling) {
            Some((_, known)) => *known += count,
            None => spellings.push((spelling.to_owned(), count)),
        }
        (usize::from(code) < limits::DISTINCT_TEXTS).then_some(code)
    };

    let mut by_text = Vec::with_capacity(texts.len());
    for ((&text, meaning), &count) in texts.iter().zip(&survey.meanings).zip(&survey.counts) {
        by_text.push(match *meaning {
            Meaning::Missing | Meaning::Spelling => MISSING_CODE,
            Meaning::Number(value) => code_of(text.to_owned(), text, Some(value), count)?,
            Meaning::Word if keeps_case(text, reading) => {
                code_of(format!("\0{text}"), text, None, count)?
            }
            Meaning::Word => code_of(folded(text), text, None, count)?,
        });
    }
    // 1.0 is how some programs write the code 1. Beside 250.1, the zeros of 250.0 are part of the code.
    let has_decimals = raw.cells.iter().any(|it| matches!(it, Cell::Number(n) if n.fract() != 0.0));
    let mark = if reading.notation.plain == Some(Mark::Comma) { "," } else { "." };
    let mut by_number: HashMap<(u64, Padding), u16> = HashMap::new();
    let mut codes = Vec::with_capacity(raw.cells.len());
    for (row, cell) in raw.cells.iter().enumerate() {
        codes.push(match cell {
            Cell::Text(id) => by_text[id],
            Cell::Number(value) => {
                // Adding zero turns -0 into 0.
                let value = value + 0.0;
                let padding = if has_decimals { raw.cells.padding(row) } else { Padding::NONE };
                if let Some(&code) = by_number.get(&(value.to_bits(), padding)) {
                    code
                } else {
                    let spelt = padding.spell(value).replace('.', mark);
                    let name = labels.get(&value.to_bits()).map_or(&spelt, |label| label);
                    let code = code_of(name.clone(), name, Some(value), 1)?;
                    by_number.insert((value.to_bits(), padding), code);
                    code
                }
            }
        });
    }
    for level in &mut levels {
        level.spellings.sort_by_key(|&(_, count)| Reverse(count));
        level.name = level.spellings[0].0.clone();
    }
    Some((codes, levels))
}

/// What is left of a text when letter case, character width and a final full stop are ignored.
fn folded(text: &str) -> String {
    let text =
        text.strip_suffix('.').filter(|rest| rest.ends_with(char::is_alphabetic)).unwrap_or(text);
    text.nfkc().flat_map(char::to_lowercase).collect()
}

/// Letter case is a slip of the hand, except in genotypes such as Aa and in codes declared real.
fn keeps_case(text: &str, reading: &ColumnReading) -> bool {
    let is_pair = |pair: &[u8]| matches!(pair, [a, b] if a.is_ascii_alphabetic() && a.eq_ignore_ascii_case(b));
    text.as_bytes().chunks(2).all(is_pair)
        || reading.options.keep.iter().any(|code| code.eq_ignore_ascii_case(text))
}

fn sort(codes: &mut [u16], levels: &mut Vec<Level>, reading: &mut ColumnReading) -> Result<()> {
    let mut sorted: Vec<(usize, Level)> = levels.drain(..).enumerate().collect();
    if sorted.iter().all(|(_, level)| level.value.is_some()) {
        sorted.sort_by(|(_, a), (_, b)| {
            a.value
                .partial_cmp(&b.value)
                .unwrap_or(Ordering::Equal)
                .then_with(|| a.name.cmp(&b.name))
        });
    } else {
        sorted.sort_by_cached_key(|(_, level)| collation_key(&level.name));
    }
    if let Some(reference) = &reading.options.reference {
        let names = || sorted.iter().map(|(_, level)| level.name.as_str());
        let at = find_level(&Vec::from_iter(names()), reference);
        let name = reading.name;
        match at {
            Some(at) => sorted[..=at].rotate_right(1),
            None if reading.is_reference_remembered() => {
                let (column, level) = (name.to_owned(), reference.clone());
                let instead = names().next().map(str::to_owned);
                reading.source.warn(DataNotice::ReferenceGone { column, level, instead });
            }
            None => {
                let suggestion = text::suggestion(reference, names());
                bail!("{name} has no level {reference} to be the reference{suggestion}");
            }
        }
    }
    let mut new_codes = vec![0; sorted.len()];
    for (new, (old, level)) in sorted.into_iter().enumerate() {
        new_codes[old] = new as u16;
        levels.push(level);
    }
    recode(codes, &new_codes);
    Ok(())
}

/// The order of R's `factor` in an English locale: punctuation, digits, then letters whatever their
/// case or accent, with lower case first among equals.
fn collation_key(name: &str) -> (Vec<(u8, char)>, String, Reverse<String>) {
    const ACCENTED: [(&str, char); 10] = [
        ("àáâãäåæ", 'a'),
        ("çč", 'c'),
        ("èéêë", 'e'),
        ("ìíîï", 'i'),
        ("ñ", 'n'),
        ("òóôõöø", 'o'),
        ("šß", 's'),
        ("ùúûü", 'u'),
        ("ý", 'y'),
        ("ž", 'z'),
    ];
    let lower = name.to_lowercase();
    let rank = |c: char| {
        let plain = ACCENTED.iter().find(|(forms, _)| !c.is_ascii() && forms.contains(c));
        (u8::from(c.is_alphanumeric()), plain.map_or(c, |&(_, plain)| plain))
    };
    (lower.chars().map(rank).collect(), lower, Reverse(name.to_owned()))
}

fn note_merged(levels: &[Level], reading: &mut ColumnReading) {
    let merged = levels.iter().filter(|level| level.spellings.len() > 1).map(|level| {
        let others = level.spellings[1..].iter().map(|(spelling, _)| spelling.clone());
        (level.name.clone(), others.collect())
    });
    let (column, levels) = (reading.name.to_owned(), merged.collect::<Vec<_>>());
    if !levels.is_empty() {
        reading.source.warn(DataNotice::SpellingsMerged { column, levels });
    }
}
