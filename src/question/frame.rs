//! The rows and columns that an analysis computes with.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};

use super::{Population, Test};
use crate::data::{Column, Table, Values};
use crate::fit::{Input, Masses, Rows, Sampling};
use crate::job::locked;

/// Fewer rows than this are not worth collapsing.
const COLLAPSE_FROM: usize = 512;
/// More people than this are not given a row each.
const MOST_PEOPLE: f64 = 5e6;

/// Some columns of a table, narrowed to a population. When every column is discrete, equal
/// rows are collapsed into one with their masses added. Cloning shares everything.
#[derive(Clone, Debug)]
pub(crate) struct Frame {
    inputs: Vec<Arc<Input>>,
    sampling: Sampling,
    all: Rows,
    subgroup: Vec<Test>,
    strata_of_clusters: Option<String>,
    /// The table's rows that are in the population; nothing when all are.
    table_rows: Option<Arc<Vec<usize>>>,
    /// For each of those, the row that it was collapsed into.
    collapsed_into: Option<Arc<Vec<u32>>>,
    /// The rows before they were collapsed.
    members: Option<Arc<Frame>>,
    recorded: Option<Arc<Recorded>>,
}

/// A function of a number, with what it adds to a label.
pub(super) type Curve = (String, Arc<dyn Fn(f64) -> f64 + Send + Sync>);

/// The table's own rows, which every frame that is made from them shares.
#[derive(derive_more::Debug)]
#[debug("Recorded")]
struct Recorded {
    frame: Frame,
    curves: Mutex<HashMap<String, Arc<Vec<Curve>>>>,
}

impl Frame {
    /// `variables` must be fit for analysis; `extras` are further columns that may be constant.
    pub(crate) fn new(
        table: &Table,
        variables: &[String],
        extras: &[String],
        population: &Population,
    ) -> Result<Self> {
        Ok(Self::uncollapsed(table, variables, extras, population)?.collapsed())
    }

    /// With one row for each of the table's rows in the population.
    pub(crate) fn uncollapsed(
        table: &Table,
        variables: &[String],
        extras: &[String],
        population: &Population,
    ) -> Result<Self> {
        let subgroup = population.subgroup(table);
        let mut columns: Vec<&Column> = Vec::new();
        let checked = variables
            .iter()
            .chain(subgroup.iter().map(|test| &test.column))
            .map(|name| table.column(name));
        for column in checked.chain(extras.iter().map(|name| table.auxiliary(name))) {
            let column = column?;
            if !columns.iter().any(|known| known.name == column.name) {
                columns.push(column);
            }
        }
        let (table_rows, sampling) = population.sample(table)?;
        let columns = columns.into_iter().map(|column| {
            let column = match &table_rows {
                Some(rows) => gather(column, rows),
                None => column.clone(),
            };
            // The numbers of strata are names, whatever the file makes of them.
            let is_strata = population.strata.as_ref() == Some(&column.name);
            is_strata.then(|| column.as_categories()).flatten().unwrap_or(column)
        });
        let frame = Self {
            inputs: prepare(columns, sampling.masses()),
            all: Rows::all(table_rows.as_ref().map_or(table.rows(), Vec::len)),
            sampling,
            subgroup,
            strata_of_clusters: population.cluster.as_ref().and(population.strata.clone()),
            table_rows: table_rows.map(Arc::new),
            collapsed_into: None,
            members: None,
            recorded: None,
        };
        let recorded = Recorded { frame: frame.clone(), curves: Mutex::default() };
        Ok(Self { recorded: Some(Arc::new(recorded)), ..frame })
    }

    /// What `settle` makes of the values that were recorded, found once for each `call`.
    pub(super) fn curves_of(
        &self,
        call: &str,
        settle: impl FnOnce(&Self) -> Result<Vec<Curve>>,
    ) -> Result<Arc<Vec<Curve>>> {
        let Some(recorded) = &self.recorded else { return settle(self).map(Arc::new) };
        if let Some(known) = locked(&recorded.curves).get(call) {
            return Ok(known.clone());
        }
        let curves = Arc::new(settle(&recorded.frame)?);
        locked(&recorded.curves).insert(call.to_owned(), curves.clone());
        Ok(curves)
    }

    /// Other rows for the same question, such as a completed copy or a resample of this frame.
    pub(crate) fn with_columns(&self, columns: Vec<Column>, sampling: impl Into<Sampling>) -> Self {
        let sampling = sampling.into();
        Self {
            all: Rows::all(columns.first().map_or(0, Column::rows)),
            inputs: prepare(columns.into_iter(), sampling.masses()),
            sampling,
            subgroup: self.subgroup.clone(),
            strata_of_clusters: self.strata_of_clusters.clone(),
            table_rows: None,
            collapsed_into: None,
            members: None,
            recorded: self.recorded.clone(),
        }
    }

