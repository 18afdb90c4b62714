//! What the user asks of the data, in which population, and the shape of an answer.

mod answer;
mod condition;
mod design_columns;
mod effect;
mod equation;
mod estimand;
mod follow_up;
mod follow_up_columns;
mod formula;
mod frame;
mod name;
mod points;
mod population;
mod predictors;
mod quantile;
mod term;
mod variable;

pub use crate::choice::Method;
pub use answer::{Estimate, Withheld};
pub(crate) use condition::{Condition, Operator, Test};
pub(crate) use effect::Effect;
pub(crate) use equation::{Dispersion, Score, Solution, Traits, WeightedRows};
pub use estimand::Estimand;
pub(crate) use follow_up::{Cox, Survival};
pub(crate) use formula::{Family, Formula};
pub(crate) use frame::Frame;
pub(crate) use points::Points;
pub(crate) use population::Population;
pub use population::SurveyDesign;
pub(crate) use predictors::Predictors;
pub(crate) use quantile::Quantiles;
pub(crate) use term::{RatioNames, TermId};
pub use term::{Scale, Term};
pub(crate) use variable::{Undefined, Variable};
