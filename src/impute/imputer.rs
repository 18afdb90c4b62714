//! The source of one frame's completed copies.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use itertools::Itertools;
use rayon::prelude::*;

use super::chains::{CHAINS, GapCells, Schedule};
use super::distribution::Distribution;
use super::guide::Guide;
use super::plan::{ImputerSettings, ModelPlan};
use super::report::ImputationReport;
use super::tables::FullTables;
use crate::fit::{Input, Rows};
use crate::identify::Mechanism;
use crate::job::{Cancelled, Halt, Job, locked};
use crate::notice::{CurveInAGap, ModelFamily, ModelLine, ModelReason, Notice};
use crate::question::{Estimand, Frame};

/// Over all copies.
const MOST_VALUES: usize = 200_000_000;

/// One completed copy, as the values that it gives to the gaps.
#[derive(Clone, Debug)]
pub(crate) struct Draw {
    cells: Arc<GapCells>,
    /// The same on the scales of the models, which a chain goes on from.
    state: Arc<GapCells>,
    /// The people of each unit, when the units are all the ways to complete a row.
    people: Option<Arc<Vec<f64>>>,
}

impl Draw {
    fn of_chain(chains: &Schedule, state: GapCells) -> Self {
        let state = Arc::new(state);
        Self { cells: chains.plan.originals(&state), state, people: None }
    }
}

enum Engine {
    Chains(Box<Schedule>),
    Tables(FullTables),
}

/// Copy number k is the same whenever it is asked for, and however many are.
pub(crate) struct Imputer {
    /// The rows that a copy fills in, gaps and all: people, or ways to complete a row.
    pub units: Frame,
    /// For each unit, its row in the frame that was imputed.
    pub sources: Vec<u32>,
    /// A line for each model.
    pub models: Vec<ModelLine>,
    pub warnings: Vec<Notice>,
    /// Each imputed variable with the units that miss it.
    gaps: Vec<(Arc<Input>, Rows)>,
    settings: ImputerSettings,
    engine: Engine,
    drawn: Mutex<Vec<Draw>>,
}

impl Imputer {
    /// For the variables of `mechanism`, with models that hold the terms of `question`.
    pub(crate) fn new(
        frame: &Frame,
        mechanism: &Mechanism,
        question: Option<&Estimand>,
        settings: ImputerSettings,
        job: &Job,
    ) -> Result<Self, Halt> {
        job.advance("Imputing", 0, 1)?;
        let guide = Guide::new(mechanism, frame)?;
        let warnings = guide.warnings.clone();
        let (units, sources, names, models, engine, first): (_, _, Vec<_>, Vec<_>, _, _) =
            if let Some(tables) = FullTables::new(&guide, frame, settings.basis, job)? {
                let units = frame.gathered(&tables.rows, Some(tables.expected.clone()));
                let sources = tables.rows.iter().map(|&row| row as u32).collect();
                let described = |(input, given): &(usize, Vec<usize>)| {
                    (guide.name(*input), guide.line(*input, ModelFamily::FullTable, given))
                };
                let (names, models) = guide.targets.iter().map(described).unzip();
                (units, sources, names, models, Engine::Tables(tables), Vec::new())
            } else {
                let (units, sources) = frame.one_row_each();
                let is_same = units.all().same(frame.all());
                let guide = if is_same { guide } else { Guide::new(mechanism, &units)? };
                let plan = ModelPlan::new(guide, &units, question, settings)?;
                let names = plan.models.iter().map(|model| plan.guide.name(model.input)).collect();
                let (chains, first) = Schedule::start(plan, job)?;
                let first = first.into_iter().map(|it| Draw::of_chain(&chains, it)).collect();
                (
                    units,
                    sources,
                    names,
                    chains.plan.describe(),
                    Engine::Chains(chains.into()),
                    first,
                )
            };
        // A time may have a second model, which draws nothing and comes last.
        let with_gaps = |name: &String| {
            let input = units.shared_inputs().iter().find(|input| input.name() == name)?;
            Some((input.clone(), units.all().filter(|row| input.column.is_missing(row))))
        };
        let gaps = names.iter().unique().filter_map(with_gaps).collect();
        let drawn = Mutex::new(first);
        Ok(Self { units, sources, models, warnings, gaps, settings, engine, drawn })
    }

    /// The first `count` copies.
    pub(crate) fn draws(&self, count: usize, job: &Job) -> Result<Vec<Draw>, Halt> {
        if count.saturating_mul(self.gaps.iter().map(|(_, rows)| rows.len()).sum()) > MOST_VALUES {
            return Err(ModelReason::TooManyImputedValues { most: MOST_VALUES }.into());
        }
        // No lock is held while drawing, since the threads that draw may ask for copies too.
        let mut draws = locked(&self.drawn).clone();
        let done = AtomicU64::new(draws.len() as u64);
        while draws.len() < count {
            let next = |copy: usize| {
                job.advance("Imputing", done.fetch_add(1, Ordering::Relaxed), count as u64)?;
                Ok(match &self.engine {
                    Engine::Chains(chains) => {
                        Draw::of_chain(chains, chains.next(copy, &draws[copy - CHAINS].state, job)?)
                    }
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

    fn of_tables(tables: &FullTables, people: Vec<f64>) -> Draw {
        Draw {
            cells: Arc::new(tables.cells.clone()),
            state: Arc::default(),
            people: Some(Arc::new(people)),
        }
    }

    pub(crate) fn has_limit(&self) -> bool {
        matches!(self.engine, Engine::Tables(_))
    }

    /// The limit of infinitely many copies, where it can be found.
    pub(crate) fn limit(&self) -> Option<Draw> {
        let Engine::Tables(tables) = &self.engine else { return None };
        Some(Self::of_tables(tables, tables.expected.clone()))
    }

    /// The variables that have imputed values.
    pub(crate) fn imputed(&self) -> impl Iterator<Item = &str> {
        self.gaps.iter().filter(|(_, rows)| !rows.is_empty()).map(|(input, _)| input.name())
    }

    /// The first in the model of one of `variables`.
    pub(crate) fn curve_in_gaps_of(&self, variables: &[String]) -> Option<CurveInAGap> {
        let Engine::Chains(chains) = &self.engine else { return None };
        let mut curves =
            chains.plan.models.iter().filter_map(|model| model.curve_in_a_gap.as_ref());
        curves.find(|curve| variables.contains(&curve.variable)).cloned()
    }

    /// The units with the gaps that `is_filled` accepts, by variable and unit, filled in.
    pub(crate) fn filled(&self, draw: &Draw, is_filled: impl Fn(&str, usize) -> bool) -> Frame {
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
    pub(crate) fn people(&self, draw: &Draw, unit: usize) -> f64 {
        draw.people.as_ref().map_or_else(|| self.units.masses().count(unit), |people| people[unit])
    }

    pub(crate) fn report(&self, draws: &[Draw]) -> ImputationReport {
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
