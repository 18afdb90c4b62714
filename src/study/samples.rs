//! Studies built into the program, so that it works from any folder.

use anyhow::{Context, Result};

use super::{Data, Study};
use crate::data::ReadOptions;
use crate::graph::Graph;
use crate::job::Job;
use crate::question::Estimand;
use crate::text;

/// The first is what the workbench opens when it is given no file.
pub(crate) const SAMPLE_NAMES: [&str; 6] =
    ["airquality", "slovenia", "bronchitis", "worlds", "income", "nhefs"];

pub(super) struct Sample {
    pub csv: &'static str,
    graph: &'static str,
    /// Without one, the graph's marks set the question.
    mean: Option<&'static str>,
}

const SAMPLES: [Sample; 6] = [
    Sample {
        csv: include_str!("../../sample-data/airquality.csv"),
        graph: include_str!("../../sample-data/airquality.dag"),
        mean: Some("Ozone"),
    },
    Sample {
        csv: include_str!("../../sample-data/slovenia.csv"),
        graph: include_str!("../../sample-data/slovenia-linked.dag"),
        mean: Some("attendance=yes & independence=yes"),
    },
    Sample {
        csv: BRONCHITIS,
        graph: include_str!("../../sample-data/bronchitis-2.dag"),
        mean: Some("bronchitis=yes"),
    },
    Sample {
        csv: BRONCHITIS,
        graph: include_str!("../../sample-data/bronchitis-4.dag"),
        mean: Some("bronchitis=yes"),
    },
    Sample {
        csv: include_str!("../../sample-data/income.csv"),
        graph: include_str!("../../sample-data/income.dag"),
        mean: Some("income"),
    },
    Sample {
        csv: include_str!("../../sample-data/nhefs.csv"),
        graph: include_str!("../../sample-data/nhefs.dag"),
        mean: None,
    },
];

static BRONCHITIS: &str = include_str!("../../sample-data/bronchitis.csv");

pub(super) fn find(name: &str) -> Result<&'static Sample> {
    let found = SAMPLE_NAMES.iter().zip(&SAMPLES).find(|(known, _)| **known == name);
    found.map(|(_, sample)| sample).with_context(|| {
        format!("there is no sample named {name}; there are {}", text::list(SAMPLE_NAMES))
    })
}

/// One of `airquality`, `slovenia`, `bronchitis`, `worlds`, `income` and `nhefs`, with a graph and a
/// question. The graphs of `worlds` and `income` do not identify theirs.
pub fn sample(name: &str) -> Result<Study> {
    let sample = find(name)?;
    let study = Study {
        data: Some(Data::sample(name, &ReadOptions::default(), &Job::default())?),
        graph: Graph::parse(sample.graph)?,
        ..Study::default()
    };
    let mean = sample.mean.map(|mean| Estimand::parse_mean(mean, None, |_| false)).transpose()?;
    Ok(Study { estimand: mean.or_else(|| study.default_estimand()), ..study })
}
