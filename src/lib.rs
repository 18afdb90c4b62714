//! A workbench for data with missing values: draw why they go missing, and see what can still be
//! estimated.
//!
//! | to | call |
//! |---|---|
//! | judge a graph, with no data | [`graph::Graph::parse`], then [`identify::identify`] |
//! | open files as the commands do | [`study::open`], or [`study::sample`] |
//! | estimate | [`study::analyse`] |
//! | compare graphs, search, impute | [`study::compare`], [`study::search`], [`study::impute`] |
//! | vary the assumptions | [`study::sensitivity`] |
//! | write a report | [`report::document::save`] |
//!
//! Results are plain structs to read. Their warnings are [`study::Notice`]s, a withheld number leaves a
//! [`study::Reason`], and both print as the commands word them. [`study::Overrides::set`] takes any
//! option of the commands by its name.
//!
//! A colluder loses the full law, yet the mean can still be estimated:
//!
//! ```
//! use lacuna::graph::Graph;
//! use lacuna::identify::{Query, Verdict, identify};
//!
//! let graph = Graph::parse("dag { bmi -> crp; bmi -> R_crp <- R_bmi }")?;
//! let found = identify(&graph, Some(&Query::new(&["crp"], &[])), None);
//! assert_eq!(found.full_law.verdict, Verdict::NotIdentified);
//! assert_eq!(found.full_law.colluding_paths[0].label, "bmi -> R_crp <- R_bmi");
//! assert!(found.estimand.is_some_and(|answer| answer.verdict.is_identified()));
//! # anyhow::Ok(())
//! ```
//!
//! From a file to an estimate, and to the values that the data allow with no assumption:
//!
//! ```
//! use lacuna::graph::Preset;
//! use lacuna::job::Job;
//! use lacuna::study::{self, Overrides};
//!
//! let overrides = Overrides {
//!     preset: Some(Preset::Icin),
//!     mean: Some("attendance=yes & independence=yes".to_owned()),
//!     ..Overrides::default()
//! };
//! let job = Job::default();
//! let study = study::open(&["sample-data/slovenia.csv".into()], &overrides, &job)?.study;
//! let analysis = study::analyse(&study, &job)?;
//! assert!(analysis.best().is_some_and(|share| (share.estimate - 0.854337).abs() < 1e-6));
//! let bounds = study::sensitivity(&study, &job)?.bounds.map_err(anyhow::Error::msg)?;
//! assert_eq!(format!("{:.3} to {:.3}", bounds.low, bounds.high), "0.694 to 0.905");
//! # anyhow::Ok(())
//! ```

#![cfg_attr(not(test), warn(unreachable_pub))]

pub mod cli;
pub mod graph;
pub mod identify;
pub mod job;
pub mod question;
pub mod report;
pub mod study;

pub(crate) mod choice;
pub(crate) mod data;
pub(crate) mod estimate;
pub(crate) mod files;
pub(crate) mod fit;
pub(crate) mod impute;
pub(crate) mod layout;
pub(crate) mod likelihood;
pub(crate) mod notice;
pub(crate) mod simulate;
pub(crate) mod text;
pub(crate) mod tui;
