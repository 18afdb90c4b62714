//! The words for MMRM and for reference-based estimates.

use super::{Voice, Worded};
use crate::choice::{AfterDropout, Method};
use crate::notice::TrialReason;
use crate::study::{Arm, Trial};
use crate::text::{brief_list, list};

impl Worded for TrialReason {
    #[rustfmt::skip]
    fn words(&self, voice: Voice) -> String {
        match self {
            Self::OtherQuestion => format!(
                "The model of the visits is for a number with more than two values, and needs a linear regression, such as {}, or {} with {}.",
                voice.set("regress", "y ~ arm + baseline"), voice.setting("mean"), voice.setting("by")
            ),
            Self::NoVisits(outcome) => format!(
                "The graph has no other visit of {outcome}; list the visits in order with {}, or read a long file with {} and {}.",
                voice.setting("visits"), voice.setting("subject"), voice.setting("visit")
            ),
            Self::GapsInPredictors(names) => format!("The model of the visits needs {} for everybody, and some people have gaps there.", brief_list(names)),
            Self::NoValueAt(visit) => format!("Every visit is transformed as the outcome is, and that gives no number for some values of {visit}."),
            Self::ArmInAnExpression(arm) => format!("A predictor is computed from {arm} and another column; write it as an interaction, such as {arm}:age."),
            Self::NotAtRandom => "The model of the visits is fitted as if values were missing at random, and the graph says that they may not be.".into(),
            Self::LeavesOutCauses(names) => format!("The graph ties {} both to the visits and to who misses them, and the model of the visits has only the question's predictors.", brief_list(names)),
            Self::UnequalSampling => "Its error is for independent people who count equally, so it cannot allow for weights, clusters or strata.".into(),
            Self::Strata(name) => format!("The jackknife cannot allow for strata; make {name} a predictor in place of {}.", voice.setting("strata")),
            Self::NoWholePeople => "The model of the visits needs counts that are whole numbers of people, and at most 5 million of them.".into(),
            Self::TooLarge { visits, coefficients } => format!("A model of {visits} visits with {coefficients} coefficients at each would take too long to fit."),
            Self::NoInformation { visit, term } => format!("The people who have {visit} cannot show its coefficient for {term}."),
            Self::NoCovariance => "The visits' covariance cannot be estimated: too few people have some pair of them, or one follows from the others.".into(),
            Self::NoJackknife => "With some people left out the visits' covariance cannot be estimated, so the jackknife gives no error.".into(),
            Self::NoArms => format!("The question compares no arms; make them a predictor, or name them with {}.", voice.setting("by")),
            Self::NoReference { arm, levels } => format!(
                "No reference arm is named; add {}, where the levels of {arm} are {}.",
                voice.set("reference", &format!("{arm}=LEVEL")), brief_list(levels)
            ),
            Self::SeveralReferences(names) => format!("A reference level is named for {}; put the one that holds the arms first in the formula.", list(names)),
            Self::EmptyReference { arm, level } => format!("Nobody in the population has {arm}={level}, the reference arm."),
            Self::AssumesOtherwise => format!("This would take people who left to be missing at random, and {} says otherwise.", voice.setting("after-dropout")),
            Self::CannotDepart(methods) => format!(
                "No shift or tilt can be followed by {}; give {} one of dr, aipw, ipw and regression, or em where that is a trial's MMRM.",
                list(methods.iter().map(|it| it.name())), voice.setting("methods")
            ),
            Self::CannotTilt(Method::Regression) => "There is no tilt (gamma), since regression does not weight by the odds of being missing; dr, aipw and ipw do.".into(),
            Self::CannotTilt(_) => "There is no tilt (gamma), since the model of the visits has no odds of being missing; dr, aipw and ipw have.".into(),
        }
    }
}

impl Arm {
    /// "arm=placebo".
    pub(crate) fn reference(&self) -> String {
        format!("{}={}", self.column, self.reference)
    }

    /// What is taken to happen to those who leave, with no full stop.
    pub(crate) fn fate(&self, assumed: AfterDropout) -> String {
        let reference = self.reference();
        match assumed {
            AfterDropout::Jump => {
                format!("people who leave lose any difference from those with {reference} at once")
            }
            AfterDropout::Copy => format!(
                "people who leave go on like those with {reference} who had the same values until then"
            ),
            AfterDropout::Increments => format!(
                "people who leave keep the difference that they had reached, and then change as those with {reference} do"
            ),
        }
    }

    pub(crate) fn assumption(&self, assumed: AfterDropout) -> String {
        format!("Assumes {}: {}.", assumed.method().title().to_lowercase(), self.fate(assumed))
    }

    pub(crate) fn what_stays_at_random(&self) -> String {
        format!(
            "Gaps between visits, and dropout with {}, are missing at random.",
            self.reference()
        )
    }
}

impl Trial {
    /// What its model assumes beyond the graph, if anything.
    pub(crate) fn added_assumption(&self) -> Option<String> {
        (!self.left_out.is_empty()).then(|| {
            format!(
                "The model of the visits leaves out {}, and so assumes that who misses a visit depends only on {} and the recorded visits.",
                brief_list(&self.left_out),
                self.predictors.join(", ")
            )
        })
    }
}
