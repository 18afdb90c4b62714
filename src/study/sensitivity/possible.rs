//! The values of δ that some missing values could give.

use std::ops::RangeInclusive;

use anyhow::Result;

use super::tracer::Tracer;
use crate::estimate::{self, Departure};
use crate::fit::{DesignColumn, Input};
use crate::job::Halt;

const NO_SLOPE: f64 = 1e-9;

impl Tracer<'_> {
    /// A shift can ask for missing values that do not exist, such as a chance above one. The mean of
    /// each group that the term compares must stay within its own bounds, and is linear in the shift.
    /// Where there are no bounds, as in a regression, each group's missing values must keep a chance.
    pub(super) fn possible_shifts(&mut self, departure: &Departure) -> Result<RangeInclusive<f64>> {
        let frame = &self.prepared.frame;
        let is_chance = self.unit(frame.input(&departure.variable)?).is_none();
        let (mut least, mut most) = if is_chance { (-1.0, 1.0) } else { (f64::MIN, f64::MAX) };
        let range = self.study.options.sensitivity.range.map(|[low, high]| (low, high));
        if is_chance && estimate::bounds(self.score, self.term, range, frame).is_err() {
            let groups = self.grouping().filter(|(input, _)| input.name() != departure.variable);
            let groups = groups.map(|(input, _)| input.name().to_owned());
            let Some(first) = self.members.all.first_mut() else { return Ok(least..=most) };
            let groups = groups.map_or(Ok(vec![DesignColumn::intercept()]), |name| {
                first.context.frame.input(&name).map(Input::dummies)
            })?;
            let chances = Halt::split(first.fitted.unseen_means(departure, first.term, &groups))?;
            for chance in chances.unwrap_or_default() {
                (least, most) = (least.max(-chance), most.min(1.0 - chance));
            }
            return Ok(least..=most);
        }
        let compared =
            self.term.compares.map(|both| both.map(|place| &self.score.terms[place]).to_vec());
        for mean in compared.unwrap_or(vec![self.term]) {
            let Ok(bounds) = estimate::bounds(self.score, mean, range, frame) else { continue };
            let mut at = |size: f64| {
                Halt::split(
                    self.members.first_shifted(mean, &Departure { size, ..departure.clone() }),
                )
            };
            let Ok(start) = at(0.0)? else { continue };
            // A short step inwards, since a share is cut off at 0 and 1.
            let [low, high] = bounds.map(|bound| bound.estimate - start.estimate);
            let step = if high > -low { high } else { low } / 2.0;
            let Ok(next) = at(step)? else { continue };
            let slope = (next.estimate - start.estimate) / step;
            // A group outside the shifted arm does not move.
            if slope > NO_SLOPE {
                (least, most) = (least.max(low / slope), most.min(high / slope));
            }
        }
        Ok(least..=most)
    }
}
