//! Facts about questions, weighting and their models.

mod effect;
mod follow_up;
mod models;
mod robust;

pub(crate) use self::effect::EffectReason;
pub(crate) use self::follow_up::{FollowUpNotice, FollowUpReason};
pub(crate) use self::models::*;
pub(crate) use self::robust::RobustReason;
use super::Reason;

#[derive(Clone, Debug, PartialEq)]
#[rustfmt::skip]
pub enum FitNotice {
    Aliased(Aliased),
    /// These terms compare a level in which the outcome never varies.
    NoFiniteTerms(Vec<String>),
    /// An outcome model had too few rows for the products that the score needs.
    NoProducts,
    /// This term, and so many `others`, stand in for smaller ones that have no rows.
    AddedAssumption { term: ModelSubject, others: usize },
    /// The response models expect another number of rows to miss exactly these variables.
    PoorFit { missing: Vec<String>, rows: f64, expected: f64 },
    UnsupportedRows(Unsupported),
    LargeWeight(f64),
    FewRows { effective: f64 },
    FollowUp(FollowUpNotice),
}

#[derive(Clone, Debug, PartialEq)]
#[rustfmt::skip]
pub enum FitReason {
    // The question's own equation.
    TinyGroup { variable: String, level: String, outcomes: Vec<String>, is_empty: bool },
    NoFiniteSolution { family: &'static str, outcome: String },
    NoInformation(Vec<String>),
    NumbersOverflow,
    OnceFilledIn(Box<Reason>),
    /// Filled-in rows lack this term.
    TermLost(String),
    FollowUp(FollowUpReason),

    // Routes and methods.
    CompleteCasesOnly,
    WeightingOnly,
    RegressionOnly,
    NeedsCopies,
    TooFewImputations,
    FractionsOfPeople,
    NoReproducingWeights,
    Robust(RobustReason),
    Effect(EffectReason),

    // Rows that the weights need.
    Unsupported(Unsupported),
    /// Their `variable` is the arm of an effect that has hardly anyone like them.
    NoOverlap(Unsupported),
    /// Hardly anyone outside this subgroup answers.
    DoesNotApply(String),
    NoCompleteRows(Vec<String>),
    NobodyPresent(String),
    NoRowsWith { missing: Vec<String>, observed: Vec<String> },
    /// Its `causes` are missing whenever `variable` is.
    PatternNeverOccurs { variable: String, causes: Vec<String> },
    /// This variable's chance of being observed is needed where it never is.
    ChanceUnknown(String),
    WeightsOverflow,

    // Models.
    NoRowsToFit(ModelSubject),
    NotConverged(ModelSubject),
    Unsaturable(ModelSubject, Unsaturable),
    TooManyCoefficients { model: ModelSubject, most: usize },
    TooFewRows { model: ModelSubject, coefficients: usize, rows: f64 },
    TooFewForProducts,
    TooManyPatterns { patterns: usize, rows: usize },
    TooManyModels(usize),
    NotNumeric(String),
    NoLevels(String),

    // Departures and bounds.
    OutOfRange(TiltOverflow),
    NoOddsToTilt,
    NeverMissingAlone(String),
    ArmHasGaps,
    TooManyLevelsToTilt(String),
    /// The route cannot tell who misses this variable.
    CannotShift(String),
    ShiftOfGroups(String),
    /// A shift leaves this term of a formula with no value.
    ShiftUndefined(String),
    NoBounds,
    GroupsUnknown(String),
    RangeNeeded(String),
    OutsideRange { variable: String, value: f64, range: (f64, f64) },
}

impl From<FollowUpReason> for FitReason {
    fn from(reason: FollowUpReason) -> Self {
        Self::FollowUp(reason)
    }
}

impl From<RobustReason> for FitReason {
    fn from(reason: RobustReason) -> Self {
        Self::Robust(reason)
    }
}

impl From<EffectReason> for FitReason {
    fn from(reason: EffectReason) -> Self {
        Self::Effect(reason)
    }
}

/// A γ that is too large to compute with.
#[derive(Clone, Debug, PartialEq)]
pub struct TiltOverflow {
    pub gamma: f64,
    pub variable: String,
}

/// Incomplete rows that have no complete row like them.
#[derive(Clone, Debug, PartialEq)]
pub struct Unsupported {
    /// What they miss, when that is one variable.
    pub variable: Option<String>,
    pub people: f64,
    pub share: f64,
    pub place: Whereabouts,
    /// A condition that leaves them out, when one test can.
    pub filter: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Whereabouts {
    /// All of them have these values.
    With(Vec<Extent>),
    /// Most of them do.
    SuchAs(Vec<Extent>),
    /// Only a combination of these variables sets them apart.
    Corner(Vec<String>),
    /// In a saturated model's empty cells, of which this is the first.
    Cells(String),
}

impl Whereabouts {
    /// The variables that set the rows apart, where those are known.
    pub(crate) fn variables(&self) -> Vec<String> {
        use Extent::{Any, Between, Level, Over, Under};
        let name = |extent: &Extent| {
            let (Level(name, _) | Any(name) | Over(name, _) | Under(name, _) | Between(name, ..)) =
                extent;
            name.clone()
        };
        match self {
            Self::With(extents) | Self::SuchAs(extents) => extents.iter().map(name).collect(),
            Self::Corner(names) => names.clone(),
            Self::Cells(_) => Vec::new(),
        }
    }
}

/// Some values of a named variable.
#[derive(Clone, Debug, PartialEq)]
pub enum Extent {
    Level(String, String),
    Any(String),
    Over(String, f64),
    Under(String, f64),
    Between(String, f64, f64),
}
