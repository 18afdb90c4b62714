//! Turning a file with one row for each visit into a table with one row for each person.

use std::collections::{BTreeSet, HashSet};

use anyhow::{Result, bail, ensure};
use itertools::Itertools;
use rayon::prelude::*;

use super::cells::ABSENT;
use super::column::{Column, Values, Visit};
use super::keys::Keys;
use super::table::Table;
use super::{limits, names, number, timeline};
use crate::notice::{DataNotice, Defect, DesignReason};
use crate::text::excerpt;

/// The share of people in whom a column must rise from visit to visit to be the visits' own clock.
const RISING_SHARE: f64 = 0.95;

/// `coded` says that the levels of the visit column are in an order that the file gives them.
pub(super) fn widened(table: &Table, subject: &str, visit: &str, coded: bool) -> Result<Table> {
    ensure!(subject != visit, "{subject} cannot name both the subjects and the visits");
    let (people, visits) = (table.keys(subject, "subject")?, table.keys(visit, "visit")?);
    let (subjects, occasions) = (table.require(subject)?, table.require(visit)?);
    ensure!(
        visits.count() <= limits::LEVELS,
        "{visit} has {} different values, and there may be {} visits; name a column that numbers \
         the visits alike for everybody",
        visits.count(),
        limits::LEVELS
    );
    limits::check_size(people.count(), visits.count())?;
    let mut rows = vec![vec![ABSENT; people.count()]; visits.count()];
    for row in 0..table.rows() {
        let slot = &mut rows[visits.of_row[row] as usize][people.of_row[row] as usize];
        if *slot != ABSENT {
            let cell =
                |column: &Column| format!("{}={}", column.name, excerpt(&written(column, row)));
            let rows = [*slot, row].map(|row| table.location(row));
            let (subject, visit) = (cell(subjects), cell(occasions));
            return Err(DesignReason::TwoRowsForOneVisit { subject, visit, rows }.into());
        }
        *slot = row;
    }
    let order = time_order(occasions, &visits, &people, coded)?;
    let labels = Vec::from_iter(order.iter().map(|&key| label(occasions, visits.first_rows[key])));
    let rows: Vec<Vec<usize>> = order.iter().map(|&key| std::mem::take(&mut rows[key])).collect();

    let mut kept: Vec<&Column> = table.columns().iter().filter(|it| it.name != visit).collect();
    let varying = kept.par_iter().filter(|column| !people.fix(column));
    let varying: Vec<&str> = varying.map(|column| column.name.as_str()).collect();
    limits::check_size(people.count(), kept.len() + varying.len() * (labels.len() - 1))?;
    // As a wide file has them: what describes the person, and then the visits.
    kept.sort_by_key(|column| varying.contains(&column.name.as_str()));
    let spread = |column: &&Column| match varying.contains(&column.name.as_str()) {
        true => at_each_visit(column, &labels, &rows, &varying),
        false if column.name == subject => {
            let is_numeric = matches!(column.values, Values::Numeric(_));
            vec![
                column
                    .take(&people.first_rows)
                    .with_defect(Some(Defect::Identifier { is_numeric })),
            ]
        }
        false => vec![column.take(&recorded_rows(column, &people))],
    };
    let columns: Vec<Column> = kept.par_iter().flat_map_iter(spread).collect();
    if let Some(name) = columns.iter().map(|column| &column.name).duplicates().next() {
        bail!("a visit's column would be called {name}, as another is; rename that one");
    }
    let notice = DataNotice::Widened {
        rows: table.rows(),
        people: people.count(),
        visits: labels,
        varying: varying.iter().map(|&name| name.to_owned()).collect(),
    };
    Ok(table.of_people(columns, (visit, &rows), &people.first_rows, notice))
}

fn written(column: &Column, row: usize) -> String {
    column.as_written(row).unwrap_or_default().into_owned()
}

/// A visit that was saved as 4.0 is visit 4.
fn label(column: &Column, row: usize) -> String {
    match &column.values {
        Values::Numeric(values) if values[row].fract() == 0.0 => number::shortest(values[row]),
        _ => written(column, row),
    }
}

/// For each person, a row where `column` is recorded, if they have one.
fn recorded_rows(column: &Column, people: &Keys) -> Vec<usize> {
    let mut rows = people.first_rows.clone();
    for row in (0..column.rows()).rev().filter(|&row| !column.is_missing(row)) {
        rows[people.of_row[row] as usize] = row;
    }
    rows
}

/// A visit at which the column is never recorded gets none.
fn at_each_visit(
    column: &Column,
    labels: &[String],
    rows: &[Vec<usize>],
    varying: &[&str],
) -> Vec<Column> {
    let is_clock = is_clock(column, rows);
    let at_visit = |(place, (label, rows)): (usize, (&String, &Vec<usize>))| {
        let rename = |name: &str| match varying.contains(&name) {
            true => format!("{name}.{label}"),
            false => name.to_owned(),
        };
        column.take(rows).at_visit(Visit { of: column.name.clone(), place, is_clock }, rename)
    };
    let all = labels.iter().zip(rows).enumerate().map(at_visit);
    all.filter(|column| column.missing() < column.rows()).collect()
}

/// Whether a column only says when each visit took place.
fn is_clock(column: &Column, rows: &[Vec<usize>]) -> bool {
    let (Values::Numeric(values), true) = (&column.values, names::suggests_time(&column.name))
    else {
        return false;
    };
    let rises = |person: &usize| {
        let times = rows.iter().filter_map(|rows| values.get(rows[*person]));
        times.filter(|time| !time.is_nan()).is_sorted_by(|before, after| before < after)
    };
    let people = rows[0].len();
    (0..people).filter(rises).count() as f64 >= RISING_SHARE * people as f64
}

/// The keys of the visits from first to last: by their numbers, their codes or their words, or else as
/// people's rows have them.
fn time_order(column: &Column, visits: &Keys, people: &Keys, coded: bool) -> Result<Vec<usize>> {
    let firsts = &visits.first_rows;
    let labels = Vec::from_iter(firsts.iter().map(|&row| written(column, row)));
    let order = match &column.values {
        Values::Numeric(_) => Some(column.order_of(firsts)),
        Values::Categorical { .. } => timeline::order_of_labels(&labels)
            .or_else(|| coded.then(|| column.order_of(firsts)))
            .or_else(|| order_of_rows(visits, people)),
    };
    order
        .ok_or_else(|| DesignReason::UnorderedVisits { column: column.name.clone(), labels }.into())
}

/// The one order that agrees with everybody's rows, if there is exactly one.
fn order_of_rows(visits: &Keys, people: &Keys) -> Option<Vec<usize>> {
    let (mut latest, mut steps) = (vec![None; people.count()], HashSet::new());
    for (&person, &visit) in people.of_row.iter().zip(&visits.of_row) {
        let before = latest[person as usize].replace(visit as usize);
        steps.extend(before.map(|before| (before, visit as usize)));
    }
    let mut left = BTreeSet::from_iter(0..visits.count());
    let mut next = || {
        let is_first = |visit: &&usize| left.iter().all(|&it| !steps.contains(&(it, **visit)));
        let &first = left.iter().filter(is_first).exactly_one().ok()?;
        left.take(&first)
    };
    (0..visits.count()).map(|_| next()).collect()
}
