//! Choosing among the routes that the graph allows, by counts and never by the answers.

use crate::choice::choices;
use std::collections::HashMap;

use super::Prepared;
use crate::estimate::{Copies, Findings, Fitted, Pictures};
use crate::fit::thresholds::{
    LEAST_DROPOUT, LEAST_USED, MANY_PATTERNS, PEOPLE_PER_VARIABLE, PLENTY_PER_VARIABLE,
};
use crate::graph::Reading;
use crate::identify::{Dropout, Mechanism, Route};
use crate::job::{Halt, Job};
use crate::notice::{StudyReason, require};
use crate::question::{Estimand, Frame, Method, Score, Term};

choices! {
    /// How the user wants `dr` found.
    RouteChoice, "a route":
    /// From complete rows, by any of the routes that weight them.
    OddsRatios = "odds-ratios",
    Imputation = "imputation",
}

/// A route whose models have been fitted, and found to have support.
pub(crate) enum Carried<'a> {
    Direct(Box<Fitted<'a>>),
    OnCopies(Box<Copies<'a>>),
}

impl Carried<'_> {
    pub(crate) fn find(
        self,
        methods: &[Method],
        terms: &[Term],
        with_odds_ratios: bool,
    ) -> Result<Findings, Halt> {
        match self {
            Self::Direct(fitted) => fitted.find(methods, terms, with_odds_ratios),
            Self::OnCopies(copies) => copies.find(methods, terms, with_odds_ratios),
        }
    }

    pub(crate) fn pictures(&self) -> Result<Pictures, Halt> {
        match self {
            Self::Direct(fitted) => fitted.pictures(),
            Self::OnCopies(copies) => copies.pictures(),
        }
    }

    /// The best method that it offers.
    pub(crate) fn best_method(&self) -> Method {
        match self {
            Self::Direct(fitted) => fitted.best_method(),
            Self::OnCopies(_) => Method::Dr,
        }
    }
}

