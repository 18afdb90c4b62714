//! Column names: making them usable, and what they suggest.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use unicode_normalization::UnicodeNormalization;

use crate::notice::DataNotice;

/// The name given to a first column that has none, as R and pandas write their row names.
const ROW_NAMES: &str = "row_names";

/// Tidy, distinct names for these headers, with a note for each that had to change.
pub(crate) fn distinct(headers: &[String], notes: &mut Vec<DataNotice>) -> Vec<String> {
    let tidy: Vec<String> = headers.iter().map(|header| tidied(header)).collect();
    let mut taken: HashSet<String> = tidy.iter().cloned().collect();
    let mut uses: HashMap<String, usize> = HashMap::new();
    let mut names = Vec::with_capacity(tidy.len());
    for (place, header) in (1..).zip(&tidy) {
        let stem = match header.as_str() {
            "" if place == 1 => ROW_NAMES.to_owned(),
            "" => format!("column_{place}"),
            _ => header.clone(),
        };
        let count = uses.entry(stem.clone()).or_default();
        *count += 1;
        let mut name = if *count == 1 { stem.clone() } else { format!("{stem}_{count}") };
        if name != *header {
            while !taken.insert(name.clone()) {
                *count += 1;
                name = format!("{stem}_{count}");
            }
            notes.push(DataNotice::Renamed { place, header: header.clone(), name: name.clone() });
        }
        names.push(name);
    }
    names
}

/// Without spaces at the ends, with each run of spaces or line breaks as one space, and with
/// accents composed as a keyboard types them.
pub(crate) fn tidied(text: &str) -> String {
    let is_space = |c: char| c.is_whitespace() || matches!(c, '\u{200B}' | '\u{FEFF}');
    let spaced = text.split(is_space).filter(|word| !word.is_empty()).join(" ");
    if spaced.is_ascii() { spaced } else { spaced.nfc().collect() }
}

/// Such a column is an identifier if no two rows share a value, and may be a status or a group if they do.
pub(crate) fn names_the_row(name: &str) -> bool {
    ["patient", "subject", "participant", "person", "respondent"]
        .contains(&name.to_lowercase().as_str())
}

/// The name's runs of letters and of digits, in lower case. A capital after a small letter starts one too.
pub(super) fn words(name: &str) -> Vec<String> {
    let characters: Vec<char> = name.chars().collect();
    let is_joined = |a: &char, b: &char| {
        a.is_ascii_digit() && b.is_ascii_digit()
            || a.is_alphabetic() && b.is_alphabetic() && !(a.is_lowercase() && b.is_uppercase())
    };
    let runs = characters.chunk_by(is_joined).filter(|run| run[0].is_alphanumeric());
    runs.map(|run| run.iter().collect::<String>().to_lowercase()).collect()
}

pub(super) fn suggests_time(name: &str) -> bool {
    const PARTS: [&str; 13] = [
        "visit", "time", "wave", "occasion", "period", "session", "event", "date", "day", "week",
        "month", "year", "hour",
    ];
    let lower = name.to_lowercase();
    PARTS.iter().any(|part| lower.contains(part)) || matches!(&*lower, "t" | "yr" | "age" | "ady")
}

/// Such a column is a measurement, however a file that is sorted by it makes it look.
pub(super) fn suggests_quantity(name: &str) -> bool {
    const WORDS: [&str; 8] = ["age", "dose", "conc", "size", "count", "score", "level", "cohort"];
    // Not X, which is what R calls the row numbers that it wrote.
    suggests_time(name)
        || matches!(name, "x" | "y" | "z")
        || words(name).iter().any(|word| WORDS.contains(&word.as_str()))
}

/// As R and pandas write their row numbers, which repeat once files are joined.
pub(super) fn names_row_numbers(name: &str) -> bool {
    [ROW_NAMES, "rownames", "row.names", "unnamed: 0", "...1", "__index_level_0__"]
        .contains(&name.to_lowercase().as_str())
}

pub(crate) fn suggests_identifier(name: &str) -> bool {
    const WHOLE: [&str; 10] =
        ["seqn", "mrn", "pid", "eid", "uid", "uuid", "usubjid", "subjid", "caseid", "patid"];
    const OWNERS: [&str; 11] = [
        "patient",
        "pat",
        "subject",
        "subj",
        "proband",
        "participant",
        "person",
        "respondent",
        "record",
        "study",
        "row",
    ];
    let lower = name.to_lowercase();
    let words: Vec<&str> = lower.split(|c: char| !c.is_alphanumeric()).collect();
    let camel_case = ["Id", "ID"].iter().any(|end| {
        name.strip_suffix(end).is_some_and(|stem| stem.ends_with(|c: char| c.is_lowercase()))
    });
    let owned = OWNERS.iter().filter_map(|owner| lower.strip_prefix(owner)).any(|rest| {
        ["id", "no", "nr", "num", "number"]
            .contains(&rest.trim_matches(|c: char| !c.is_alphanumeric()))
    });
    names_row_numbers(name)
        || WHOLE.contains(&lower.as_str())
        || words.last() == Some(&"id")
        || camel_case
        || owned
}
