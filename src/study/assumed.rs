//! A question that the graph leaves unidentified, answered through its shadows and instruments.

use super::{Analysis, Bounds, Prepared, Study};
use crate::estimate::{Gamma, InvertedInterval, SelfCensoring, instrument_bounds};
use crate::identify::AssumedRoute;
use crate::job::{Cancelled, Halt, Job};
use crate::notice::{Reason, WitnessFault, Witnesses};
use crate::question::{Method, Term, TermId};

/// What the witnesses show, even where they are too weak to give an estimate.
#[derive(Clone, Debug, PartialEq)]
pub struct Witnessed {
    pub gamma: Gamma,
    /// Those of `dr` first.
    pub intervals: Vec<InvertedInterval>,
}

impl Witnessed {
    pub(crate) fn interval(&self, term: TermId) -> Option<&InvertedInterval> {
        self.intervals.iter().find(|it| it.term_id == term)
    }
}

impl Prepared {
    /// Known chances of responding need no witness.
    pub(super) fn assumed_route(&self) -> Option<&AssumedRoute> {
        let route = self.identification.estimand.as_ref()?.with_assumption.as_ref();
        route.filter(|_| self.settings.response_probability.is_none())
    }

    /// Nothing without an instrument that bounds this question, or a range that bounds its outcome.
    pub(super) fn instrument_bounds(
        &self,
        study: &Study,
        term: &Term,
        job: &Job,
    ) -> Result<Option<Result<Bounds, Reason>>, Cancelled> {
        let route = self.assumed_route().filter(|route| route.bounding.is_some());
        let score = self.score.as_ref().filter(|score| score.traits().averages_outcome);
        let Some((route, score)) = route.zip(score) else { return Ok(None) };
        let range = study.options.sensitivity.range.map(|[low, high]| (low, high));
        let found = Halt::split(instrument_bounds(route, score, term, range, self.context(job)))?;
        let bounds = |[low, high, interval_low, interval_high]: [f64; 4]| Bounds {
            low,
            high,
            interval_low,
            interval_high,
        };
        Ok(Some(found.map(bounds)))
    }
}

impl Analysis {
    pub(crate) fn witnesses(&self) -> Option<&Witnesses> {
        let route = self.identification.estimand.as_ref()?.with_assumption.as_ref()?;
        Some(&route.witnesses)
    }

    /// Answers `methods` through the witnesses, or gives them back if there are none.
    pub(super) fn add_witnessed(
        &mut self,
        methods: Vec<Method>,
        prepared: &Prepared,
        job: &Job,
    ) -> Result<Vec<Method>, Cancelled> {
        let Some((route, score)) = prepared.assumed_route().zip(prepared.score.as_ref()) else {
            return Ok(methods);
        };
        let (served, rest): (Vec<_>, Vec<_>) =
            methods.into_iter().partition(|method| SelfCensoring::METHODS.contains(method));
        for method in rest {
            self.record(method, Err(WitnessFault::OtherMethod.of(&route.witnesses).into()))?;
        }
        if served.is_empty() {
            return Ok(Vec::new());
        }
        let terms = (&self.terms[..], &self.terms[self.headline]);
        let estimates =
            match SelfCensoring::find(route, score, terms, &served, prepared.context(job)) {
                Ok(SelfCensoring { estimates, intervals, gamma, diagnostics, warnings }) => {
                    (self.witnessed, self.diagnostics) =
                        (Some(Witnessed { gamma, intervals }), diagnostics);
                    self.warn(warnings);
                    estimates
                }
                Err(halt) => vec![Err(halt); served.len()],
            };
        served.into_iter().zip(estimates).try_for_each(|(method, own)| self.record(method, own))?;
        Ok(Vec::new())
    }
}
