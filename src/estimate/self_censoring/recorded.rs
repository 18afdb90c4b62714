//! Causes of going missing that have gaps themselves, under the recorded reading.

use std::sync::Arc;

use crate::fit::thresholds::{
    LARGE_WEIGHT, LEAST_BLANKS, LEAST_RECORDED, LEAST_TILTED_ROWS, WITHHOLD_SHARE,
};
use crate::fit::{Input, Rows};
use crate::identify::{AssumedRoute, Mechanism};
use crate::job::Halt;
use crate::notice::{WitnessFault, require};
use crate::question::Frame;

/// The frame and the mechanism, with what is recorded of each such cause as fully observed variables: its
/// value or a constant, and whether it is missing.
pub(super) fn with_recorded_causes(
    assumed: &AssumedRoute,
    frame: &Frame,
) -> Result<(Frame, Mechanism), Halt> {
    let mut inputs = absences(assumed, frame)?;
    for input in frame.inputs_named(&assumed.as_recorded)? {
        let mut seen = Vec::from_iter(frame.seeing(&[input]).indices().map(|row| input.cell(row)));
        let (middle, rows) = (seen.len() / 2, blanks(input, frame));
        let median = if seen.is_empty() {
            0.0
        } else {
            *seen.select_nth_unstable_by(middle, f64::total_cmp).1
        };
        inputs.push(input.filled(&rows, &vec![median; rows.len()]));
    }
    let mut mechanism = assumed.mechanism.clone();
    for input in &inputs {
        let place = mechanism.observed.len();
        mechanism.families.iter_mut().for_each(|family| family.observed.push(place));
        mechanism.observed.push(input.name().to_owned());
    }
    Ok((frame.with_inputs(inputs.into_iter().map(Arc::new)), mechanism))
}

fn blanks(input: &Input, frame: &Frame) -> Rows {
    frame.all().filter(|row| input.column.is_missing(row))
}

/// One for each different set of blanks that has rows enough, with and without the variable, to fit.
fn absences(assumed: &AssumedRoute, frame: &Frame) -> Result<Vec<Input>, Halt> {
    let (own, masses) = (frame.input(&assumed.witnesses.variable)?, frame.masses());
    let least = if frame.is_a_law() { f64::MIN_POSITIVE } else { LEAST_BLANKS };
    let (mut inputs, mut patterns, mut together) = (Vec::new(), Vec::new(), Vec::new());
    for (variable, indicator) in &assumed.absences {
        let input = frame.input(variable)?;
        let rows = blanks(input, frame);
        let [people, having] =
            [&rows, &rows.filter(|row| !own.column.is_missing(row))].map(|it| masses.count_of(it));
        // So few would have to stand for so many that no tilt could be tested.
        let is_thin =
            !frame.is_a_law() && having < LEAST_TILTED_ROWS && LARGE_WEIGHT * having < people;
        if is_thin || having < LEAST_RECORDED * people {
            together.push(input);
        } else if people >= least && !patterns.contains(&rows.to_vec()) {
            inputs.push(input.absence(indicator));
            patterns.push(rows.to_vec());
        }
    }
    let stranded = frame.people() - masses.count_of(&frame.seeing(&together));
    let names = together.iter().map(|input| input.name().to_owned()).collect();
    require!(
        stranded < least.max(WITHHOLD_SHARE * frame.people_missing(own)),
        WitnessFault::MissingTogether(names).of(&assumed.witnesses)
    );
    Ok(inputs)
}
