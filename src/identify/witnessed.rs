//! What `assumed` finds, as plain data for the estimators and the front ends.

use super::Mechanism;
use crate::notice::{WitnessKind, Witnesses};

/// The way to an answer through shadows and instruments.
#[derive(Clone, Debug, PartialEq)]
pub struct AssumedRoute {
    pub witnesses: Witnesses,
    /// With no colluding path but the variable's own edge, whose strength is γ.
    pub mechanism: Mechanism,
    /// Under the recorded reading, the further causes of its going missing that have gaps themselves.
    pub as_recorded: Vec<String>,
    /// And those whose being missing is a cause, each with its indicator.
    pub absences: Vec<(String, String)>,
    /// The other variables that a row must have, to count in finding γ.
    pub held: Vec<String>,
    /// Fully observed variables, the question's groups among them, given which the instruments tell
    /// nothing of the variable in all rows. Without such a set they give no bounds.
    pub bounding: Option<Vec<String>>,
}

/// An edit that would make a shadow or an instrument. It is an assumption about the study.
#[derive(Clone, Debug, PartialEq)]
pub struct Opening {
    pub kind: WitnessKind,
    /// The variable that would become one.
    pub witness: String,
    /// The variable that censors itself.
    pub of: String,
    /// Edges, as graph text.
    pub remove: Vec<String>,
    pub add: Vec<String>,
    /// The arrows must also be read as true values.
    pub needs_true_values: bool,
}
