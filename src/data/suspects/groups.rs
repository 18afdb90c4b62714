//! Columns that put rows into groups whose members are alike: people seen more than once, or clusters.

use itertools::Itertools;

use super::numbering::numbers_the_rows;
use super::sheet::Sheet;
use crate::data::column::{Column, Values};
use crate::data::keys::Keys;
use crate::data::names;
use crate::notice::{Defect, Likely};

/// Fewer groups are arms or sites to adjust for, and would leave a variance next to no freedom.
const FEWEST_CLUSTERS: usize = 8;
/// With no name to go by, it takes this many to tell clusters from the levels of an experiment.
const FEWEST_UNNAMED: usize = 12;
/// Up to this many rows for each of a few identifiers are still visits.
const MOST_VISITS: usize = 10;
/// A column with more values than this is not offered as the one that numbers the visits.
const MOST_OFFERED_VISITS: usize = 60;
/// The rows that show whether a column can be in runs.
const FIRST_ROWS: usize = 200;

const SAMPLED: [&str; 6] = ["psu", "cluster", "clusters", "clust", "sdmvpsu", "upm"];
const PEOPLE: [&str; 14] = [
    "student",
    "patient",
    "subject",
    "subj",
    "participant",
    "person",
    "respondent",
    "individual",
    "animal",
    "rat",
    "mouse",
    "pupil",
    "mother",
    "twin",
];
/// Not sites or centres, which a study adjusts for and does not sample.
const PLACES: [&str; 22] = [
    "school",
    "sch",
    "classroom",
    "teacher",
    "hospital",
    "hosp",
    "clinic",
    "practice",
    "facility",
    "ward",
    "doctor",
    "physician",
    "therapist",
    "village",
    "community",
    "district",
    "household",
    "hh",
    "family",
    "fam",
    "litter",
    "herd",
];
/// What may follow such a word in a name that still names the thing itself, as `school_no` does and
/// `school_size` does not.
const NUMBERINGS: [&str; 8] = ["", "id", "no", "nr", "num", "number", "code", "name"];

pub(super) fn suspect(sheet: &Sheet, column: &Column) -> Option<Likely> {
    let is_among = |things: &[&str]| is_named_for(column, things);
    let is_sampled = is_named_as_sampled(column);
    let is_identifier = names::suggests_identifier(&column.name) || is_among(&PEOPLE);
    let is_named = is_sampled || is_identifier || is_among(&PLACES);
    if names::names_row_numbers(&column.name)
        || column.flaw().is_some_and(|flaw| matches!(flaw.defect, Defect::Identifier { .. }))
        || 2 * column.missing() > column.rows()
        || !is_named && !may_be_unnamed_labels(sheet, column)
    {
        return None;
    }
    let keys = column.keys();
    let mut recorded = (0..column.rows()).filter(|&row| !column.is_missing(row));
    let again = recorded.find(|&row| keys.first_rows[keys.of_row[row] as usize] != row)?;
    let groups = keys.count() - usize::from(column.missing() > 0);
    let is_likely = if is_sampled {
        groups > 1
    } else if is_identifier {
        groups >= FEWEST_CLUSTERS || groups > 2 && column.rows() <= MOST_VISITS * groups
    } else if is_named {
        // Names of places recur by chance, and groups of one cost nothing.
        (FEWEST_CLUSTERS..=column.rows() * 4 / 5).contains(&groups) && !is_a_quantity(column, &keys)
    } else {
        numbers_the_rows(column) && has_copied_rows(sheet, column, &keys)
            || groups >= FEWEST_UNNAMED && is_laid_out_in_groups(sheet, column, &keys)
    };
    is_likely.then(|| Likely::Groups {
        groups,
        value: column.as_written(again).unwrap_or_default().into_owned(),
        rows: [keys.first_rows[keys.of_row[again] as usize], again]
            .map(|row| sheet.lines.location(row)),
        visit: visit_column(sheet, column, &keys),
    })
}

fn is_named_for(column: &Column, things: &[&str]) -> bool {
    let stem = names::words(&column.name).concat();
    things
        .iter()
        .filter_map(|thing| stem.strip_prefix(thing))
        .any(|rest| NUMBERINGS.contains(&rest))
}

fn is_named_as_sampled(column: &Column) -> bool {
    is_named_for(column, &SAMPLED) || names::words(&column.name).iter().any(|word| word == "psu")
}

