//! Questions about the time to an event, which censoring cuts short for some.
//!
//! Their equations tie rows together through the risk sets. They are still functions of one weighted
//! distribution, so every method that amounts to weights serves them.

mod cox;
mod forecast;
mod partial_likelihood;
mod product_limit;
mod residuals;
mod risk_sets;
mod survival;
mod tally;

pub(super) use self::cox::CoxRegression;
pub(crate) use self::forecast::Forecast;
pub(super) use self::survival::SurvivalShares;
pub use self::tally::{AtRisk, Tally};
use super::timeline::Followed;
use super::{Dispersion, Score, Traits};

const TRAITS: Traits = Traits {
    family: None,
    averages_outcome: false,
    has_slopes: false,
    models_an_event: false,
    is_linear: false,
    is_linear_in_outcome: false,
    allows_for_leverage: false,
    dispersion: Dispersion::Unmodelled,
};

fn followed(score: &Score) -> &Followed {
    score.followed.as_ref().expect("binding a time to an event sets it")
}
