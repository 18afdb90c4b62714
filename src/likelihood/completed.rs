//! Imputations as data, for use elsewhere.

use super::chain::{Chain, Imputation};
use super::chains::{self, Chains};
use super::distribution::{Bins, Distribution};
use super::halt::require;
use super::methods::{Settings, ensure_imputable};
use super::mi::{self, ImputationReport};
use super::model::{Model, Needs};
use super::network_chain::NetworkChain;
use super::normal_chain::NormalChain;
use super::random::Stream;
use super::sample::Sample;
use super::structure::Structure;
use super::target::{Target, used_as_levels};
use crate::data::Column;
use crate::graph::Graph;
use crate::job::{Halt, Job};
use crate::question::{Estimand, Frame, Score, Warning};

const MOST_VALUES: f64 = 2e8;

#[derive(Clone, Debug)]
pub struct Imputations {
    /// For each imputation, a column for each partly missing variable. It holds just the imputed
    /// values, in the order of the rows that miss it.
    pub values: Vec<Vec<Column>>,
    /// A line for each modelled node.
    pub model: Vec<String>,
    pub report: ImputationReport,
    pub warnings: Vec<Warning>,
}

/// `frame` has one row for each person. With an `analysis`, the model holds its terms.
pub fn impute(
    graph: &Graph,
    frame: &Frame,
    analysis: Option<(&Estimand, &Score)>,
    settings: &Settings,
    job: &Job,
) -> Result<Imputations, Halt> {
    let structure = Structure::of(graph);
    let as_levels = analysis.map_or_else(Vec::new, |(estimand, _)| used_as_levels(estimand, frame));
    let sample =
        Sample::new(frame, &structure.variables, &as_levels)?.with_donors(settings.matching);
    ensure_imputable(&sample)?;
    require!(sample.people() == sample.rows() as f64, "Imputed data need one row for each person.");
    let missing: f64 = sample.variables.iter().map(|variable| variable.missing).sum();
    require!(
        missing * settings.imputations as f64 <= MOST_VALUES,
        "That would be more than 200 million imputed values."
    );
    let needs = match analysis {
        Some((estimand, score)) => Target::new(&sample, frame, estimand, score)?.needs()?,
        None => Needs::default(),
    };
    let model = Model::new(&sample, &structure, &needs, *settings, job)?;
    let mut streams = chains::streams(settings.seed);
    let (values, report) = match &model {
        Model::Normal(model) => {
            draw(&sample, NormalChain::start(model, &mut streams)?, streams, settings, job)?
        }
        Model::Network(network) => draw(
            &sample,
            NetworkChain::start(&sample, network, &mut streams, job)?,
            streams,
            settings,
            job,
        )?,
    };
    let warnings = report.distributions.iter().filter_map(Distribution::warning).collect();
    Ok(Imputations { values, model: model.describe(&sample), report, warnings })
}

fn draw(
    sample: &Sample,
    chains: Vec<impl Chain>,
    streams: Vec<Stream>,
    settings: &Settings,
    job: &Job,
) -> Result<(Vec<Vec<Column>>, ImputationReport), Halt> {
    let chains = Chains::settled(sample, chains, streams, None, settings.seed, job)?;
    let read = |imputation: &Imputation| {
        let column = |variable: usize| {
            let units = imputation.units().filter(|&(row, ..)| sample.row(row)[variable].is_nan());
            let values =
                units.map(|(_, record, _)| sample.variables[variable].decode(record[variable]));
            sample.variables[variable].column(values.collect())
        };
        Ok(sample.partial().into_iter().map(column).collect())
    };
    mi::impute(&chains, &Bins::new(sample), settings, read, job)
}
