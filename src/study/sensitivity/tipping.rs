//! Solving for the departures at which an interval's end meets the null value, or jumps past it.

use std::cell::Cell;

use itertools::Itertools;

use crate::fit::false_position;
use crate::job::Cancelled;

/// The search goes out to this many times the parameter's natural scale.
const DOUBLINGS: i32 = 8;
/// Of the standard error.
const TOLERANCE: f64 = 1e-8;
/// An end that moves smoothly takes about half as many.
const MOST_SECANTS: usize = 14;
/// Enough to place a jump to the four digits that are shown.
const MOST_HALVINGS: usize = 16;
const JUMP_PRECISION: f64 = 5e-5;

/// How far the interval's low and high ends lie above the null value.
pub(super) type Ends = [f64; 2];
type Tried = (f64, Ends);

/// The ends at each departure; nothing where they cannot be computed.
pub(super) type Path<'a> = dyn FnMut(&[f64]) -> Result<Vec<Option<Ends>>, Cancelled> + 'a;

/// Going up and going down from zero, the first departure at which the interval starts or stops
/// holding the null value. Nearest first. If it has done so at any departure that is in `tried`,
/// or that the search tries, one is found.
pub(super) fn solve(
    path: &mut Path,
    (at_zero, se): (Ends, f64),
    mut tried: Vec<Tried>,
    scale: f64,
) -> Result<Vec<f64>, Cancelled> {
    let has_tipped = |it: &Tried| crossed(at_zero, it.1).next().is_some();
    // The two directions keep step, so that their fits can be made together.
    let mut sizes = vec![-scale / 4.0, scale / 4.0];
    for _ in -2..DOUBLINGS {
        let is_short_of = |size: f64, it: &Tried| (0.0..=1.0).contains(&(it.0 / size));
        sizes.retain(|&size| !tried.iter().any(|it| is_short_of(size, it) && has_tipped(it)));
        let ends = path(&sizes)?;
        let found = Vec::from_iter(sizes.iter().zip(ends).filter_map(|(&at, it)| Some((at, it?))));
        sizes = found.iter().filter(|it| !has_tipped(it)).map(|it| 2.0 * it.0).collect();
        tried.extend(found);
    }
    tried.sort_by(|a, b| a.0.abs().total_cmp(&b.0.abs()));
    let mut found = Vec::new();
    for direction in [-1.0, 1.0] {
        let side = tried.iter().copied().filter(|it| it.0 * direction > 0.0);
        let mut steps = [(0.0, at_zero)].into_iter().chain(side).tuple_windows();
        if let Some((near, far)) = steps.find(|(_, far)| has_tipped(far)) {
            found.push(between(path, near, far, TOLERANCE * se)?);
        }
    }
    found.sort_by(|a: &f64, b| a.abs().total_cmp(&b.abs()));
    Ok(found)
}

fn crossed(before: Ends, after: Ends) -> impl Iterator<Item = usize> {
    (0..2).filter(move |&end| (before[end] > 0.0) != (after[end] > 0.0))
}

/// Where there is no root, as at a jump or a fit that fails, this is the nearest departure that is
/// known to have tipped.
fn between(path: &mut Path, near: Tried, far: Tried, tolerance: f64) -> Result<f64, Cancelled> {
    // When one step passes the whole interval, the end that was nearer is met first.
    let nearer =
        crossed(near.1, far.1).min_by(|&a, &b| near.1[a].abs().total_cmp(&near.1[b].abs()));
    let end = nearer.unwrap_or_default();
    let [near, far] = [near, far].map(|(size, ends)| (size, ends[end]));
    let (held, tipped) = (Cell::new(near.0), Cell::new(far.0));
    let mut height = |size: f64| -> Result<_, Cancelled> {
        let height = path(&[size])?[0].map(|ends| ends[end]);
        Ok(height
            .inspect(|&it| if (it > 0.0) == (near.1 > 0.0) { &held } else { &tipped }.set(size)))
    };
    let mut secants = 0..MOST_SECANTS;
    let by_secant = |size: f64| match secants.next() {
        Some(_) if size.is_finite() => height(size),
        _ => Ok(None),
    };
    let root = false_position(by_secant, near, far, tolerance)?;
    if let Some(root) = root.filter(|it| it.height.abs() <= tolerance) {
        return Ok(root.at);
    }
    for _ in 0..MOST_HALVINGS {
        let is_placed = (1.0 - held.get() / tipped.get()).abs() < JUMP_PRECISION;
        if is_placed || height(held.get().midpoint(tipped.get()))?.is_none() {
            break;
        }
    }
    Ok(tipped.get())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// For an interval whose high end stays above the null value.
    fn tipping(low: impl Fn(f64) -> Option<f64>, grid: &[f64]) -> Vec<f64> {
        let ends = |size: f64| low(size).map(|low| [low, 9.0]);
        let tried = grid.iter().map(|&size| (size, ends(size).unwrap())).collect();
        let mut path = |sizes: &[f64]| Ok(sizes.iter().map(|&size| ends(size)).collect());
        solve(&mut path, (ends(0.0).unwrap(), 1.0), tried, 1.0).unwrap()
    }

    fn assert_near(found: &[f64], expected: &[f64], tolerance: f64) {
        assert_eq!(found.len(), expected.len(), "{found:?}");
        assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < tolerance), "{found:?}");
    }

    #[test]
    fn a_smooth_end_gives_its_roots_nearest_first() {
        assert_near(&tipping(|x| Some((3.0 - x) * (x + 5.0)), &[]), &[3.0, -5.0], 1e-8);
        assert_near(&tipping(|x| Some(1.0 + x * x), &[]), &[], 0.0);
    }

    #[test]
    fn an_end_that_jumps_past_the_null_tips_where_it_jumps() {
        for after in [-1e-3, -1.0, -1e6, f64::NEG_INFINITY] {
            let found = tipping(|x| Some(if x < 1.3 { 1.0 } else { after }), &[]);
            assert_near(&found, &[1.3], 1e-4);
        }
    }

    #[test]
    fn fits_that_fail_on_the_way_hide_no_change() {
        let low = |x: f64| (!(2.5..3.5).contains(&x)).then_some(3.0 - x);
        assert_near(&tipping(low, &[]), &[4.0], 1e-12);
    }

    #[test]
    fn a_change_that_only_the_grid_shows_is_found() {
        let dip = |x: f64| Some(((x - 0.75).abs() - 0.05).min(0.1));
        assert_near(&tipping(dip, &[]), &[], 0.0);
        assert_near(&tipping(dip, &[0.75]), &[0.7], 1e-7);
    }
}
