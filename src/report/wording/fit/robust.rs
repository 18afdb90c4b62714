//! The words for `mr`, and for the weighting of patterns.

use crate::estimate::{Candidate, Diagnostics, MultiplyRobust, PatternWeighting, Weighing};
use crate::fit::{Basis, Folds};
use crate::notice::RobustReason;
use crate::report::wording::{Voice, Worded};
use crate::text::{self, counted, list};

impl Worded for RobustReason {
    fn words(&self, voice: Voice) -> String {
        let settings = || {
            format!("{} or {}", voice.setting("response-models"), voice.setting("outcome-models"))
        };
        match self {
            Self::NotAtRandom(causes) if causes.is_empty() => {
                "The multiply robust method needs values to be missing at random, and under this graph they are not.".into()
            }
            Self::NotAtRandom(causes) => format!(
                "The multiply robust method needs what is missing to depend on recorded values alone, and under this \
                 graph it depends on {}, recorded or not.",
                text::brief_list(causes)
            ),
            Self::KnownChances => {
                "The chances of being observed are known, so dr needs no model to be right, and there are none to combine.".into()
            }
            Self::OtherQuestion => {
                "The multiply robust method is offered for means, shares and regressions only.".into()
            }
            Self::NoCandidates => format!("There is no candidate model; list one with {}.", settings()),
            Self::UnknownInput { candidate, variable, missing } => format!(
                "The candidate model {candidate} needs {variable}, which is not a variable of the graph that is known \
                 wherever {} is missing. A candidate is auto, linear, spline, saturated, trees or a formula.",
                missing.join(" or ")
            ),
            Self::UnknownTarget { candidate, expected } => format!(
                "The candidate model {candidate} must have {} on its left side, or nothing.",
                expected.join(" or ")
            ),
            Self::NotConverged(model) => {
                format!("A logistic candidate for the outcome of {model} did not converge.")
            }
            Self::TooFewRows { missing, totals, rows } => format!(
                "The candidate models give {totals} totals to reproduce, too many for the {} with {}; list fewer with {}.",
                counted(rows.round(), "row"),
                list(missing),
                settings()
            ),
            Self::NoPositiveWeights(missing) => format!(
                "No positive weights make the rows with {} match all rows in what the candidate models predict: \
                 those rows are too few, or too unlike the rest.",
                list(missing)
            ),
        }
    }
}

impl Diagnostics {
    /// On the methods that have weights of their own.
    pub(crate) fn own_weights_sentences(&self) -> Vec<String> {
        let patterns = self.pattern_weighting.iter().map(PatternWeighting::sentence);
        patterns
            .chain(self.multiply_robust.iter().map(|it| it.sentence(self.imputation.is_some())))
            .collect()
    }
}

impl Weighing {
    fn clause(&self) -> String {
        format!(
            "{}, worth {} under weights of up to {}",
            counted(self.complete_rows, "complete row"),
            text::count(self.effective_rows.round()),
            text::significant(self.largest_weight, 3)
        )
    }
}

impl PatternWeighting {
    fn sentence(&self) -> String {
        format!(
            "IPW and AIPW impute nothing: they weight {}, by a logistic model for the chance of each of the {} of gaps \
             in {}. Both are consistent only if those models are right.",
            self.weights.clause(),
            counted(self.patterns.len() as f64, "pattern"),
            text::brief_list(&self.needs)
        )
    }
}

impl MultiplyRobust {
    fn sentence(&self, is_in_copies: bool) -> String {
        let roles =
            [("being missing", &self.response_models), ("the outcome", &self.outcome_models)];
        let listed = roles.into_iter().filter(|(_, all)| !all.is_empty()).map(|(role, all)| {
            format!("for {role} ({})", Vec::from_iter(all.iter().map(candidate)).join("; "))
        });
        let (place, guarantee) = match self.is_sequential {
            true => (
                " at each visit",
                "one model for being missing is right at each visit, or one outcome model at all of them",
            ),
            false => ("", "any one candidate is right"),
        };
        let imputed = if is_in_copies { "the imputation models are right and " } else { "" };
        format!(
            "The multiply robust estimate weights {}, calibrated{place} on candidate models {}. It is consistent if \
             {imputed}{guarantee}.",
            self.weights.clause(),
            list(listed)
        )
    }
}

fn candidate(candidate: &Candidate) -> String {
    match candidate {
        Candidate::Basis(Basis::Auto) => "terms chosen from the data".into(),
        Candidate::Basis(Basis::Linear) => "linear terms".into(),
        Candidate::Basis(Basis::Spline) => "splines".into(),
        Candidate::Trees => format!("boosted trees, cross-fitted in {} folds", Folds::COUNT),
        other => other.to_string(),
    }
}
