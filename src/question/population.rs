//! Whom the rows stand for, and how they were sampled.

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;

use super::{Condition, Test};
use crate::data::{Column, Keys, RowCounts, Table, Values};
use crate::fit::{Sampling, Units};
use crate::notice::DesignReason;
use crate::text;

/// Whom the rows stand for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Population {
    pub filter: Option<Condition>,
    /// A column that says how many people each row stands for.
    pub counts: Option<String>,
    /// A column of sampling weights.
    pub weights: Option<String>,
    /// A column of the clusters that were sampled first. Its codes may start afresh in each stratum.
    pub cluster: Option<String>,
    /// A column of the strata within which clusters, or else people, were sampled.
    pub strata: Option<String>,
    /// For variances, a stratum with one unit is joined to the next.
    pub merges_strata: bool,
}

/// The design that an analysis allowed for: its columns, and what they held in the whole sample.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct SurveyDesign {
    pub weights: Option<String>,
    pub cluster: Option<String>,
    pub strata: Option<String>,
    pub cluster_count: Option<usize>,
    pub stratum_count: Option<usize>,
}

impl SurveyDesign {
    pub(crate) fn of(population: &Population, sampling: &Sampling) -> Self {
        let Population { weights, cluster, strata, .. } = population.clone();
        let cluster_count = cluster.as_ref().and(sampling.units()).map(Units::groups);
        let stratum_count = strata.as_ref().and(sampling.units()).map(|it| it.drawn().len());
        Self { weights, cluster, strata, cluster_count, stratum_count }
    }

    pub(crate) fn has_units(&self) -> bool {
        self.cluster.is_some() || self.strata.is_some()
    }
}

impl Population {
    pub(crate) fn tests(&self) -> &[Test] {
        self.filter.as_ref().map_or(&[], |filter| &filter.tests)
    }

    /// The tests on partly missing columns. Dropping the rows where they are unknown would
    /// select on an indicator, so they define a subgroup of the estimand instead.
    pub(crate) fn subgroup(&self, table: &Table) -> Vec<Test> {
        let is_partial =
            |test: &&Test| table.find(&test.column).is_some_and(|column| column.missing() > 0);
        self.tests().iter().filter(is_partial).cloned().collect()
    }

    /// The same people, as if each had a row and were drawn by themselves with equal chances.
    pub(crate) fn without_design(&self) -> Self {
        Self { filter: self.filter.clone(), ..Self::default() }
    }

    /// The table's rows that are in the population, or nothing when all are, and how they were sampled.
    pub(super) fn sample(&self, table: &Table) -> Result<(Option<Vec<usize>>, Sampling)> {
        let column = |name: &Option<String>, kind| {
            name.as_ref().map(|name| amounts(table, name, kind)).transpose()
        };
        let (counts, weights) = (column(&self.counts, "count")?, column(&self.weights, "weight")?);
        let rows = self.members(table, [counts, weights])?;
        let narrow = |values: &[f64]| match &rows {
            Some(rows) => rows.iter().map(|&row| values[row]).collect(),
            None => values.to_vec(),
        };
        let units = self.units(table)?.map(|units| match &rows {
            Some(rows) => units.gathered(rows.iter().copied()),
            None => units,
        });
        let sampled = counts.map_or(table.rows() as f64, |counts| counts.iter().sum());
        let sampling = Sampling::new(counts.map(narrow), weights.map(narrow), units, sampled);
        Ok((rows, sampling))
    }

    /// The rows that pass the filter and stand for somebody; nothing when that is all of them.
    fn members(&self, table: &Table, amounts: [Option<&[f64]>; 2]) -> Result<Option<Vec<usize>>> {
        let (mut keep, subgroup) = (vec![true; table.rows()], self.subgroup(table));
        for test in self.tests().iter().filter(|test| !subgroup.contains(test)) {
            let outcomes = test.outcomes(table.auxiliary(&test.column)?)?;
            keep.iter_mut().zip(outcomes).for_each(|(keep, outcome)| *keep &= outcome == 1);
        }
        let tests = text::list(self.tests().iter().map(Test::to_string));
        ensure!(keep.contains(&true), "no row of {} has {tests}", table.source().name);
        for amounts in amounts.into_iter().flatten() {
            keep.iter_mut().zip(amounts).for_each(|(keep, &amount)| *keep &= amount > 0.0);
        }
        ensure!(
            keep.contains(&true),
            "every row of {} has a count or weight of zero",
            table.source().name
        );
        Ok(keep.contains(&false).then(|| (0..keep.len()).filter(|&row| keep[row]).collect()))
    }

