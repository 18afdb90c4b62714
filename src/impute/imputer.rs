//! The source of one frame's completed copies.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use rayon::prelude::*;

use super::chains::{CHAINS, Cells, Chains};
use super::guide::Guide;
use super::plan::Plan;
use super::tables::Tables;
use super::{Distribution, ImputationReport};
use crate::fit::{Basis, Input, Rows};
use crate::identify::Mechanism;
use crate::job::{Cancelled, Halt, Job, locked};
use crate::notice::Notice;
use crate::question::{Estimand, Frame};

/// Over all copies.
const MOST_VALUES: usize = 200_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Settings {
    pub seed: u64,
    /// A donor's own value is copied, with no allowance for the gap between the predicted means.
    pub matching: bool,
    pub basis: Basis,
}

/// One completed copy, as the values that it gives to the gaps.
#[derive(Clone, Debug)]
pub struct Draw {
    cells: Arc<Cells>,
    /// The people of each unit, when the units are all the ways to complete a row.
    people: Option<Arc<Vec<f64>>>,
}

enum Engine {
    Chains(Chains),
    Tables(Tables),
}

/// Copy number k is the same whenever it is asked for, and however many are.
pub struct Imputer {
    /// The rows that a copy fills in, gaps and all: people, or ways to complete a row.
    pub units: Frame,
    /// For each unit, its row in the frame that was imputed.
    pub sources: Vec<u32>,
    /// A line for each model.
    pub models: Vec<String>,
    pub warnings: Vec<Notice>,
    /// Each imputed variable with the units that miss it.
    gaps: Vec<(Arc<Input>, Rows)>,
    settings: Settings,
    engine: Engine,
    drawn: Mutex<Vec<Draw>>,
}

impl Imputer {
    /// For the variables of `mechanism`, with models that hold the terms of `question`.
    pub fn new(
        frame: &Frame,
        mechanism: &Mechanism,
        question: Option<&Estimand>,
        settings: Settings,
        job: &Job,
    ) -> Result<Self, Halt> {
        job.advance("Imputing", 0, 1)?;
        let guide = Guide::new(mechanism, frame)?;
        let warnings = guide.warnings.clone();
        let name = |guide: &Guide, input: usize| guide.inputs[input].name().to_owned();
        let (units, sources, names, models, engine, first): (_, _, Vec<String>, _, _, _) =
            match Tables::new(&guide, frame, settings.basis, job)? {
                Some(tables) => (
                    frame.gathered(&tables.rows, Some(tables.expected.clone())),
                    tables.rows.iter().map(|&row| row as u32).collect(),
                    guide.targets.iter().map(|&(input, _)| name(&guide, input)).collect(),
                    guide
                        .targets
                        .iter()
                        .map(|(input, given)| guide.describe(*input, "full table", given, &[]))
                        .collect(),
                    Engine::Tables(tables),
                    Vec::new(),
                ),
                None => {
                    let (units, sources) = frame.one_row_each();
                    let guide = if units.all().same(frame.all()) {
                        guide
                    } else {
                        Guide::new(mechanism, &units)?
                    };
                    let (chains, first) =
                        Chains::start(Plan::new(guide, &units, question, settings)?, job)?;
                    let names = chains
                        .plan
                        .models
                        .iter()
                        .map(|model| name(&chains.plan.guide, model.input))
                        .collect();
                    (units, sources, names, chains.plan.describe(), Engine::Chains(chains), first)
                }
            };
        let with_gaps = |name: &String| {
            let input = units.shared_inputs().iter().find(|input| input.name() == name)?;
            Some((input.clone(), units.all().filter(|row| input.column.is_missing(row))))
        };
        let gaps = names.iter().filter_map(with_gaps).collect();
        let drawn = Mutex::new(
            first.into_iter().map(|cells| Draw { cells: Arc::new(cells), people: None }).collect(),
        );
        Ok(Self { units, sources, models, warnings, gaps, settings, engine, drawn })
    }

