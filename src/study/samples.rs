//! Studies built into the program, so that it works from any folder.

use anyhow::{Context, Result};

use super::{Data, Study};
use crate::data::ReadOptions;
use crate::graph::Graph;
use crate::job::Job;
use crate::question::Estimand;
use crate::text;

/// The first is what the workbench opens when it is given no file.
pub(crate) const SAMPLE_NAMES: [&str; 5] =
    ["airquality", "slovenia", "bronchitis", "worlds", "income"];

pub(super) struct Sample {
    pub csv: &'static str,
    graph: &'static str,
    mean: &'static str,
}

const SAMPLES: [Sample; 5] = [
    Sample {
        csv: include_str!("../../sample-data/airquality.csv"),
        graph: include_str!("../../sample-data/airquality.dag"),
        mean: "Ozone",
    },
    Sample {
        csv: include_str!("../../sample-data/slovenia.csv"),
        graph: include_str!("../../sample-data/slovenia-linked.dag"),
        mean: "attendance=yes & independence=yes",
    },
    Sample {
        csv: BRONCHITIS,
        graph: include_str!("../../sample-data/bronchitis-2.dag"),
        mean: "bronchitis=yes",
    },
    Sample {
        csv: BRONCHITIS,
        graph: include_str!("../../sample-data/bronchitis-4.dag"),
        mean: "bronchitis=yes",
    },
    Sample {
        csv: include_str!("../../sample-data/income.csv"),
        graph: include_str!("../../sample-data/income.dag"),
        mean: "income",
    },
];

static BRONCHITIS: &str = include_str!("../../sample-data/bronchitis.csv");

pub(super) fn find(name: &str) -> Result<&'static Sample> {
    let found = SAMPLE_NAMES.iter().zip(&SAMPLES).find(|(known, _)| **known == name);
    found.map(|(_, sample)| sample).with_context(|| {
        format!("there is no sample named {name}; there are {}", text::list(SAMPLE_NAMES))
    })
}

/// One of `airquality`, `slovenia`, `bronchitis`, `worlds` and `income`, with a graph and a question.
/// The graphs of the last two do not identify theirs.
pub fn sample(name: &str) -> Result<Study> {
    let sample = find(name)?;
    Ok(Study {
        data: Some(Data::sample(name, &ReadOptions::default(), &Job::default())?),
        graph: Graph::parse(sample.graph)?,
        estimand: Some(Estimand::parse_mean(sample.mean, None, |_| false)?),
        ..Study::default()
    })
}
