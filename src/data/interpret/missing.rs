//! The ways in which files say "missing".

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

/// Lower-case answers that some analysts count as missing and others as a level.
pub(crate) fn is_non_answer(text: &str) -> bool {
    [
        "unknown",
        "don't know",
        "don’t know",
        "dk",
        "refused",
        "no answer",
        "k.a.",
        "keine angabe",
        "not stated",
        "not recorded",
    ]
    .contains(&text)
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
    let stands_out = |&(code, count): &(f64, usize)| {
        let gap = (least - code).max(code - most);
        let (one_digit, repeated) = (code.abs() < 10.0, count > 1);
        if code < 0.0 && least >= 0.0 {
            // A small change or difference may well be the only negative value.
            !one_digit || (repeated && (code <= -7.0 || others >= 30 && least > 3.0))
        } else if one_digit {
            repeated && others >= 30 && gap > spread && gap >= 4.0
        } else if repeated {
            gap > spread / 2.0 && gap > code.abs() / 10.0 && (others >= 10 || gap > 2.0 * spread)
        } else {
            gap > 3.0 * spread && gap > code.abs() / 2.0 && others >= 3
        }
    };
    candidates.retain(stands_out);
    candidates.sort_by(|a, b| a.0.total_cmp(&b.0));
    candidates
}

/// -1, and runs of 7, 8 or 9 such as -9, 88, 997, 9999 and -999.9.
pub(crate) fn is_customary(value: f64) -> bool {
    let size = value.abs();
    if [99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99].contains(&size) || value == -1.0 {
        return true;
    }
    let whole = size as u64;
    if whole as f64 != size || !(7..10_000_000_000).contains(&whole) || whole % 10 < 7 {
        return false;
    }
    let ones = (10_u64.pow(whole.ilog10() + 1) - 1) / 9;
    whole.is_multiple_of(ones) || whole + 2 >= 9 * ones
}

/// The least and the greatest, passing over NaN.
pub(crate) fn extremes(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), value| {
        (if value < low { value } else { low }, if value > high { value } else { high })
    })
}
