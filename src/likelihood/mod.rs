//! One model of the full law, and what can be done with it: EM, data augmentation, and
//! scoring graphs.
//!
//! A `Network` gives each node a `Factor`, its law given its parents; indicators are nodes too.
//! `expectation` and `network_chain` fit and sample any network. `normal` and `normal_chain` do
//! the same much faster when the mechanism is ignorable and all that is missing is jointly normal.
//! An estimand never enters the model's parameters: it is computed from rows that the model has
//! filled in (`target`), so every method serves every estimand.

/// Withholds the result for this reason, unless the condition holds.
macro_rules! require {
    ($condition:expr, $reason:expr $(,)?) => {
        let holds: bool = $condition;
        if !holds {
            return Err($reason.into());
        }
    };
}

mod bayes;
mod chain;
mod chains;
mod climb;
mod priors;

mod completion;
mod convergence;

mod em;
mod expectation;
mod extras;
mod factor;
mod filler;

mod little;

mod matrix;
mod methods;

mod model;
mod network_chain;
mod normal;
mod normal_chain;

mod posterior;

mod recorded;
mod rule;
mod sample;
mod scope;
mod scoring;
mod search;
pub mod stepwise;
mod structure;
mod target;
mod terms;

pub use bayes::{BayesReport, BayesTerm};

pub use em::{EmReport, EmTerm};
pub use little::LittleTest;
pub use methods::{Diagnostics, Problem, Results, estimate};
pub use priors::Priors;

pub use model::{Settings, Tables};

pub use scope::Scope;
pub use scoring::{Fit, RatioTest, Scorer};
pub use search::{Found, GOOD_FIT, Space};
