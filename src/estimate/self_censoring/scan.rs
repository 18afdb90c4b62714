//! A first look at every value of γ that the rows can test.

use rayon::prelude::*;

use super::equations::{Equations, Probe};
use super::tilted::Tilted;
use crate::fit::thresholds::LEAST_TILTED_ROWS;
use crate::job::{Cancelled, Halt};
use crate::question::Method;

pub(super) const FURTHEST: f64 = 9.0;
/// The sizes of γ on each side of zero, between two values of the variable or else for two of its
/// standard deviations.
const SIZES: [f64; 10] = [0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 4.0, 5.0, 6.5, FURTHEST];
/// Large data are scanned on about this many rows first.
const THINNED_ROWS: usize = 10_000;
/// A statistic this large in some of the rows will not be accepted in all of them.
const BEYOND_DOUBT: f64 = 5.0;

/// One value of γ, with a probe for each method whose equations could be solved there.
struct Look {
    gamma: f64,
    probes: Vec<Option<Probe>>,
}

/// For each method, probes in rising order, as far on each side as the weights leave enough rows. A
/// variable with two values, `span` apart, is followed until one of them has all the weight.
pub(super) fn scan(
    equations: &Equations,
    methods: &[Method],
    span: Option<f64>,
    is_a_law: bool,
) -> Result<Vec<Vec<Probe>>, Halt> {
    let unit = span.unwrap_or_else(|| 2.0 * equations.deviation()).recip();
    let least = if span.is_some() || is_a_law { 0.0 } else { LEAST_TILTED_ROWS };
    let walk = |equations: &Equations| -> Result<Vec<Look>, Halt> {
        let side = |sign: f64| -> Result<Vec<Look>, Cancelled> {
            let at = |size| {
                Ok(Halt::split(look(equations, methods, sign * size * unit, least))?.ok().flatten())
            };
            SIZES.into_iter().map(at).map_while(Result::transpose).collect()
        };
        let centre = look(equations, methods, 0.0, least)?;
        let (below, above) = rayon::join(|| side(-1.0), || side(1.0));
        Ok(below?.into_iter().rev().chain(centre).chain(above?).collect())
    };
    let rough = equations.thinned(THINNED_ROWS).map(|few| Halt::split(walk(&few))).transpose()?;
    let looks = match rough.and_then(Result::ok).filter(|rough| rough.len() > SIZES.len()) {
        Some(rough) => confirmed(equations, methods, &rough)?,
        None => walk(equations)?,
    };
    let of_method = |place: usize| looks.iter().filter_map(|it| it.probes[place].clone()).collect();
    Ok((0..methods.len()).map(of_method).collect())
}

/// Nothing where the weights are worth fewer rows than `least`.
fn look(
    equations: &Equations,
    methods: &[Method],
    gamma: f64,
    least: f64,
) -> Result<Option<Look>, Halt> {
    let mut tilted = Tilted::new(equations, gamma)?;
    if tilted.effective_rows() < least {
        return Ok(None);
    }
    // Few of these are accepted, and their influences would take as much room as the data.
    let probe = |&method: &Method| {
        Ok(Halt::split(tilted.probe(method))?.ok().map(|it| Probe { influence: None, ..it }))
    };
    let probes = methods.iter().map(probe).collect::<Result<_, Cancelled>>()?;
    Ok(Some(Look { gamma, probes }))
}

/// A scan of some rows, repeated on all of them wherever it leaves any doubt or passes a root.
fn confirmed(
    equations: &Equations,
    methods: &[Method],
    rough: &[Look],
) -> Result<Vec<Look>, Cancelled> {
    let signs = |look: &Look| -> Vec<Option<bool>> {
        look.probes.iter().map(|probe| probe.as_ref().map(|it| it.statistic > 0.0)).collect()
    };
    let again = |(place, own): (usize, &Look)| {
        let is_far = own
            .probes
            .iter()
            .all(|it| it.as_ref().is_some_and(|it| it.statistic.abs() > BEYOND_DOUBT));
        let around = &rough[place.saturating_sub(1)..rough.len().min(place + 2)];
        if is_far && around.iter().all(|other| signs(other) == signs(own)) {
            return Ok(Some(Look { gamma: own.gamma, probes: own.probes.clone() }));
        }
        Ok(Halt::split(look(equations, methods, own.gamma, 0.0))?.ok().flatten())
    };
    let looks: Result<Vec<_>, Cancelled> = rough.par_iter().enumerate().map(again).collect();
    Ok(looks?.into_iter().flatten().collect())
}