    /// The same rows, each now standing for `counts[row]` people of its average weight.
    pub(crate) fn recounted(&self, counts: &[f64]) -> Self {
        let rows: Vec<usize> = self.all.indices().filter(|&row| counts[row] > 0.0).collect();
        self.gathered(&rows, Some(rows.iter().map(|&row| counts[row]).collect()))
    }

    /// These rows, which may repeat, each standing for its count of people or else for one.
    pub(crate) fn gathered(&self, rows: &[usize], counts: Option<Vec<f64>>) -> Self {
        self.with_columns(self.columns_in(rows), self.sampling.gathered(rows, counts))
    }

    fn columns_in(&self, rows: &[usize]) -> Vec<Column> {
        self.inputs().map(|input| gather(&input.column, rows)).collect()
    }

    /// A row for each person, in the table's order, with the row here that each comes from. Counts
    /// that are fractions, or too many, stay as they are.
    pub(crate) fn one_row_each(&self) -> (Self, Vec<u32>) {
        let members = self.members.as_deref().unwrap_or(self);
        let source =
            |member: usize| self.collapsed_into.as_ref().map_or(member as u32, |into| into[member]);
        let counts = || members.all.indices().map(|row| members.masses().count(row));
        if counts().all(|count| count == 1.0)
            || counts().any(|count| count.fract() != 0.0)
            || self.people() > MOST_PEOPLE
        {
            return (members.clone(), members.all.indices().map(source).collect());
        }
        let repeated =
            counts().enumerate().flat_map(|(row, count)| std::iter::repeat_n(row, count as usize));
        let rows: Vec<usize> = repeated.collect();
        (members.gathered(&rows, None), rows.into_iter().map(source).collect())
    }

    /// The same rows, with these inputs in place of any of the same names.
    pub(crate) fn with_inputs(&self, inputs: impl IntoIterator<Item = Arc<Input>>) -> Self {
        let mut frame = Self { members: None, ..self.clone() };
        for input in inputs {
            match frame.inputs.iter_mut().find(|known| known.name() == input.name()) {
                Some(known) => *known = input,
                None => frame.inputs.push(input),
            }
        }
        frame
    }

    /// For each row, whether it passes those tests of the subgroup whose columns now have no gaps, and
    /// the frame without those tests.
    pub(crate) fn settle_subgroup(&self) -> Result<(Vec<bool>, Self)> {
        let (mut is_inside, mut open) = (vec![true; self.all.len()], Vec::new());
        for test in &self.subgroup {
            let column = &self.input(&test.column)?.column;
            if column.missing() > 0 {
                open.push(test.clone());
                continue;
            }
            is_inside
                .iter_mut()
                .zip(test.outcomes(column)?)
                .for_each(|(is, outcome)| *is &= outcome == 1);
        }
        Ok((is_inside, Self { subgroup: open, ..self.clone() }))
    }

    /// One bootstrap sample.
    pub(crate) fn resampled(&self, seed: u64, sample: usize) -> Self {
        // Collapsing has averaged away the differences between sampling weights.
        let from = self.members.as_deref().filter(|_| !self.sampling.is_simple()).unwrap_or(self);
        let (rows, sampling) = from.sampling.resample(&from.all, seed, sample);
        from.with_columns(from.columns_in(&rows), sampling)
    }

    /// At `most` so many groups for [`Frame::leaving_out`], dealt from an order that depends on the
    /// people's values and not on the file's.
    pub(crate) fn jackknife_groups(&self, most: usize) -> Vec<Vec<usize>> {
        let mut inputs: Vec<&Input> = self.inputs().collect();
        inputs.sort_by_key(|input| input.name());
        let cell = |input: &Input, row: usize| match (input.numbers(), input.levels()) {
            (Some(values), _) => values[row].to_bits(),
            (None, levels) => levels.map_or(0, |levels| levels.codes[row].into()),
        };
        let mut rows: Vec<usize> = self.all.indices().collect();
        rows.sort_by_cached_key(|&row| Vec::from_iter(inputs.iter().map(|input| cell(input, row))));
        self.sampling.jackknife_groups(&rows, most)
    }

    pub(crate) fn leaving_out(&self, group: &[usize]) -> Self {
        Self {
            sampling: self.sampling.leaving_out(&self.all, group),
            members: None,
            ..self.clone()
        }
    }

    pub(crate) fn inputs(&self) -> impl Iterator<Item = &Input> {
        self.inputs.iter().map(Arc::as_ref)
    }

    pub(crate) fn shared_inputs(&self) -> &[Arc<Input>] {
        &self.inputs
    }

