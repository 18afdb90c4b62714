//! The rows of a frame as the models read them: numbers standardised, categories as codes.

use std::collections::HashMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::{Evaluation, Records};
use crate::data::{Column, MISSING_CODE};
use crate::fit::{Input, Masses};
use crate::job::{Halt, Job};
use crate::notice::{ModelReason, require};
use crate::question::Frame;

/// Sums are taken over at most this many parts of the rows, whatever the number of threads.
const MOST_CHUNKS: usize = 32;
/// Rows are filled in a group at a time, with about so many completions in each.
const GROUP_CASES: usize = 1024;

#[derive(Clone, Debug)]
pub(crate) enum Coding {
    Number {
        centre: f64,
        scale: f64,
    },
    /// `numbers` are the levels' values, when the column is numeric.
    Levels {
        labels: Arc<Vec<String>>,
        numbers: Option<Vec<f64>>,
    },
}

#[derive(Clone, Debug)]
pub(crate) struct CodedVariable {
    pub name: String,
    pub coding: Coding,
    /// People in whom it is missing.
    pub missing: f64,
}

impl CodedVariable {
    pub(crate) fn levels(&self) -> Option<usize> {
        match &self.coding {
            Coding::Number { .. } => None,
            Coding::Levels { labels, .. } => Some(labels.len()),
        }
    }

    pub(crate) fn is_number(&self) -> bool {
        self.levels().is_none()
    }

    pub(crate) fn is_partial(&self) -> bool {
        self.missing > 0.0
    }

    pub(crate) fn is_partial_number(&self) -> bool {
        self.is_number() && self.is_partial()
    }

    /// A cell in the data's own units; the code of a level that is not a number.
    pub(crate) fn decode(&self, cell: f64) -> f64 {
        match &self.coding {
            Coding::Number { centre, scale } => centre + scale * cell,
            Coding::Levels { numbers: Some(numbers), .. } => numbers[cell as usize],
            Coding::Levels { .. } => cell,
        }
    }

    /// A column of decoded values.
    pub(crate) fn column(&self, values: Vec<f64>) -> Column {
        match &self.coding {
            Coding::Levels { labels, numbers: None } => {
                let codes = values.into_iter().map(|code| code as u16).collect();
                Column::categorical(&self.name, codes, labels.to_vec())
            }
            _ => Column::numeric(&self.name, values),
        }
    }
}

/// The rows that miss the same variables.
#[derive(Clone, Debug)]
pub(crate) struct PatternRows {
    pub missing: Vec<usize>,
    pub rows: Vec<usize>,
    pub people: f64,
}

/// A *record* is one row as a value for each node: each variable; then each
/// variable's indicator, 1 where it is missing; then the number of the row's pattern.
#[derive(Debug)]
pub(crate) struct CodedSample<'a> {
    pub variables: Vec<CodedVariable>,
    pub patterns: Vec<PatternRows>,
    pub masses: &'a Masses,
    pub inputs: Vec<&'a Input>,
    cells: Vec<f64>,
    /// Where the missing values are averaged over and not modelled: each draw's cells for the gaps, row after
    /// row, and where each row's gaps start among them.
    draws: Vec<Vec<f64>>,
    gap_starts: Vec<usize>,
    pattern_of: Vec<u32>,
}

impl<'a> CodedSample<'a> {
    /// The numeric columns named in `as_levels` are modelled as categories, if they have few values.
    pub(crate) fn new(
        frame: &'a Frame,
        names: &[String],
        as_levels: &[String],
    ) -> Result<Self, Halt> {
        let inputs = frame.inputs_named(names)?;
        let (rows, width) = (frame.all().len(), names.len());
        let mut cells = vec![f64::NAN; rows * width];
        let mut variables = Vec::new();
        for (place, input) in inputs.iter().enumerate() {
            let name = input.name().to_owned();
            require!(input.column.missing() < rows, ModelReason::NeverObserved(name));
            let column = cells.iter_mut().skip(place).step_by(width);
            let coding = encode(input, as_levels.contains(&name), column);
            variables.push(CodedVariable { name, coding, missing: 0.0 });
        }
        let masses = frame.masses();
        let (mut patterns, mut places) = (Vec::<PatternRows>::new(), HashMap::new());
        let (mut pattern_of, mut missing) = (Vec::<u32>::with_capacity(rows), Vec::new());
        for row in 0..rows {
            missing.clear();
            missing.extend((0..width).filter(|place| cells[row * width + place].is_nan()));
            // Most rows are like the last, and a map is slow to find an empty list.
            let last = pattern_of.last().map(|&place| place as usize);
            let same = last.filter(|&place| patterns[place].missing.iter().eq(&missing));
            let place = same.or_else(|| places.get(&missing).copied()).unwrap_or_else(|| {
                places.insert(missing.clone(), patterns.len());
                let missing = missing.clone();
                patterns.push(PatternRows { missing, rows: Vec::new(), people: 0.0 });
                patterns.len() - 1
            });
            patterns[place].rows.push(row);
            patterns[place].people += masses.count(row);
            pattern_of.push(place as u32);
        }
        for pattern in &patterns {
            pattern.missing.iter().for_each(|&place| variables[place].missing += pattern.people);
        }
        Ok(Self {
            variables,
            patterns,
            masses,
            inputs,
            cells,
            draws: Vec::new(),
            gap_starts: Vec::new(),
            pattern_of,
        })
    }

