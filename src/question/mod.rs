//! What the user asks of the data, in which population, and the shape of an answer.

mod answer;
mod condition;
mod equation;
mod estimand;
mod formula;
mod frame;
mod name;
mod population;
mod term;

pub use crate::choice::Method;
pub use answer::{Estimate, Withheld};
pub(crate) use condition::{Condition, Operator, Test};
pub(crate) use equation::{Dispersion, Score, Solution, Traits, WeightedRows};
pub use estimand::Estimand;
pub(crate) use formula::Formula;
pub(crate) use frame::Frame;
pub(crate) use population::Population;
pub use population::SurveyDesign;
pub(crate) use term::TermId;
pub use term::{Scale, Term};