impl Prepared {
    /// The first route that the data support, or the reason that the best one fails.
    pub(crate) fn carry_out<'a>(&'a self, job: &'a Job) -> Result<(&'a Route, Carried<'a>), Halt> {
        let (Some(answer), Some(estimand), Some(score)) =
            (&self.identification.estimand, &self.estimand, &self.score)
        else {
            return Err(StudyReason::NoQuestion.into());
        };
        let may_weigh = self.route_choice.is_none() && self.no_complete_cases.is_none();
        let mut first_reason = None;
        for route in self.ranked_routes(&answer.routes, score)? {
            let context = self.context(job);
            let carried = match route {
                Route::Imputation(guide) => Copies::new(guide, estimand, score, None, context)
                    .map(|it| Carried::OnCopies(Box::new(it.weighing_patterns(may_weigh)))),
                _ => Fitted::new(route, score, context).map(Box::new).map(Carried::Direct),
            };
            match carried {
                Ok(carried) => return Ok((route, carried)),
                Err(Halt::Cancelled) => return Err(Halt::Cancelled),
                Err(reason) => first_reason = first_reason.or(Some(reason)),
            }
        }
        Err(first_reason.unwrap_or_else(|| answer.why.clone().into()))
    }

    /// The mechanism under which the question's variables can be imputed.
    pub(crate) fn guide(&self) -> Option<&Mechanism> {
        self.identification.estimand.as_ref()?.routes.iter().find_map(|route| match route {
            Route::Imputation(mechanism) => Some(mechanism),
            _ => None,
        })
    }

    fn ranked_routes<'a>(
        &'a self,
        allowed: &'a [Route],
        score: &Score,
    ) -> Result<Vec<&'a Route>, Halt> {
        let is_imputation = |route: &Route| matches!(route, Route::Imputation(_));
        let mut routes: Vec<&Route> = self.staged.iter().chain(allowed).collect();
        let has_gaps =
            score.seen.len() < self.frame.all().len() || self.no_complete_cases.is_some();
        let (guide, choice) = (self.guide(), self.route_choice);
        if allowed.is_empty() {
            return Ok(routes);
        } else if self.settings.response_probability.is_some() {
            // Known chances need no route, so any stands in.
            let direct = routes.into_iter().find(|it| !is_imputation(it));
            return Ok(vec![direct.unwrap_or(&Route::CompleteCases)]);
        } else if !has_gaps {
            routes.retain(|route| !is_imputation(route));
        } else if choice == Some(RouteChoice::Imputation)
            || self.no_complete_cases.is_some() && choice.is_none()
        {
            routes.retain(|route| is_imputation(route));
            require!(!routes.is_empty(), StudyReason::NoImputationRoute);
        } else if choice == Some(RouteChoice::OddsRatios) {
            routes.retain(|route| {
                !is_imputation(route) && (**route != Route::CompleteCases || guide.is_none())
            });
            if routes.is_empty() {
                return Err(StudyReason::NoOddsRatioRoute.into());
            } else if let Some(reason) = &self.no_complete_cases {
                return Err(Halt::from(reason.clone()));
            }
        } else if guide.is_some_and(|guide| self.prefers_imputation(routes[0], guide, score)) {
            routes.sort_by_key(|route| !is_imputation(route));
        }
        Ok(routes)
    }

    /// Whether imputation under `guide` should be tried before `best`, the graph's first route.
    fn prefers_imputation(&self, best: &Route, guide: &Mechanism, score: &Score) -> bool {
        let frame = &self.frame;
        let has_gaps = |name: &String| frame.has_gaps(name);
        // Any route that one more blank would replace must be the imputation route's own special case.
        let predictors = self.estimand.as_ref().map(Estimand::conditioned_on).unwrap_or_default();
        match (best, self.reading) {
            (Route::Dropout(Dropout { is_staged: true, .. }), _) => false,
            (Route::Dropout(dropout), Reading::Recorded) => {
                let blanks =
                    |name: &String| frame.input(name).map_or(0.0, |it| frame.people_missing(it));
                let stray =
                    dropout.visits.iter().rev().nth(1).is_some_and(|visit| {
                        blanks(&visit.variable) < LEAST_DROPOUT * frame.people()
                    });
                stray || predictors.iter().any(has_gaps)
            }
            (Route::OddsRatios(_), Reading::Recorded) => {
                guide.partial.iter().filter(|name| has_gaps(name)).count() > 1
            }
            (Route::OddsRatios(mechanism), Reading::TrueValues) => {
                strains_complete_rows(mechanism, score, frame)
            }
            _ => false,
        }
    }
}

/// Complete rows are few, patterns are many and thin, or much of what was recorded would go unused.
fn strains_complete_rows(mechanism: &Mechanism, score: &Score, frame: &Frame) -> bool {
    let Ok(partial) = frame.inputs_named(&mechanism.partial) else { return false };
    // Fractional counts describe a law, in which no pattern is thin.
    if partial.len() < 2 || frame.is_a_law() {
        return false;
    }
    let mut patterns: HashMap<u64, f64> = HashMap::new();
    for row in frame.all().indices() {
        let gaps = partial.iter().map(|input| u64::from(input.column.is_missing(row)));
        let pattern = gaps.fold(0, |pattern, gap| pattern << 1 | gap);
        *patterns.entry(pattern).or_default() += frame.masses().count(row);
    }
    let (complete, variables) =
        (patterns.remove(&0).unwrap_or(0.0), (mechanism.observed.len() + partial.len()) as f64);
    let thin =
        patterns.values().filter(|&&people| people < PEOPLE_PER_VARIABLE * variables).count();
    let is_wasteful = complete < LEAST_USED * frame.masses().count_of(&score.seen);
    complete < PEOPLE_PER_VARIABLE * variables
        || complete < PLENTY_PER_VARIABLE * variables
            && (is_wasteful || patterns.len() >= MANY_PATTERNS && 3 * thin >= patterns.len())
}
