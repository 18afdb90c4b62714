//! The numbers that a question reports.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use serde::Serialize;

use crate::fit::{Imbalance, Increment};

/// Tells a term from the others of its question. It is the same whatever rows the question is bound
/// to, even those that lack some level, where a term's place is not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TermId(u64);

impl TermId {
    /// Whether it is the mean of a number or an event over everybody, which the question names already.
    pub(crate) fn is_plain_mean(self) -> bool {
        self == Self::of(None::<&str>)
    }

    /// `parts` are the variables and levels that the term is about, not yet joined into a label.
    pub(super) fn of(parts: impl Hash) -> Self {
        Self(BuildHasherDefault::<DefaultHasher>::default().hash_one(parts))
    }
}

/// The range that a term lives in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scale {
    Number,
    Proportion,
    ProportionDifference,
    /// A logistic coefficient, also reported as an odds ratio.
    LogOdds,
    /// These are logarithms too, and are also reported as ratios.
    LogRisk,
    LogRate,
    LogHazard,
    LogMean,
}

/// What a scale's terms are the logarithms of.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RatioNames {
    /// "odds", as of an intercept.
    pub quantity: &'static str,
    /// "Odds ratio".
    pub title: &'static str,
    /// "OR".
    pub short: &'static str,
    /// The titles over the ends of its interval, and over the amount that it is for.
    pub ends: [&'static str; 2],
    pub per: &'static str,
    /// The title over both ends.
    pub interval: &'static str,
}

macro_rules! ratio_names {
    ($quantity:literal, $title:literal, $short:literal) => {
        RatioNames {
            quantity: $quantity,
            title: $title,
            short: $short,
            ends: [concat!($short, " low"), concat!($short, " high")],
            per: concat!($short, " per"),
            interval: concat!("95% interval of the ", $quantity, " ratio"),
        }
    };
}

impl RatioNames {
    pub(crate) const ODDS: Self = ratio_names!("odds", "Odds ratio", "OR");

    /// "odds ratio".
    pub(crate) fn noun(self) -> String {
        self.title.to_lowercase()
    }
}

impl Scale {
    pub(crate) fn range(self) -> (f64, f64) {
        match self {
            Self::Proportion => (0.0, 1.0),
            Self::ProportionDifference => (-1.0, 1.0),
            _ => (f64::NEG_INFINITY, f64::INFINITY),
        }
    }

    /// Nothing unless its terms are logarithms of ratios.
    pub(crate) fn ratio(self) -> Option<RatioNames> {
        match self {
            Self::Number | Self::Proportion | Self::ProportionDifference => None,
            Self::LogOdds => Some(RatioNames::ODDS),
            Self::LogRisk => Some(ratio_names!("risk", "Risk ratio", "RR")),
            Self::LogRate => Some(ratio_names!("rate", "Rate ratio", "IRR")),
            Self::LogHazard => Some(ratio_names!("hazard", "Hazard ratio", "HR")),
            Self::LogMean => Some(ratio_names!("mean", "Mean ratio", "Ratio")),
        }
    }
}

/// One reported number: a contrast of the coefficients for one outcome.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Term {
    #[serde(skip)]
    pub id: TermId,
    pub label: String,
    pub scale: Scale,
    /// The value that means "no effect", for a difference or a slope.
    pub null: Option<f64>,
    /// What a coefficient's ratio is shown for.
    #[serde(skip)]
    pub increment: Increment,
    #[serde(skip)]
    pub outcome: usize,
    #[serde(skip)]
    pub contrast: Vec<f64>,
    /// The smallest group that it rests on, such as `arm=b`; nothing for the whole population.
    #[serde(skip)]
    pub rarest_group: Option<String>,
    /// That group's people with the variables observed.
    #[serde(skip)]
    pub people: f64,
    /// That group's people are all in one cluster, so nothing shows how much the term varies.
    #[serde(skip)]
    pub is_in_one_cluster: bool,
    /// What clusters and strata leave it; infinite without them.
    #[serde(skip)]
    pub freedom: f64,
    #[serde(skip)]
    pub imbalance: Imbalance,
    /// For a difference between groups: the places of the term subtracted and the term subtracted from.
    #[serde(skip)]
    pub compares: Option<[usize; 2]>,
}
