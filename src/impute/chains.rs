//! How many sweeps a copy takes, and which copy it starts from.

use rayon::prelude::*;

use super::kind::DrawKind;
use super::plan::{GapModel, ModelPlan};
use super::workspace::Workspace;
use crate::fit::Basis;
use crate::fit::thresholds::MOST_COPY_CORRELATION;
use crate::job::{Cancelled, Halt, Job};

pub(super) const CHAINS: usize = 4;
const FIRST_SWEEPS: usize = 3;
/// Where a chain forgets more slowly than in this many sweeps, each copy gets a start of its own.
const LONGEST_SPACING: usize = 4;
const MOST_SWEEPS: usize = 20;
/// Beyond the number of any copy that is kept.
const PILOT: usize = 1 << 20;

/// For each model, its cells in the rows that miss it.
pub(super) type GapCells = Vec<Vec<f64>>;

pub(super) struct Schedule {
    pub plan: ModelPlan,
    /// Sweeps after a fresh start.
    pub burn_in: usize,
    /// Sweeps from one copy of a chain to its next; nothing when every copy starts afresh.
    pub spacing: Option<usize>,
    /// Between the cells of two copies of one chain, for the variable that has most.
    pub correlation: f64,
}

impl Schedule {
    /// Completes the plan, and returns the first copy of each chain.
    pub(crate) fn start(mut plan: ModelPlan, job: &Job) -> Result<(Self, Vec<GapCells>), Halt> {
        if plan.settings.basis != Basis::Linear {
            let pilot =
                run(Workspace::started(&plan, PILOT, job)?, PILOT, 1..FIRST_SWEEPS, job)?.imputed();
            plan.add_shapes(&pilot, job)?;
        }
        let first_sweeps = |chain: usize| {
            let workspace =
                run(Workspace::started(&plan, chain, job)?, chain, 1..FIRST_SWEEPS, job)?;
            let before = workspace.imputed();
            Ok([before, run(workspace, chain, FIRST_SWEEPS..FIRST_SWEEPS + 1, job)?.imputed()])
        };
        let pairs: Vec<[GapCells; 2]> =
            (0..CHAINS).into_par_iter().map(first_sweeps).collect::<Result<_, Cancelled>>()?;
        let memory = memory(&plan, &pairs);
        let needed = (MOST_COPY_CORRELATION.ln() / memory.ln()).ceil().max(1.0) as usize;
        let burn_in = (2 * needed).clamp(FIRST_SWEEPS, MOST_SWEEPS);
        let spacing = Some(needed).filter(|&needed| needed <= LONGEST_SPACING);
        let finish = |(chain, [_, cells]): (usize, [GapCells; 2])| match burn_in {
            FIRST_SWEEPS => Ok(cells),
            _ => Ok(run(Workspace::new(&plan, &cells), chain, FIRST_SWEEPS + 1..burn_in + 1, job)?
                .imputed()),
        };
        let first =
            pairs.into_par_iter().enumerate().map(finish).collect::<Result<_, Cancelled>>()?;
        let correlation = spacing.map_or(0.0, |spacing| memory.powi(spacing as i32));
        Ok((Self { plan, burn_in, spacing, correlation }, first))
    }

    /// The copy with this number, given the one `CHAINS` before it.
    pub(crate) fn next(
        &self,
        copy: usize,
        previous: &GapCells,
        job: &Job,
    ) -> Result<GapCells, Cancelled> {
        let (start, sweeps) = match self.spacing {
            Some(spacing) => (Workspace::new(&self.plan, previous), spacing),
            None => (Workspace::started(&self.plan, copy, job)?, self.burn_in),
        };
        Ok(run(start, copy, 1..sweeps + 1, job)?.imputed())
    }
}

fn run<'a>(
    mut workspace: Workspace<'a>,
    copy: usize,
    sweeps: std::ops::Range<usize>,
    job: &Job,
) -> Result<Workspace<'a>, Cancelled> {
    for sweep in sweeps {
        workspace.sweep(copy, sweep, job)?;
    }
    Ok(workspace)
}

/// The share of its state that a chain keeps through a sweep.
///
/// Cells pass it on within a row, which shows as a cell moving less in a sweep than it differs between
/// chains. Coefficients pass it on too, by about the share of their predictors that is imputed.
fn memory(plan: &ModelPlan, pairs: &[[GapCells; 2]]) -> f64 {
    let imputed = plan.models.iter().filter(|model| !model.missing.is_empty()).count();
    let of_model = |(place, model): (usize, &GapModel)| {
        let is_number = matches!(model.kind, DrawKind::Number { .. });
        let [mut moved, mut apart, mut differing] = [0.0; 3];
        for (chain, [before, after]) in pairs.iter().enumerate() {
            let other = &pairs[(chain + 1) % pairs.len()][1];
            let distance =
                |a: f64, b: f64| if is_number { (a - b).abs() } else { f64::from(a != b) };
            for ((&before, &after), &other) in
                before[place].iter().zip(&after[place]).zip(&other[place])
            {
                moved += distance(before, after);
                apart += distance(other, after);
                differing += f64::from(other != after);
            }
        }
        let ratio: f64 = moved / apart;
        let within_rows =
            1.0 - ratio.powi(if is_number { 2 } else { 1 }) - 3.0 * ratio / differing.sqrt();
        let share = model.missing.len() as f64 / (model.missing.len() + model.seen.len()) as f64;
        let through_fits = match (model.follows_outcome, imputed) {
            // It is fitted on its own imputations.
            (true, _) => share.sqrt(),
            (false, 1) => 0.0,
            (false, _) => share,
        };
        through_fits.max(within_rows)
    };
    plan.models.iter().enumerate().map(of_model).fold(0.0, f64::max).min(0.99)
}
