//! The ways in which files say "missing".

use itertools::Itertools;

use crate::data::number;

/// Whether this text means "missing" among numbers, whatever its letter case.
pub(crate) fn is_missing_spelling(text: &str) -> bool {
    const SPELLINGS: [&str; 14] = [
        "", ".", "NA", "N/A", "N.A.", "#N/A", "#NA", "<NA>", "NaN", "-NaN", "NaT", "null",
        "#NULL!", "\\N",
    ];
    matches!(text.as_bytes(), [b'.', letter] if letter.is_ascii_alphabetic())
        || SPELLINGS.iter().any(|spelling| spelling.eq_ignore_ascii_case(text))
}

/// Spellings of "missing" that are ordinary words among other words: sodium, a name.
pub(crate) fn is_ordinary_word(text: &str) -> bool {
    matches!(text, "Na" | "Nan" | "Nat" | "nat" | "NAT")
}

/// Spellings that may be a real answer: North America, not applicable, the null genotype.
pub(crate) fn may_be_a_level(text: &str) -> bool {
    ["NA", "N/A", "N.A.", "null"].iter().any(|spelling| spelling.eq_ignore_ascii_case(text))
}

/// Whether a level, in lower case, says that there is no answer. Some analysts count it as missing and
/// others as a level. `levels` are all of its column's, which show when a short code means something else.
pub(crate) fn is_non_answer(text: &str, levels: &[&str]) -> bool {
    const WORDS: [&str; 35] = [
        "missing",
        "(missing)",
        "missing value",
        "?",
        "refused",
        "refusal",
        "refuse",
        "declined",
        "refused to answer",
        "declined to answer",
        "decline to answer",
        "prefer not to say",
        "prefer not to answer",
        "don't know",
        "dont know",
        "do not know",
        "don't know/refused",
        "don't know/not sure",
        "dk/na",
        "dk/ref",
        "no answer",
        "not answered",
        "no response",
        "not asked",
        "not stated",
        "not recorded",
        "not reported",
        "not ascertained",
        "not available",
        "no information",
        "no data",
        "skipped",
        "k.a",
        "keine angabe",
        "weiß nicht",
    ];
    // As HL7 has them, and so REDCap.
    const CODES: [&str; 9] = ["unk", "nask", "asku", "navu", "nav", "msk", "ni", "dk", "inv"];
    let is_abbreviation =
        |level: &&str| level.len() == text.len() && **level == level.to_uppercase();
    let is_dash = !text.is_empty() && text.chars().all(|c| "-–—".contains(c));
    WORDS.contains(&text.replace('’', "'").as_str())
        || CODES.contains(&text)
            && 2 * levels.iter().filter(|it| is_abbreviation(it)).count() <= levels.len()
        || is_dash && !levels.iter().any(|level| level.starts_with('+'))
}

/// Codes that the user has named. A number matches however it is spelt.
pub(super) struct Codes<'a> {
    texts: &'a [String],
    pub numbers: Vec<f64>,
}

impl<'a> Codes<'a> {
    pub(crate) fn new(texts: &'a [String]) -> Self {
        Self {
            texts,
            numbers: texts.iter().filter_map(|it| number::with_either_mark(it)).collect(),
        }
    }

    pub(crate) fn has_text(&self, text: &str) -> bool {
        self.texts.iter().any(|code| code.eq_ignore_ascii_case(text))
    }

    /// The numbers that are named, by their labels or as themselves.
    pub(crate) fn numbers_with(&self, labels: &[(f64, String)]) -> Vec<f64> {
        let labelled = labels.iter().filter(|(_, label)| self.has_text(label));
        labelled.map(|(number, _)| *number).chain(self.numbers.iter().copied()).collect()
    }
}

/// Values that look like codes for "missing", such as -99 among positive numbers, with the number
/// of times that each occurs.
pub(crate) fn sentinels(values: &[f64]) -> Vec<(f64, usize)> {
    let (low, high) = extremes(values.iter().copied());
    let mut codes = customary_outliers(values, (low, high));
    if low < 0.0 && low.fract() == 0.0 {
        codes.extend(negative_codes(values, high));
    }
    codes.sort_by(|a, b| a.0.total_cmp(&b.0));
    codes.dedup();
    codes
}

