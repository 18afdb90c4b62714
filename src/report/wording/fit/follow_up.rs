//! The words for facts about the time to an event.

use super::{Voice, Worded};
use crate::notice::{FollowUpNotice, FollowUpReason};
use crate::text::{self, counted, list};

fn with(group: Option<&String>) -> String {
    group.map(|group| format!(" with {group}")).unwrap_or_default()
}

impl FollowUpNotice {
    pub(super) fn code(&self) -> &'static str {
        match self {
            Self::FewEvents { .. } => "few-events",
            Self::PastFollowUp { .. } => "past-follow-up",
            Self::FewAtRisk { .. } => "few-at-risk",
        }
    }
}

impl Worded for FollowUpNotice {
    fn words(&self, _: Voice) -> String {
        match self {
            Self::FewEvents { events, coefficients } => format!(
                "The rows with every predictor have only {} for {}, so the hazard ratios may be too far from 1.",
                counted(*events, "event"),
                counted(*coefficients as f64, "coefficient")
            ),
            Self::PastFollowUp { group, times, longest } => format!(
                "No row{} was followed past {}, so there is no estimate at {}.",
                with(group.as_ref()),
                text::number(*longest),
                list(times.iter().map(f64::to_string))
            ),
            Self::FewAtRisk { group, time, people } => format!(
                "At {time} the estimate rests on only {}{} still at risk, so its interval may be too narrow.",
                counted(*people, "row"),
                with(group.as_ref())
            ),
        }
    }
}

impl Worded for FollowUpReason {
    fn words(&self, voice: Voice) -> String {
        match self {
            Self::NoEvents(event) => {
                format!("None of the rows that can be used has the event {event}.")
            }
            Self::NoMaximum => {
                "The Cox model has no finite solution: the predictors settle the order of \
                the events, as when a level has none."
                    .into()
            }
            Self::NegativeRiskSets => {
                "This method gives some rows negative weights, which cancel too much \
                of those at risk; ipw has positive weights."
                    .into()
            }
            Self::Undefined(term) => format!("Once shifted, {term} is no number in some rows."),
            Self::PastCompleteRows(term) => format!(
                "None of the complete rows was followed long enough for the estimate {term}; ask for an earlier time with {}.",
                voice.setting("at")
            ),
            Self::NoOutcomeModel => {
                "This method rests on outcome models alone, and those only approximate \
                a censored time to an event."
                    .into()
            }
            Self::NoLikelihood => {
                "The joint model of em and bayes would take censored times for ordinary \
                numbers; dr and mi allow for censoring."
                    .into()
            }
            Self::ShiftOfFollowUp(variable) => format!(
                "{variable} says how follow-up ended, which a shift cannot describe; a tilt (gamma) can."
            ),
        }
    }
}