/// Neither its name nor the order of the rows says that these groups were sampled.
pub(super) fn is_scattered(column: &Column) -> bool {
    !is_named_as_sampled(column) && !is_in_runs(&column.keys())
}

/// A quick look, which rules out most columns within their first rows.
fn may_be_unnamed_labels(sheet: &Sheet, column: &Column) -> bool {
    let is_derived = column.visit().is_some() || column.formula().is_some() || sheet.is_widened;
    if is_derived || column.missing() > 0 || names::suggests_quantity(&column.name) {
        return false;
    }
    let first = 0..column.rows().min(FIRST_ROWS);
    let starts = Vec::from_iter(first.clone().filter(|&it| it == 0 || !column.is_same(it, it - 1)));
    let has_runs = 3 * starts.len() <= 2 * first.len() && {
        let different = starts.iter().map(|&row| column.cell(row)).unique().count();
        4 * starts.len() <= 5 * different + 4
    };
    let are_whole = || match &column.values {
        Values::Numeric(values) => values.iter().all(|it| *it >= 0.0 && it.fract() == 0.0),
        Values::Categorical { .. } => true,
    };
    has_runs && are_whole() || numbers_the_rows(column)
}

/// Years of `school`, or stays in `hospital`: numbers from zero, or whose frequencies rise and fall
/// smoothly, in rows that are not grouped by them.
fn is_a_quantity(column: &Column, keys: &Keys) -> bool {
    let Values::Numeric(values) = &column.values else { return false };
    let recorded = || values.iter().filter(|value| !value.is_nan());
    if recorded().any(|value| value.fract() != 0.0 || *value < 0.0) {
        return true;
    }
    let sizes = recorded().map(|&value| value as u64).counts();
    let (commonest, most) = sizes.iter().max_by_key(|(value, size)| (**size, **value)).unzip();
    let is_peaked = most.is_some_and(|most| most * sizes.len() > 3 * recorded().count());
    !is_in_runs(keys) && is_peaked && (commonest == Some(&0) || sizes.keys().max() < Some(&30))
}

/// Whether each group's rows come together, but for a few strays.
fn is_in_runs(keys: &Keys) -> bool {
    10 * keys.of_row.iter().dedup().count() <= 11 * keys.count()
}

/// Rows come in runs of one value, and not merely because the file is sorted by a measurement: the runs
/// are in no order, or they hold some other column fixed, or each goes through the same visits.
fn is_laid_out_in_groups(sheet: &Sheet, column: &Column, keys: &Keys) -> bool {
    if !is_in_runs(keys) || column.rows() < 2 * keys.count() {
        return false;
    }
    let is_unsorted = match &column.values {
        Values::Numeric(values) => {
            let falls = values.windows(2).filter(|pair| pair[1] < pair[0]).count();
            let rises = values.windows(2).filter(|pair| pair[1] > pair[0]).count();
            5 * falls.min(rises) >= keys.count()
        }
        Values::Categorical { .. } => false,
    };
    let is_fixed = |other: &Column| {
        other.name != column.name && other.flaw().is_none() && keys.fix(other) && {
            // Bands of a measurement are fixed by it too, and come in one run each.
            let own = other.keys();
            own.of_row.iter().dedup().count() > own.count()
        }
    };
    is_unsorted || sheet.columns.iter().any(is_fixed) || visit_column(sheet, column, keys).is_some()
}

/// Whether the rows that share a number agree in most other columns, as one person's would.
fn has_copied_rows(sheet: &Sheet, column: &Column, keys: &Keys) -> bool {
    let others = sheet.columns.iter().filter(|other| other.name != column.name);
    2 * others.filter(|other| keys.fix(other)).count() >= sheet.columns.len() - 1
}

/// A column that is named for a time, and tells apart the rows of each group, but for a few that are there twice.
fn visit_column(sheet: &Sheet, column: &Column, groups: &Keys) -> Option<String> {
    let most_repeats = column.rows().div_ceil(100);
    let timed = sheet.columns.iter().filter(|other| {
        other.name != column.name && other.missing() == 0 && names::suggests_time(&other.name)
    });
    let fitting = timed.filter_map(|other| {
        let visits = other.keys();
        let is_fitting = (2..=MOST_OFFERED_VISITS).contains(&visits.count())
            && groups.of_row.iter().zip(&visits.of_row).duplicates().nth(most_repeats).is_none();
        is_fitting.then_some((visits.count(), other))
    });
    fitting.min_by_key(|(visits, _)| *visits).map(|(_, other)| other.name.clone())
}