    /// The first `count` copies.
    pub fn draws(&self, count: usize, job: &Job) -> Result<Vec<Draw>, Halt> {
        if count.saturating_mul(self.gaps.iter().map(|(_, rows)| rows.len()).sum()) > MOST_VALUES {
            return Err(Halt::because("That would be more than 200 million imputed values."));
        }
        // No lock is held while drawing, since the threads that draw may ask for copies too.
        let mut draws = locked(&self.drawn).clone();
        let done = AtomicU64::new(draws.len() as u64);
        while draws.len() < count {
            let next = |copy: usize| {
                job.advance("Imputing", done.fetch_add(1, Ordering::Relaxed), count as u64)?;
                Ok(match &self.engine {
                    Engine::Chains(chains) => Draw {
                        cells: Arc::new(chains.next(copy, &draws[copy - CHAINS].cells, job)?),
                        people: None,
                    },
                    Engine::Tables(tables) => {
                        Self::of_tables(tables, tables.draw(self.settings.seed, copy, job)?)
                    }
                })
            };
            let round = draws.len()..count.min(draws.len() + CHAINS);
            let further: Vec<Draw> =
                round.into_par_iter().map(next).collect::<Result<_, Cancelled>>()?;
            draws.extend(further);
        }
        let mut known = locked(&self.drawn);
        if known.len() < draws.len() {
            known.clone_from(&draws);
        }
        draws.truncate(count);
        Ok(draws)
    }

    fn of_tables(tables: &Tables, people: Vec<f64>) -> Draw {
        Draw { cells: Arc::new(tables.cells.clone()), people: Some(Arc::new(people)) }
    }

    pub fn has_limit(&self) -> bool {
        matches!(self.engine, Engine::Tables(_))
    }

    /// The limit of infinitely many copies, where it can be found.
    pub fn limit(&self) -> Option<Draw> {
        let Engine::Tables(tables) = &self.engine else { return None };
        Some(Self::of_tables(tables, tables.expected.clone()))
    }

    /// The variables that have imputed values.
    pub fn imputed(&self) -> impl Iterator<Item = &str> {
        self.gaps.iter().filter(|(_, rows)| !rows.is_empty()).map(|(input, _)| input.name())
    }

    /// A term that the data insist on in the model of one of `variables`, and that is not straight in a
    /// partly missing number.
    pub fn curve_in_a_gap(&self, variables: &[String]) -> Option<String> {
        let Engine::Chains(Chains { plan, .. }) = &self.engine else { return None };
        let mut own = plan
            .models
            .iter()
            .filter(|model| variables.iter().any(|it| it == plan.guide.inputs[model.input].name()));
        own.find_map(|model| model.curve_in_a_gap.clone())
    }

    /// The units with the gaps that `is_filled` accepts, by variable and unit, filled in.
    pub fn filled(&self, draw: &Draw, is_filled: impl Fn(&str, usize) -> bool) -> Frame {
        let fill = |((input, rows), cells): (&(Arc<Input>, Rows), &Vec<f64>)| {
            let (rows, cells): (Vec<u32>, Vec<f64>) = rows
                .iter()
                .zip(cells)
                .filter(|(row, _)| is_filled(input.name(), **row as usize))
                .unzip();
            (!rows.is_empty()).then(|| Arc::new(input.filled(&rows, &cells)))
        };
        self.units.with_inputs(self.gaps.iter().zip(draw.cells.iter()).filter_map(fill))
    }

    /// The people whom a unit stands for in a copy.
    pub fn people(&self, draw: &Draw, unit: usize) -> f64 {
        draw.people.as_ref().map_or_else(|| self.units.masses().count(unit), |people| people[unit])
    }

    pub fn report(&self, draws: &[Draw]) -> ImputationReport {
        let (iterations, spacing, correlation) = match &self.engine {
            Engine::Chains(chains) => (chains.burn_in + 1, chains.spacing, chains.correlation),
            Engine::Tables(tables) => (tables.sweeps, None, 0.0),
        };
        let distribution = |(place, (input, rows)): (usize, &(Arc<Input>, Rows))| {
            let seen = self.units.seeing(&[input]);
            let observed =
                seen.indices().map(|unit| (input.cell(unit), self.units.masses().count(unit)));
            let imputed = draws.iter().flat_map(|draw| {
                rows.indices()
                    .zip(&draw.cells[place])
                    .map(|(unit, &cell)| (cell, self.people(draw, unit)))
            });
            (!rows.is_empty()).then(|| Distribution::new(input, observed, imputed))
        };
        ImputationReport {
            imputations: draws.len(),
            matching: self.settings.matching,
            iterations,
            spacing,
            correlation,
            distributions: self.gaps.iter().enumerate().filter_map(distribution).collect(),
        }
    }
}
