//! What the user asks of the data, in which population, and the shape of an answer.

mod answer;
mod condition;
mod estimand;
mod formula;
mod frame;
mod name;
mod score;
mod terms;

pub use answer::{Estimate, Method, Scale, Withheld};
pub use condition::{Comparison, Condition, Test};
pub use estimand::Estimand;
pub use formula::Formula;
pub use frame::{Frame, Population};
pub use score::{Link, Part, Score, Solution, Term};