    /// `copies` are its frame with the gaps filled by [`Input::filled`], which keeps each coding.
    pub(crate) fn with_draws(mut self, copies: impl Iterator<Item = Frame>) -> Result<Self, Halt> {
        for copy in copies {
            let mut cells = self.cells.clone();
            for variable in self.partial() {
                let column = cells.iter_mut().skip(variable).step_by(self.variables.len());
                encode(copy.input(self.name(variable))?, false, column);
            }
            let gaps = cells.into_iter().zip(&self.cells).filter(|(_, seen)| seen.is_nan());
            self.draws.push(gaps.map(|(drawn, _)| drawn).collect::<Box<_>>().into());
        }
        let gaps = self.pattern_of.iter().map(|&it| self.patterns[it as usize].missing.len());
        self.gap_starts =
            gaps.scan(0, |end, gaps| Some(std::mem::replace(end, *end + gaps))).collect();
        Ok(self)
    }

    pub(crate) fn draws(&self) -> usize {
        self.draws.len()
    }

    pub(crate) fn rows(&self) -> usize {
        self.pattern_of.len()
    }

    pub(crate) fn people(&self) -> f64 {
        self.patterns.iter().map(|pattern| pattern.people).sum()
    }

    pub(crate) fn bic(&self, log_likelihood: f64, parameters: usize) -> f64 {
        parameters as f64 * self.people().ln() - 2.0 * log_likelihood
    }

    /// Each pattern holds the next smaller one.
    pub(crate) fn is_monotone(&self) -> bool {
        let mut patterns: Vec<&[usize]> = self.patterns.iter().map(|it| &it.missing[..]).collect();
        patterns.sort_by_key(|missing| missing.len());
        patterns.windows(2).all(|pair| pair[0].iter().all(|variable| pair[1].contains(variable)))
    }

    pub(crate) fn has_fractional_counts(&self) -> bool {
        (0..self.rows()).any(|row| self.masses.count(row).fract() != 0.0)
    }

    pub(crate) fn place(&self, name: &str) -> Option<usize> {
        self.variables.iter().position(|variable| variable.name == name)
    }

    pub(crate) fn name(&self, variable: usize) -> &str {
        &self.variables[variable].name
    }

    pub(crate) fn names(&self, nodes: &[usize]) -> Vec<String> {
        nodes.iter().map(|&node| self.node_name(node)).collect()
    }

    pub(crate) fn partial(&self) -> Vec<usize> {
        (0..self.variables.len()).filter(|&place| self.variables[place].is_partial()).collect()
    }

    /// The partly missing variables, fewest missing values first.
    pub(crate) fn by_missing(&self) -> Vec<usize> {
        let mut order = self.partial();
        order.sort_by(|&a, &b| self.variables[a].missing.total_cmp(&self.variables[b].missing));
        order
    }

    pub(crate) fn row(&self, row: usize) -> &[f64] {
        &self.cells[row * self.variables.len()..][..self.variables.len()]
    }

    /// A variable in the data's own units: the value in each of `rows`, or its cell decoded where it has none.
    /// Observed numbers never pass through the standardisation, so they keep every digit.
    pub(crate) fn values(
        &self,
        variable: usize,
        rows: &[usize],
        cells: &[f64],
    ) -> impl Iterator<Item = f64> {
        let (own, numbers) = (&self.variables[variable], self.inputs[variable].numbers());
        let numbers = numbers.map_or(&[][..], |numbers| numbers);
        let value = move |(&row, &cell): (&usize, _)| {
            numbers.get(row).copied().filter(|it| !it.is_nan()).unwrap_or_else(|| own.decode(cell))
        };
        rows.iter().zip(cells).map(value)
    }

    pub(crate) fn pattern_of(&self, row: usize) -> usize {
        self.pattern_of[row] as usize
    }

    pub(crate) fn record_width(&self) -> usize {
        2 * self.variables.len() + 1
    }

    pub(crate) fn indicator_node(&self, variable: usize) -> usize {
        self.variables.len() + variable
    }