    /// For every row of the table. A row whose count is zero was never sampled, and makes no unit.
    fn units(&self, table: &Table) -> Result<Option<Units>> {
        let keys = |name: &Option<String>, kind| {
            let keys = name.as_ref().map(|name| table.keys(name, kind)).transpose();
            keys.with_context(|| table.source().name.clone())
        };
        let (clusters, strata) = (keys(&self.cluster, "cluster")?, keys(&self.strata, "stratum")?);
        if clusters.is_none() && strata.is_none() {
            return Ok(None);
        }
        let counts = self.counts.as_ref().map(|name| table.counts(name)).transpose()?;
        let (counts, rows) = (RowCounts::of(counts), table.rows());
        let sampled = || (0..rows).filter(|&row| counts.at(row) > 0.0);
        let key = |keys: &Option<Keys>, row: usize| keys.as_ref().map_or(0, |it| it.of_row[row]);
        let Keys { of_row: stratum_of_row, first_rows } =
            Keys::new(rows, sampled().map(|row| (row, key(&strata, row))));
        let both = |row: usize| (row, (stratum_of_row[row], key(&clusters, row)));
        let clusters = clusters.is_some().then(|| Keys::new(rows, sampled().map(both)));
        // `joined` gives each stratum of the file its stratum in the variance.
        let units = |joined: &dyn Fn(u32) -> u32| match &clusters {
            Some(Keys { of_row, first_rows }) => {
                let strata = first_rows.iter().map(|&row| joined(stratum_of_row[row]));
                Units::clusters(of_row.clone(), strata.collect())
            }
            None => {
                let of_row: Vec<u32> = stratum_of_row.iter().map(|&it| joined(it)).collect();
                let mut drawn = vec![0.0; of_row.iter().max().map_or(0, |&it| it as usize + 1)];
                sampled().for_each(|row| drawn[of_row[row] as usize] += counts.at(row));
                Units::people(of_row, drawn)
            }
        };
        let (column, as_sampled) =
            (self.strata.as_ref().and_then(|name| table.find(name)), units(&|stratum| stratum));
        let merged = column
            .filter(|_| self.merges_strata)
            .and_then(|column| joined_strata(column, &first_rows, as_sampled.drawn()));
        let units = merged.map_or(as_sampled, |joined| units(&|it| joined[it as usize]));
        let mut lonely = first_rows.iter().zip(units.drawn()).filter(|(_, drawn)| **drawn < 2.0);
        let Some((&row, _)) = lonely.next() else { return Ok(Some(units)) };
        let Some(column) = column.filter(|_| first_rows.len() > 1) else {
            let name = self.cluster.as_ref().or(self.strata.as_ref());
            return Err(DesignReason::OneCluster(name.cloned().unwrap_or_default()).into());
        };
        let lonely = DesignReason::LonelyStratum {
            strata: column.name.clone(),
            level: column.cell(row).unwrap_or_default().into_owned(),
            first: table.location(row),
            cluster: self.cluster.clone(),
            others: lonely.count(),
        };
        Err(anyhow::Error::from(lonely).context(table.source().name.clone()))
    }
}

/// For each stratum, its place once each with under two units is joined to the next in the column's order, or
/// the last to the one before. Nothing if there are not two units in all.
fn joined_strata(column: &Column, first_rows: &[usize], drawn: &[f64]) -> Option<Vec<u32>> {
    let order = column.order_of(first_rows);
    let (mut joined, mut complete, mut units) = (vec![0; order.len()], 0_u32, 0.0);
    for stratum in order {
        (joined[stratum], units) = (complete, units + drawn[stratum]);
        if units >= 2.0 {
            (complete, units) = (complete + 1, 0.0);
        }
    }
    let last = complete.checked_sub(1)?;
    Some(joined.into_iter().map(|place| place.min(last)).collect())
}

/// A column of counts or weights: a number in every row, and none negative.
fn amounts<'a>(table: &'a Table, name: &str, kind: &str) -> Result<&'a [f64]> {
    let Values::Numeric(values) = &table.auxiliary(name)?.values else {
        bail!("{name} cannot hold {kind}s: it is not numeric");
    };
    if let Some(row) = values.iter().position(|value| value.is_nan() || *value < 0.0) {
        let fault = if values[row].is_nan() {
            "missing".to_owned()
        } else {
            format!("negative ({})", values[row])
        };
        let (file, place) = (&table.source().name, table.cell_location(name, row));
        bail!("{file}, {place}: the {kind} in {name} is {fault}");
    }
    Ok(values)
}
