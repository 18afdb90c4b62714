//! Arms that do not overlap leave no method anything to compare.

use super::Analysis;
use crate::notice::{FitReason, Reason};
use crate::question::Withheld;

impl Analysis {
    /// Takes back the estimates of the methods that follow no route, and so have not been checked.
    pub(super) fn withhold_without_overlap(&mut self) {
        let Some(reason @ Reason::Fit(FitReason::NoOverlap(_))) = &self.no_route else { return };
        let mut methods = Vec::from_iter(self.estimates.drain(..).map(|estimate| estimate.method));
        methods.dedup();
        for method in methods {
            self.likelihood.forget(method);
            self.withheld.push(Withheld { method, reason: reason.clone() });
        }
    }
}
