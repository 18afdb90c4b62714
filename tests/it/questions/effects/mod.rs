//! The estimator of causal effects.

mod coverage;
mod exact;
mod guards;
mod machinery;
mod reference;

use lacuna::question::Method;

const ADJUSTED: [Method; 4] = [Method::Regression, Method::Ipw, Method::Aipw, Method::Dr];
const ALL_WEIGHTING: (&str, &str) = ("methods", "complete-case,regression,ipw,aipw,dr");
