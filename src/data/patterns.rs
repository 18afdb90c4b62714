//! Which values go missing together, and whether they do so as dropout.

use std::collections::HashMap;

use itertools::Itertools;
use rayon::prelude::*;

use super::column::Column;
use super::summary::RowCounts;
use super::table::Table;
use crate::notice::Location;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Pattern {
    /// The missing columns, as places in the list that was asked about, in rising order.
    pub missing: Vec<usize>,
    pub rows: f64,
}

/// The patterns that occur, commonest first. With `counts`, each row stands for that many rows.
pub(crate) fn patterns(columns: &[&Column], counts: Option<&Column>) -> Vec<Pattern> {
    const CHUNK: usize = 16_384;
    let counts = RowCounts::of(counts);
    let rows = columns.first().map_or(0, |column| column.rows());
    let partial: Vec<usize> = (0..columns.len()).filter(|&at| columns[at].missing() > 0).collect();
    let words = partial.len().div_ceil(64).max(1);

    let tally = |chunk: usize| {
        let range = chunk * CHUNK..rows.min((chunk + 1) * CHUNK);
        let mut bits = vec![0_u64; range.len() * words];
        for (bit, &at) in partial.iter().enumerate() {
            for (key, row) in bits.chunks_exact_mut(words).zip(range.clone()) {
                key[bit / 64] |= u64::from(columns[at].is_missing(row)) << (bit % 64);
            }
        }
        let mut tally: HashMap<&[u64], f64> = HashMap::new();
        for (key, row) in bits.chunks_exact(words).zip(range) {
            *tally.entry(key).or_default() += counts.at(row);
        }
        tally.into_iter().map(|(key, rows)| (key.to_vec(), rows)).collect::<Vec<_>>()
    };
    let tallies: Vec<_> = (0..rows.div_ceil(CHUNK)).into_par_iter().map(tally).collect();
    let mut total: HashMap<Vec<u64>, f64> = HashMap::new();
    for (key, rows) in tallies.into_iter().flatten() {
        *total.entry(key).or_default() += rows;
    }

    let unpack = |key: &[u64]| {
        let set = (0..partial.len()).filter(|bit| key[bit / 64] >> (bit % 64) & 1 == 1);
        set.map(|bit| partial[bit]).collect()
    };
    let mut patterns: Vec<Pattern> = total
        .into_iter()
        .filter(|&(_, rows)| rows > 0.0)
        .map(|(key, rows)| Pattern { missing: unpack(&key), rows })
        .collect();
    patterns.sort_unstable_by(|a, b| {
        let simpler = || (a.missing.len(), &a.missing).cmp(&(b.missing.len(), &b.missing));
        b.rows.total_cmp(&a.rows).then_with(simpler)
    });
    patterns
}

/// How close the data are to dropout, where a subject who misses one visit misses all later ones.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Monotone {
    /// The partially observed columns, earliest visit first, by name.
    pub order: Vec<String>,
    /// The rows that have a value after a missing one.
    pub breaking_rows: Vec<usize>,
    /// Their share of the rows that could break it, which are those that miss a visit before the last.
    pub breaking_share: f64,
    /// The visits are missed equally often, as the measurements of two groups or two eyes would be.
    are_alike: bool,
}

impl Monotone {
    /// People leave at two or more visits, and no row breaks the order.
    pub(crate) fn is_dropout(&self) -> bool {
        !self.are_alike && self.breaking_rows.is_empty()
    }

    /// Where the file has each breaking row's first value after a missed visit.
    pub(crate) fn returns(&self, table: &Table) -> impl ExactSizeIterator<Item = Location> {
        let columns = Vec::from_iter(self.order.iter().filter_map(|name| table.find(name)));
        self.breaking_rows.iter().map(move |&row| {
            let mut later = columns.iter().skip_while(|column| !column.is_missing(row));
            let back = later.find(|column| !column.is_missing(row));
            table.cell_location(back.map_or("", |column| &column.name), row)
        })
    }

    /// Dropout but for a few rows.
    pub(crate) fn is_nearly_dropout(&self) -> bool {
        !self.are_alike && !self.breaking_rows.is_empty() && self.breaking_share <= 0.2
    }
}

/// Checks for dropout with `columns` as the visits, earliest first.
pub(crate) fn monotone(columns: &[&Column], counts: Option<&Column>) -> Monotone {
    let has_gaps = |at: &usize| columns[*at].counted_missing(counts) > 0.0;
    let order: Vec<usize> = (0..columns.len()).filter(has_gaps).collect();
    let names = order.iter().map(|&at| columns[at].name.clone()).collect();
    let are_alike = order.iter().map(|&at| columns[at].missing()).all_equal();
    if order.len() < 2 {
        return Monotone {
            order: names,
            breaking_rows: Vec::new(),
            breaking_share: 0.0,
            are_alike,
        };
    }
    let counts = RowCounts::of(counts);
    let rows = columns.first().map_or(0, |column| column.rows());
    let (mut gone, mut returned) = (vec![false; rows], vec![false; rows]);
    let mut could_return = 0.0;
    for (visit, &at) in (1..).zip(&order) {
        if visit == order.len() {
            could_return = (0..rows).filter(|&row| gone[row]).map(|row| counts.at(row)).sum();
        }
        for row in 0..rows {
            let missing = columns[at].is_missing(row);
            returned[row] |= gone[row] & !missing;
            gone[row] |= missing;
        }
    }
    let breaking_rows: Vec<usize> =
        (0..rows).filter(|&row| returned[row] && counts.at(row) > 0.0).collect();
    let breaking: f64 = breaking_rows.iter().map(|&row| counts.at(row)).sum();

    let breaking_share = if breaking > 0.0 { breaking / could_return } else { 0.0 };
    Monotone { order: names, breaking_rows, breaking_share, are_alike }
}
