//! Solving for the departures at which an interval's end meets the null value.

use crate::fit::false_position;
use crate::job::Cancelled;
use crate::question::Estimate;

/// The search goes out to this many times the parameter's natural scale.
const DOUBLINGS: i32 = 8;
/// Of the standard error.
const TOLERANCE: f64 = 1e-8;

/// The estimate at each departure; nothing where it cannot be computed.
pub(super) type Path<'a> = dyn FnMut(&[f64]) -> Result<Vec<Option<Estimate>>, Cancelled> + 'a;

/// Going up and going down from zero, the first departure at which the interval starts or stops
/// holding `null`. Nearest first.
pub(super) fn solve(
    path: &mut Path,
    base: &Estimate,
    null: f64,
    scale: f64,
) -> Result<Vec<f64>, Cancelled> {
    let gaps = |estimate: &Estimate| [estimate.low - null, estimate.high - null];
    let mut found = Vec::new();
    // The two directions keep step, so that their fits can be made together.
    let mut walks = Vec::from([-1.0, 1.0].map(|direction| (direction, (0.0, gaps(base)))));
    for doubling in -2..DOUBLINGS {
        let reach = scale * 2.0_f64.powi(doubling);
        let estimates = path(&Vec::from_iter(walks.iter().map(|walk| walk.0 * reach)))?;
        for ((direction, near), estimate) in std::mem::take(&mut walks).into_iter().zip(estimates) {
            let Some(estimate) = estimate else { continue };
            let far = (direction * reach, gaps(&estimate));
            // When one step passes the whole interval, the end that was nearer is met first.
            let crossed = (0..2).filter(|&end| (near.1[end] > 0.0) != (far.1[end] > 0.0));
            let Some(end) = crossed.min_by(|&a, &b| near.1[a].abs().total_cmp(&near.1[b].abs()))
            else {
                walks.push((direction, far));
                continue;
            };
            let gap = |value: f64| -> Result<_, Cancelled> {
                Ok(path(&[value])?[0].as_ref().map(|it| gaps(it)[end]))
            };
            let [near, far] = [near, far].map(|(value, gaps)| (value, gaps[end]));
            let tolerance = TOLERANCE * base.se;
            let root = false_position(gap, near, far, tolerance)?;
            // Where the gap jumps past zero there is no root.
            found.extend(root.filter(|it| it.height.abs() <= tolerance).map(|it| it.at));
        }
    }
    found.sort_by(|a: &f64, b| a.abs().total_cmp(&b.abs()));
    Ok(found)
}
