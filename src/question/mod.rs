//! What the user asks of the data, in which population, and the shape of an answer.

mod answer;
mod condition;
mod equation;
mod estimand;
mod formula;
mod frame;
mod name;
mod term;

pub use crate::choice::Method;
pub use answer::{Estimate, Withheld};
pub use condition::{Condition, Operator, Test};
pub use equation::{Dispersion, Score, Solution, Traits, WeightedRows};
pub use estimand::Estimand;
pub use formula::Formula;
pub use frame::{Frame, Population};
pub use term::{Scale, Term, TermId};