    pub(crate) fn pattern_node(&self) -> usize {
        2 * self.variables.len()
    }

    /// How many values a node takes; nothing for a number.
    pub(crate) fn node_levels(&self, node: usize) -> Option<usize> {
        match self.variables.get(node) {
            Some(variable) => variable.levels(),
            None if node == self.pattern_node() => Some(self.patterns.len()),
            None => Some(2),
        }
    }

    pub(crate) fn node_name(&self, node: usize) -> String {
        match node.checked_sub(self.variables.len()) {
            None => self.name(node).to_owned(),
            Some(_) if node == self.pattern_node() => "the missing-data pattern".to_owned(),
            Some(variable) => format!("R_{}", self.name(variable)),
        }
    }

    /// Whether an indicator's `node` says missing in a row.
    pub(crate) fn says_missing(&self, row: usize, node: usize) -> bool {
        self.row(row)[node - self.variables.len()].is_nan()
    }

    /// With the gaps filled from the first of the draws, if there are any.
    pub(crate) fn records(&self, rows: &[usize]) -> Records {
        self.drawn(rows, 1)
    }

    /// Each row under so many of the draws in turn.
    pub(crate) fn drawn(&self, rows: &[usize], draws: usize) -> Records {
        let width = self.variables.len();
        let rows_of_cases =
            Vec::from_iter(rows.iter().flat_map(|&row| std::iter::repeat_n(row, draws)));
        let column = |variable: usize| {
            rows_of_cases.iter().map(|row| self.cells[row * width + variable]).collect()
        };
        let mut nodes: Vec<Vec<f64>> = (0..width).map(column).collect();
        nodes.resize(2 * width, vec![0.0; rows_of_cases.len()]);
        nodes.push(rows_of_cases.iter().map(|&row| f64::from(self.pattern_of[row])).collect());
        for (place, &row) in rows.iter().enumerate() {
            for (gap, &variable) in self.patterns[self.pattern_of(row)].missing.iter().enumerate() {
                for (draw, case) in (place * draws..).take(draws).enumerate() {
                    let drawn = self.draws.get(draw).map(|it| it[self.gap_starts[row] + gap]);
                    (nodes[variable][case], nodes[width + variable][case]) =
                        (drawn.unwrap_or(0.0), 1.0);
                }
            }
        }
        Records { nodes }
    }

    /// What standardising took out of the log-likelihood of `variable`.
    pub(crate) fn log_jacobian(&self, variable: usize) -> f64 {
        let Coding::Number { scale, .. } = self.variables[variable].coding else { return 0.0 };
        let seen = (0..self.rows()).filter(|&row| !self.row(row)[variable].is_nan());
        -scale.ln() * seen.map(|row| self.masses.mass(row)).sum::<f64>()
    }

    /// Folds `add` over groups of `rows`, in parts that depend on the rows alone, and returns the parts in order.
    pub(crate) fn in_groups<T: Send>(
        &self,
        rows: &[usize],
        cases_in: impl Fn(usize) -> usize,
        start: impl Fn() -> T + Sync,
        add: impl Fn(&mut T, &[usize], &mut Evaluation) + Sync,
        job: &Job,
    ) -> Result<Vec<T>, Halt> {
        let mut cases = rows.first().map_or(0, |&row| cases_in(row));
        let groups = Vec::from_iter(rows.chunk_by(|_, &next| {
            let fits = cases + cases_in(next) <= GROUP_CASES;
            cases = cases_in(next) + if fits { cases } else { 0 };
            fits
        }));
        let of_part = |groups: &[&[usize]]| {
            let (mut sums, mut spare) = (start(), Evaluation::default());
            for rows in groups {
                job.check()?;
                add(&mut sums, rows, &mut spare);
            }
            Ok(sums)
        };
        groups.par_chunks(groups.len().div_ceil(MOST_CHUNKS).max(1)).map(of_part).collect()
    }
}

fn encode<'a>(input: &Input, as_levels: bool, cells: impl Iterator<Item = &'a mut f64>) -> Coding {
    let Some(levels) = input.categories().or(input.levels().filter(|_| as_levels)) else {
        let (centre, scale) = input.mean_and_deviation();
        let values = input.numbers().into_iter().flat_map(|values| values.iter());
        cells.zip(values).for_each(|(cell, value)| *cell = (value - centre) / scale);
        return Coding::Number { centre, scale };
    };
    let seen = cells.zip(levels.codes.iter()).filter(|(_, code)| **code != MISSING_CODE);
    seen.for_each(|(cell, &code)| *cell = f64::from(code));
    let numbers = input
        .numbers()
        .and_then(|_| levels.labels.iter().map(|label| label.parse().ok()).collect());
    Coding::Levels { labels: levels.labels.clone(), numbers }
}