/// A few whole numbers below zero, each met again and again, apart from values that are never negative.
/// A change or a scale would run through zero with no gap, or mirror itself.
fn negative_codes(values: &[f64], high: f64) -> Vec<(f64, usize)> {
    const MOST_CODES: usize = 9;
    const LEAST_OTHERS: usize = 20;
    let mut codes: Vec<(f64, usize)> = Vec::new();
    for &value in values.iter().filter(|value| **value < 0.0) {
        match codes.iter().position(|(code, _)| *code == value) {
            Some(known) => codes[known].1 += 1,
            None if codes.len() < MOST_CODES && value.fract() == 0.0 => codes.push((value, 1)),
            None => return Vec::new(),
        }
    }
    let mut others: Vec<f64> = values.iter().copied().filter(|value| *value >= 0.0).collect();
    let are_enough = others.len() >= LEAST_OTHERS;
    others.sort_unstable_by(f64::total_cmp);
    let lowest_few = || others.chunk_by(|a, b| a == b).take(4);
    let (lowest, nearest) = extremes(codes.iter().map(|(code, _)| *code));
    let step = lowest_few().tuple_windows().map(|(a, b)| b[0] - a[0]).reduce(f64::max);
    let has_gap = step.is_some_and(|step| others[0] - nearest >= 2.0 * step);
    // Where the lowest values are too sparse to show a gap, a code shows as a pile beside them.
    let fewest = codes.iter().map(|(_, count)| *count).min().unwrap_or(0);
    let is_pile = lowest_few().count() == 4 && lowest_few().all(|tie| fewest > 4 * tie.len());
    let is_mirrored = lowest == -high || codes.len() > 4 && (0.5..=2.0).contains(&(-lowest / high));
    let is_apart = (has_gap || is_pile) && !is_mirrored;
    let are_repeated = codes.iter().map(|(_, count)| count).sum::<usize>() >= 2 * codes.len();
    codes.retain(|_| are_enough && is_apart && are_repeated);
    codes
}

fn customary_outliers(values: &[f64], (low, high): (f64, f64)) -> Vec<(f64, usize)> {
    if !is_customary(low) && !is_customary(high) {
        return Vec::new();
    }
    let mut candidates: Vec<(f64, usize)> = Vec::new();
    let (mut others, mut least, mut most) = (0, f64::INFINITY, f64::NEG_INFINITY);
    for &value in values.iter().filter(|value| !value.is_nan()) {
        if !is_customary(value) {
            others += 1;
            (least, most) = (least.min(value), most.max(value));
        } else if let Some((_, count)) = candidates.iter_mut().find(|(code, _)| *code == value) {
            *count += 1;
        } else {
            candidates.push((value, 1));
        }
    }
    if others == 0 {
        return Vec::new();
    }
    let spread = most - least;
    // A count tails off before its rare large values, where a scale's top step is in use.
    let scale_top =
        (others >= 30 && most < 7.0 && least >= 0.0 && values.contains(&9.0)).then(|| {
            let mut rows_at = [0; 10];
            for &value in values.iter().filter(|value| (0.0..=9.0).contains(*value)) {
                (value.fract() == 0.0).then(|| rows_at[value as usize] += 1)?;
            }
            let top = (1..=8).take_while(|&step| rows_at[step] > 0).last()?;
            ((3..=7).contains(&top) && most <= top as f64 && 20 * rows_at[top] >= others)
                .then_some(top)
        });
    let is_past_a_scale =
        |code: f64| scale_top.flatten().is_some_and(|top| code > top as f64 + 1.0);
    let stands_out = |&(code, count): &(f64, usize)| {
        let gap = (least - code).max(code - most);
        let (one_digit, repeated) = (code.abs() < 10.0, count > 1);
        if code < 0.0 && least >= 0.0 {
            // A small change or difference may well be the only negative value.
            !one_digit || (repeated && (code <= -7.0 || others >= 30 && least > 3.0))
        } else if one_digit && spread == 0.0 {
            // Without them it would be constant, so they are its other levels.
            false
        } else if one_digit {
            repeated && others >= 30 && gap > spread && gap >= 4.0
                || count > 2 && is_past_a_scale(code)
        } else if repeated {
            gap > spread / 2.0 && gap > code.abs() / 10.0 && (others >= 10 || gap > 2.0 * spread)
        } else {
            gap > 3.0 * spread && gap > code.abs() / 2.0 && others >= 3
        }
    };
    candidates.retain(stands_out);
    candidates
}

/// -1, and runs of 7, 8 or 9 such as -9, 88, 997, 9999 and -999.9, or of any digit, such as -333.
pub(crate) fn is_customary(value: f64) -> bool {
    let size = value.abs();
    if [99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99].contains(&size) || value == -1.0 {
        return true;
    }
    let whole = size as u64;
    if whole as f64 != size || !(7..10_000_000_000).contains(&whole) {
        return false;
    }
    let ones = (10_u64.pow(whole.ilog10() + 1) - 1) / 9;
    whole.is_multiple_of(ones) && (whole % 10 >= 7 || value < -100.0) || whole + 2 >= 9 * ones
}

/// The least and the greatest, passing over NaN.
pub(crate) fn extremes(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), value| {
        (if value < low { value } else { low }, if value > high { value } else { high })
    })
}
