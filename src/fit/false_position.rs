//! The root of a function of one number, between two points at which its signs differ.

const MOST_STEPS: usize = 60;
/// A secant this near the root, in tolerances, is mostly rounding error.
const TOO_NEAR: f64 = 1e3;
/// A step this short, beside its place, has come to a jump or to the function's own rounding error.
const STALLED: f64 = 1e-12;

/// Where a search for a root ended.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Crossing {
    /// The last place that was tried.
    pub at: f64,
    /// The function there. It is past the tolerance if the function jumps across zero, or is too rough.
    pub height: f64,
    pub slope: f64,
}

/// False position with Anderson and Björck's rule, from two pairs of a place and a height. Nothing is
/// returned if `height` has no value somewhere on the way.
pub(crate) fn false_position<E>(
    mut height: impl FnMut(f64) -> Result<Option<f64>, E>,
    mut far: (f64, f64),
    near: (f64, f64),
    tolerance: f64,
) -> Result<Option<Crossing>, E> {
    let slope = (near.1 - far.1) / (near.0 - far.0);
    let mut near = Crossing { at: near.0, height: near.1, slope };
    for _ in 0..MOST_STEPS {
        if near.height.abs() <= tolerance {
            break;
        }
        let step = near.height * (near.at - far.0) / (near.height - far.1);
        if step.abs() <= STALLED * near.at.abs() {
            break;
        }
        let Some(next) = height(near.at - step)? else { return Ok(None) };
        let is_steady = near.height.abs() > TOO_NEAR * tolerance;
        let slope = if is_steady { (near.height - next) / step } else { near.slope };
        if (next < 0.0) == (near.height < 0.0) {
            let shrink = 1.0 - next / near.height;
            far.1 *= if shrink > 0.0 { shrink } else { 0.5 };
        } else {
            far = (near.at, near.height);
        }
        near = Crossing { at: near.at - step, height: next, slope };
    }
    Ok(Some(near))
}

#[cfg(test)]
mod tests {
    use std::convert::Infallible;

    use super::*;

    fn between(from: f64, to: f64, function: impl Fn(f64) -> f64) -> Crossing {
        let height = |x| Ok::<_, Infallible>(Some(function(x)));
        false_position(height, (from, function(from)), (to, function(to)), 1e-10).unwrap().unwrap()
    }

    #[test]
    fn a_bent_function_gives_its_root_and_slope_from_either_side() {
        for (from, to) in [(0.0, 5.0), (5.0, 0.0)] {
            let found = between(from, to, |x| x.exp() - 2.0);
            assert!((found.at - 2.0_f64.ln()).abs() < 1e-10 && (found.slope - 2.0).abs() < 0.01);
        }
    }

    #[test]
    fn a_jump_across_zero_shows_in_the_height() {
        assert_eq!(between(0.0, 1.0, |x| if x < 0.3 { -1.0 } else { 1.0 }).height.abs(), 1.0);
    }
}
