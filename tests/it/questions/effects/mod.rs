//! The estimator of causal effects.

mod coverage;
mod exact;
mod guards;
mod machinery;
mod reference;

use lacuna::question::{Estimand, Method};
use lacuna::study::Study;

const ADJUSTED: [Method; 4] = [Method::Regression, Method::Ipw, Method::Aipw, Method::Dr];
const ALL_WEIGHTING: (&str, &str) = ("methods", "complete-case,regression,ipw,aipw,dr");

/// With the confounders of each treatment that its graph gives.
fn confounded_by(mut study: Study, sets: &[&[&str]]) -> Study {
    if let Some(Estimand::Effect(effect)) = &mut study.estimand {
        effect.confounders =
            sets.iter().map(|set| set.iter().map(|&it| it.into()).collect()).collect();
    }
    study
}