    pub(crate) fn input(&self, name: &str) -> Result<&Input> {
        self.inputs()
            .find(|input| input.name() == name)
            .with_context(|| format!("{name} is not in the graph"))
    }

    pub(crate) fn has_gaps(&self, name: &str) -> bool {
        self.input(name).is_ok_and(|input| input.column.missing() > 0)
    }

    pub(crate) fn inputs_named<'a>(
        &self,
        names: impl IntoIterator<Item = &'a String>,
    ) -> Result<Vec<&Input>> {
        names.into_iter().map(|name| self.input(name)).collect()
    }

    pub(crate) fn sampling(&self) -> &Sampling {
        &self.sampling
    }

    /// The column of strata, where it is clusters that were sampled within them.
    pub(crate) fn strata_of_clusters(&self) -> Option<&str> {
        self.strata_of_clusters.as_deref()
    }

    pub(crate) fn masses(&self) -> &Masses {
        self.sampling.masses()
    }

    pub(crate) fn all(&self) -> &Rows {
        &self.all
    }

    /// The number of people that the rows stand for.
    pub(crate) fn people(&self) -> f64 {
        self.masses().count_of(&self.all)
    }

    /// The people who miss `input`.
    pub(crate) fn people_missing(&self, input: &Input) -> f64 {
        self.people() - self.masses().count_of(&self.seeing(&[input]))
    }

    /// Whether the counts are chances, as when they add up to one. A law supports any model.
    pub(crate) fn is_a_law(&self) -> bool {
        self.people() < self.all.len() as f64
    }

    /// The rows in which all of `inputs` are observed.
    pub(crate) fn seeing(&self, inputs: &[&Input]) -> Rows {
        let partial: Vec<&Column> =
            inputs.iter().map(|input| &input.column).filter(|c| c.missing() > 0).collect();
        if partial.is_empty() {
            return self.all.clone();
        }
        self.all.filter(|row| !partial.iter().any(|column| column.is_missing(row)))
    }

    pub(crate) fn subgroup(&self) -> &[Test] {
        &self.subgroup
    }

    /// Each row of the table that is in the population, with the row that stands for it here.
    pub(crate) fn origins(&self) -> impl Iterator<Item = (usize, usize)> + '_ {
        let members = self.collapsed_into.as_ref().map_or(self.all.len(), |into| into.len());
        (0..members).map(|member| {
            let table_row = self.table_rows.as_ref().map_or(member, |rows| rows[member]);
            (table_row, self.collapsed_into.as_ref().map_or(member, |into| into[member] as usize))
        })
    }

    fn collapsed(self) -> Self {
        let Some(keys) = self.row_keys().filter(|_| self.all.len() >= COLLAPSE_FROM) else {
            return self;
        };
        let (mut places, mut representatives) = (HashMap::new(), Vec::new());
        let mut into = Vec::with_capacity(keys.len());
        for (row, key) in keys.into_iter().enumerate() {
            into.push(*places.entry((key, self.sampling.unit(row))).or_insert_with(|| {
                representatives.push(row);
                representatives.len() as u32 - 1
            }));
        }
        let sampling = self.sampling.merged(&into, &representatives);
        Self {
            inputs: prepare(
                self.inputs().map(|input| gather(&input.column, &representatives)),
                sampling.masses(),
            ),
            all: Rows::all(representatives.len()),
            sampling,
            collapsed_into: Some(Arc::new(into)),
            members: Some(Arc::new(self.clone())),
            ..self
        }
    }

    /// Each row's levels as one number, when every column has levels and the number fits.
    fn row_keys(&self) -> Option<Vec<u128>> {
        let levels: Vec<_> = self.inputs().map(Input::levels).collect::<Option<_>>()?;
        levels
            .iter()
            .try_fold(1_u128, |cells, levels| cells.checked_mul(levels.labels.len() as u128 + 1))?;
        let mut keys = vec![0; self.all.len()];
        for levels in levels {
            let missing = levels.labels.len() as u128;
            for (key, &code) in keys.iter_mut().zip(levels.codes.iter()) {
                *key = *key * (missing + 1) + u128::from(code).min(missing);
            }
        }
        Some(keys)
    }
}

fn prepare(columns: impl Iterator<Item = Column>, masses: &Masses) -> Vec<Arc<Input>> {
    columns.map(|column| Arc::new(Input::new(column, masses))).collect()
}

/// Unlike [`Column::take`] it keeps every level, so that codes mean the same in each frame.
fn gather(column: &Column, rows: &[usize]) -> Column {
    match &column.values {
        Values::Numeric(_) => column.take(rows),
        Values::Categorical { codes, levels } => Column::categorical(
            &column.name,
            rows.iter().map(|&row| codes[row]).collect(),
            levels.to_vec(),
        ),
    }
}
