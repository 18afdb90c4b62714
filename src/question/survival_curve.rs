//! The whole step function that a survival estimate is one point of.

use std::sync::Arc;

use itertools::Itertools;

/// A curve with more steps than this keeps only those that add up to a drop of one part in so many.
const MOST_STEPS: usize = 2000;

#[derive(Clone, Debug, PartialEq)]
pub struct SurvivalCurve {
    /// The level of the groups' column; nothing for everybody.
    pub group: Option<String>,
    /// Each time, with the share that has had no event by then. It starts from one at zero, and its last
    /// point is the end of follow-up.
    pub points: Vec<(f64, f64)>,
}

impl SurvivalCurve {
    /// From the share after each event, in order of time.
    pub(crate) fn new(group: Option<String>, steps: &[(f64, f64)], end: f64) -> Self {
        let least = if steps.len() > MOST_STEPS { (MOST_STEPS as f64).recip() } else { 0.0 };
        let (mut points, mut level) = (vec![(0.0, 1.0)], 1.0);
        for &(time, share) in steps.iter().take_while(|step| step.0 <= end) {
            if share < points[points.len() - 1].1 - least {
                points.push((time, share));
            }
            level = share;
        }
        points.extend((points.last() != Some(&(end, level))).then_some((end, level)));
        Self { group, points }
    }

    /// The mean of several copies' curves, for as long as all of them last.
    pub(crate) fn pooled<'a>(copies: impl Iterator<Item = Option<&'a Self>>) -> Option<Arc<Self>> {
        let curves: Vec<&Self> = copies.collect::<Option<_>>()?;
        let end = curves.iter().map(|curve| curve.end()).reduce(f64::min)?;
        let times = curves.iter().map(|curve| curve.points.iter().map(|point| point.0));
        let mean = |time: f64| {
            let total: f64 = curves.iter().map(|curve| curve.at(time)).sum();
            (time, total / curves.len() as f64)
        };
        let steps = Vec::from_iter(times.kmerge_by(|a, b| a < b).dedup().map(mean));
        Some(Arc::new(Self::new(curves[0].group.clone(), &steps, end)))
    }

    pub(crate) fn at(&self, time: f64) -> f64 {
        let reached = self.points.partition_point(|point| point.0 <= time);
        self.points[..reached].last().map_or(1.0, |point| point.1)
    }

    pub(crate) fn end(&self) -> f64 {
        self.points.last().map_or(0.0, |point| point.0)
    }

    /// Both corners of every step, to be joined by straight lines.
    pub(crate) fn corners(&self) -> Vec<(f64, f64)> {
        let step = |pair: &[(f64, f64)]| [(pair[1].0, pair[0].1), pair[1]];
        let rest = self.points.windows(2).flat_map(step);
        self.points.first().copied().into_iter().chain(rest).dedup().collect()
    }
}
