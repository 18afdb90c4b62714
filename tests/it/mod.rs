//! The tests, by subject.

#[macro_use]
mod facts;

mod architecture;
mod cli;
mod cohorts;
mod data;
mod designs;
mod estimate;
mod export;
mod graph;
mod identify;
mod layout;
mod likelihood;
mod manual;
mod questions;
mod reference;
mod saving;
mod self_censoring;
mod simulate;
mod study_file;
mod workbench;
