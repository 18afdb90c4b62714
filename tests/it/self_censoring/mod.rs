//! Shadow variables and instruments.

mod coverage;
mod exact;
mod graphs;
mod guards;
mod reference;
mod shown;
