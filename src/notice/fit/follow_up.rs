//! Facts about questions on the time to an event. A group is such as `arm=b`, or nothing for everybody.

#[derive(Clone, Debug, PartialEq)]
#[rustfmt::skip]
pub enum FollowUpNotice {
    /// Among the people who have the question's variables.
    FewEvents { events: f64, coefficients: usize },
    PastFollowUp { group: Option<String>, times: Vec<f64>, longest: f64 },
    FewAtRisk { group: Option<String>, time: f64, people: f64 },
}

#[derive(Clone, Debug, PartialEq)]
pub enum FollowUpReason {
    /// With the event's condition.
    NoEvents(String),
    /// No coefficient is finite.
    NoMaximum,
    NegativeRiskSets,
    /// A shift has taken this predictor to where it has no value.
    Undefined(String),
    /// The rows that are weighted all end before this term's time.
    PastCompleteRows(String),
    /// No regression on a few columns represents a row's part in the risk sets.
    NoOutcomeModel,
    /// The joint models know nothing of censoring.
    NoLikelihood,
    /// This variable is the time or the event.
    ShiftOfFollowUp(String),
}
