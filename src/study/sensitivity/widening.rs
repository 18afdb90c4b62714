//! Wider intervals for a tilt of few rows.
//!
//! A tilt puts its weight on the most extreme observed values. A model fitted to few rows bends
//! through those, so their residuals vanish and the sandwich misses the variance that they add.
//! A jackknife sees it. Only its excess over the jackknife at γ = 0 is added, so that zero still
//! gives the ordinary interval.

use std::collections::HashMap;

use rayon::prelude::*;

use crate::fit::thresholds::{MOST_WIDENED_PEOPLE, ROWS_PER_UNWIDENED_COEFFICIENT};

use crate::job::Halt;
use crate::question::{Estimate, Frame};

/// More people than this are left out in groups.
const MOST_REPLICATES: usize = 100;
/// The multiples of γ's natural scale at which the jackknife runs. Between them the widening is
/// interpolated, and past the last it is held.
const ANCHORS: [f64; 4] = [0.0, 0.5, 1.0, 2.0];

/// The estimate on a frame at a value of γ.
pub(super) type Tilted<'a> = dyn Fn(&Frame, f64) -> Result<Estimate, Halt> + Sync + 'a;

pub(super) struct Widening<'a> {
    frame: &'a Frame,
    tilted: &'a Tilted<'a>,
    scale: f64,
    /// The rows of the people whom each replicate leaves out.
    groups: Vec<Vec<usize>>,
    /// The sandwich and the jackknife variance at each anchor so far, by the bits of its γ.
    known: HashMap<u64, Option<(f64, f64)>>,
}

impl<'a> Widening<'a> {
    /// Nothing when the rows are enough, or are no sample of whole people.
    pub(crate) fn new(
        frame: &'a Frame,
        rows_per_coefficient: f64,
        scale: f64,
        tilted: &'a Tilted<'a>,
    ) -> Option<Self> {
        let is_whole = |row: usize| frame.masses().count(row).fract() == 0.0;
        let is_wanted = rows_per_coefficient < ROWS_PER_UNWIDENED_COEFFICIENT
            && frame.people() <= MOST_WIDENED_PEOPLE
            && frame.all().indices().all(is_whole);
        let groups = is_wanted.then(|| frame.jackknife_groups(MOST_REPLICATES))?;
        Some(Self { frame, tilted, scale, groups, known: HashMap::new() })
    }

    pub(crate) fn widen(&mut self, estimate: Estimate, gamma: f64) -> Result<Estimate, Halt> {
        let reach = (gamma / self.scale).abs().min(ANCHORS[ANCHORS.len() - 1]);
        let outer = ANCHORS.partition_point(|&anchor| anchor < reach).max(1);
        let (near, far) = (ANCHORS[outer - 1], ANCHORS[outer]);
        let step = self.scale.copysign(gamma);
        let at_near = self.factor(near * step)?.unwrap_or(1.0);
        let at_far = self.factor(far * step)?.unwrap_or(at_near);
        Ok(estimate.stretched(at_near + (at_far - at_near) * (reach - near) / (far - near)))
    }

    /// Nothing where the estimate cannot be computed.
    fn factor(&mut self, gamma: f64) -> Result<Option<f64>, Halt> {
        let both = self.variances(0.0)?.zip(self.variances(gamma)?);
        Ok(both.map(|((ordinary, jackknife_at_zero), (sandwich, jackknife))| {
            let ratio = (ordinary + jackknife - jackknife_at_zero) / sandwich;
            if ratio.is_finite() { ratio.max(1.0).sqrt() } else { 1.0 }
        }))
    }

    fn variances(&mut self, gamma: f64) -> Result<Option<(f64, f64)>, Halt> {
        // Adding zero turns −0 into 0.
        let key = (gamma + 0.0).to_bits();
        if let Some(&known) = self.known.get(&key) {
            return Ok(known);
        }
        let (frame, tilted) = (self.frame, self.tilted);
        let replicate = |group: &Vec<usize>| Halt::split(tilted(&frame.leaving_out(group), gamma));
        let replicates: Vec<_> = self.groups.par_iter().map(replicate).collect::<Result<_, _>>()?;
        let values: Vec<f64> = replicates.into_iter().flatten().map(|it| it.estimate).collect();
        let jackknife = frame.sampling().jackknife_variance(&values, self.groups.len());
        let found = Halt::split(tilted(frame, gamma))?
            .ok()
            .map(|whole| (whole.spread.corrected, jackknife));
        Ok(*self.known.entry(key).or_insert(found))
    }
}
