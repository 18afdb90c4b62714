//! The methods that the imputation route answers without its copies, or not at all.

use super::Copies;
use crate::estimate::fitted::Findings;
use crate::estimate::pattern_plan::Plan;
use crate::estimate::pattern_weights::PatternWeights;
use crate::identify::Route;
use crate::job::{Cancelled, Halt};
use crate::notice::{FitReason, RobustReason};
use crate::question::{Method, Term};

impl Copies<'_> {
    /// Lets `ipw` and `aipw` weight the complete rows, where the counts allow.
    pub(crate) fn weighing_patterns(self, may_weigh_patterns: bool) -> Self {
        Self { may_weigh_patterns, ..self }
    }

    /// Each of `methods` for `terms`.
    pub(crate) fn find(
        &self,
        methods: &[Method],
        terms: &[Term],
        with_odds_ratios: bool,
    ) -> Result<Findings, Halt> {
        let (mut weights, unseen) = (self.pattern_weights(methods)?, self.unseen_causes());
        let direct = |&method: &Method| match &mut weights {
            Some(weights) if method.can_weigh_patterns() => Some(weights.estimates(method, terms)),
            _ if method == Method::Mr && !unseen.is_empty() => {
                Some(Err(FitReason::from(RobustReason::NotAtRandom(unseen.clone())).into()))
            }
            _ => None,
        };
        let direct = Vec::from_iter(methods.iter().map(direct));
        let rest = methods.iter().zip(&direct).filter(|(_, own)| own.is_none());
        let rest = Vec::from_iter(rest.map(|(&method, _)| method));
        let mut found = self.find_in_copies(&rest, terms, with_odds_ratios)?;
        let mut pooled = std::mem::take(&mut found.estimates).into_iter();
        found.estimates =
            direct.into_iter().filter_map(|own| own.or_else(|| pooled.next())).collect();
        // One copy's weights are not worth reporting when another copy had none.
        let has_failed =
            |(&method, own): (&Method, &Result<_, _>)| method == Method::Mr && own.is_err();
        found
            .diagnostics
            .multiply_robust
            .take_if(|_| methods.iter().zip(&found.estimates).any(has_failed));
        found.diagnostics.pattern_weighting = weights.map(|weights| weights.summary());
        Ok(found)
    }

    /// The weight of each row of the frame, if `method` weights the complete rows.
    pub(crate) fn direct_weights(&self, method: Method) -> Result<Option<Vec<f64>>, Halt> {
        self.pattern_weights(&[method])?.map(|mut it| it.row_weights(method)).transpose()
    }

    fn pattern_weights(&self, methods: &[Method]) -> Result<Option<PatternWeights<'_>>, Cancelled> {
        // Hazards describe dropout better than a chance for each pattern does, unless both are tables.
        let is_dropout =
            matches!(self.layout.route, Route::Dropout(_)) && !self.imputer.has_limit();
        if !self.may_weigh_patterns
            || is_dropout
            || !methods.iter().any(|it| it.can_weigh_patterns())
        {
            return Ok(None);
        }
        match Halt::split(Plan::new(self.mechanism, self.score, self.context))? {
            Ok(Some(plan)) => PatternWeights::fit(plan, self.score, self.context),
            _ => Ok(None),
        }
    }

    /// The variables whose unrecorded values bear on what is missing.
    fn unseen_causes(&self) -> Vec<String> {
        let is_unseen = |&(place, name): &(usize, &String)| {
            self.mechanism.informing(place) != 0 && self.context.frame.has_gaps(name)
        };
        let all = self.mechanism.partial.iter().enumerate();
        all.filter(is_unseen).map(|(_, name)| name.clone()).collect()
    }
}
