//! Facts about shadow variables and instruments.

use crate::choice::choices;

choices! {
    WitnessKind, "a kind of witness":
    Shadow = "shadow",
    Instrument = "instrument",
}

/// The variables that can show how strongly `variable` censors itself.
#[derive(Clone, Debug, PartialEq)]
pub struct Witnesses {
    pub variable: String,
    /// They tell of it, and have no bearing of their own on whether it is missing.
    pub shadows: Vec<String>,
    /// They bear on whether it is missing, and given `separators` tell nothing of it.
    pub instruments: Vec<String>,
    pub separators: Vec<String>,
}

impl Witnesses {
    /// Where there are both, the route is named for its instruments, which are drawn on purpose.
    pub(crate) fn kind(&self) -> WitnessKind {
        if self.instruments.is_empty() { WitnessKind::Shadow } else { WitnessKind::Instrument }
    }

    pub(crate) fn of_kind(&self, kind: WitnessKind) -> &[String] {
        match kind {
            WitnessKind::Shadow => &self.shadows,
            WitnessKind::Instrument => &self.instruments,
        }
    }
}

/// Why the witnesses give no estimate.
#[derive(Clone, Debug, PartialEq)]
pub struct AssumedReason {
    pub witnesses: Box<Witnesses>,
    pub fault: WitnessFault,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum WitnessFault {
    /// The values of γ that the data allow are not one bounded interval around one root.
    Weak,
    /// The data allow no value of γ within reach.
    Contradicted,
    /// Too few rows have the variable, or miss it, or differ in a witness.
    TooFewRows,
    /// The variable has several categories, and one γ cannot stand for them all.
    ManyLevels,
    /// Where these causes of its going missing have gaps, the variable is hardly ever recorded.
    MissingTogether(Vec<String>),
    /// The method cannot allow for the error in γ.
    OtherMethod,
    /// Weights, once exported, would take γ as known.
    NoFixedWeights,
    /// The instruments' bounds cross.
    BoundsCross,
}

impl WitnessFault {
    pub(crate) fn of(self, witnesses: &Witnesses) -> super::Reason {
        AssumedReason { witnesses: Box::new(witnesses.clone()), fault: self }.into()
    }
}
