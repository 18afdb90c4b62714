//! Choosing a model for each node.
//!
//! To estimate and impute, every variable depends on all earlier ones, whatever the graph draws
//! between them: an absent edge there would be imputed into the answer as an absent association.
//! The graph decides only how values go missing.

use super::expectation::MOST_COEFFICIENTS;
use super::extras::Extras;
use super::factor::{Block, Factor, Law, Network};
use super::halt::require;
use super::methods::Settings;
use super::normal::NormalModel;
use super::sample::Sample;
use super::structure::{Response, Structure};
use super::terms::Terms;
use crate::job::{Halt, Job};
use crate::text;

const MOST_TABLE_COEFFICIENTS: usize = 512;
const ALWAYS_SUPPORTED_CELLS: f64 = 8.0;
pub const PEOPLE_PER_COEFFICIENT: f64 = 10.0;

/// When a categorical node with categorical parents gets a full table, and not main effects.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Tables {
    #[default]
    WhereSupported,
    Always,
    Never,
}

/// What the analysis needs the model to contain.
#[derive(Clone, Debug, Default)]
pub struct Needs {
    pub outcome: Option<usize>,
    /// Products of variables in the outcome's model, each after those that it contains.
    pub interactions: Vec<Vec<usize>>,
    /// The outcome must be modelled given the partly missing variables, not they given it.
    pub outcome_last: bool,
}

pub enum Model<'a> {
    Normal(NormalModel<'a>),
    Network(Network),
}

impl<'a> Model<'a> {
    pub fn new(
        sample: &'a Sample<'a>,
        structure: &Structure,
        needs: &Needs,
        Settings { tables, adds_terms, .. }: Settings,
        job: &Job,
    ) -> Result<Self, Halt> {
        let found = |node: usize, parents: &[usize]| match adds_terms {
            true => Extras::found(sample, node, parents, job),
            false => Ok(Extras::default()),
        };
        let mut responses = structure.responses(sample)?;
        responses.retain(|response| !response.unseen.is_empty());
        let mut factors = Vec::new();
        for response in &responses {
            let extras = found(response.node, &response.parents)?;
            factors.push(of_response(sample, response, &extras, tables));
        }
        if structure.is_icin && sample.partial().len() > 1 {
            factors.push(of_patterns(sample, tables)?);
        }
        let mut modelled = sample.partial();
        let last = needs.outcome.filter(|_| needs.outcome_last);
        if let Some(outcome) = last {
            modelled.retain(|&variable| variable != outcome);
            modelled.push(outcome);
        }
        let mut earlier: Vec<usize> =
            (0..sample.variables.len()).filter(|node| !modelled.contains(node)).collect();
        let among = |earlier: &[usize]| {
            let is_known = |nodes: &&Vec<usize>| nodes.iter().all(|node| earlier.contains(node));
            Extras::of(needs.interactions.iter().filter(is_known).cloned().collect())
        };
        let covariates = earlier.clone();
        // A later variable's slope on an earlier one brings in that one's curves, so it needs them too.
        let mut insisted = Extras::default();
        for &variable in &modelled {
            insisted.add(&found(variable, &covariates)?);
            let mut extras = among(&earlier);
            extras.add(&insisted);
            let factor = of_node(sample, variable, &earlier, &extras, tables);
            let seen = effective_people(sample) - sample.variables[variable].missing;
            require!(
                !sample.variables[variable].is_number() || seen > factor.width as f64,
                "{} is observed in {}, too few to model it on the other variables with {}.",
                sample.name(variable),
                text::counted(seen, "row"),
                text::counted(factor.width as f64, "parameter")
            );
            factors.push(factor);
            earlier.push(variable);
        }
        let network = checked(Network::new(factors))?;
        let is_normal = network.factors.iter().all(|factor| matches!(factor.law, Law::Normal(_)))
            && modelled.iter().all(|&variable| sample.variables[variable].is_number());
        Ok(if is_normal && last.is_none() && !modelled.is_empty() {
            let mut extras = among(&covariates);
            extras.add(&insisted);
            let terms = extras.after_main_effects(sample, &covariates);
            Self::Normal(NormalModel::new(sample, modelled, terms, job)?)
        } else {
            Self::Network(network)
        })
    }

    pub fn has_tables(&self) -> bool {
        let is_wide = |terms: &&Terms| terms.is_table() && terms.nodes().count() > 1;
        matches!(self, Self::Network(network) if network.factors.iter().any(|factor| factor.terms().iter().any(is_wide)))
    }

    /// A line for each part, such as "Ozone: normal, given Wind and Temp".
    pub fn describe(&self, sample: &Sample) -> Vec<String> {
        let names = |nodes: &[usize]| text::list(nodes.iter().map(|&node| sample.node_name(node)));
        let line = |nodes: &[usize], law: &str, terms: Option<&Terms>, parents: Vec<usize>| {
            let products = terms.into_iter().flat_map(Terms::interactions);
            let product = |nodes: Vec<usize>| {
                nodes.iter().map(|&node| sample.node_name(node)).collect::<Vec<_>>().join(":")
            };
            let curves = terms.into_iter().flat_map(Terms::curves).map(|(node, within)| {
                let within = within.map(|category| format!(" for each {}", sample.name(category)));
                format!("a curve in {}{}", sample.name(node), within.unwrap_or_default())
            });
            let parents = parents.iter().map(|&node| sample.node_name(node));
            let given = text::list(parents.chain(products.map(product)).chain(curves));
            format!(
                "{}: {law}{}{given}",
                names(nodes),
                if given.is_empty() { "" } else { ", given " }
            )
        };
        match self {
            Self::Normal(model) => {
                let parents =
                    (0..sample.variables.len()).filter(|node| !model.outcomes.contains(node));
                vec![line(&model.outcomes, "normal", Some(&model.terms), parents.collect())]
            }
            Self::Network(network) => {
                let of_factor = |factor: &Factor| {
                    let law = match factor.law {
                        Law::Normal(_) => "normal",
                        _ if factor.table().is_some() => "full table",
                        _ => "logistic",
                    };
                    line(&[factor.node], law, factor.terms().first().copied(), factor.parents())
                };
                network.factors.iter().map(of_factor).collect()
            }
        }
    }
}

pub fn checked(network: Network) -> Result<Network, Halt> {
    require!(
        network.width() <= MOST_COEFFICIENTS,
        "The model would have more than {} parameters; use fewer variables or levels.",
        text::count(MOST_COEFFICIENTS as f64)
    );
    Ok(network)
}

/// Fractional counts describe a law, not a sample, and so support any model.
fn effective_people(sample: &Sample) -> f64 {
    if sample.people() < sample.rows() as f64 { f64::INFINITY } else { sample.people() }
}

/// The table over `parents`, if the policy allows it for this many classes.
fn table(sample: &Sample, parents: &[usize], classes: usize, tables: Tables) -> Option<Terms> {
    Terms::table(sample, parents).filter(|terms| {
        let (cells, width) = (terms.width() as f64, terms.width().saturating_mul(classes - 1));
        let is_wanted = match tables {
            Tables::Always => true,
            Tables::Never => false,
            Tables::WhereSupported => {
                cells <= ALWAYS_SUPPORTED_CELLS
                    || width as f64 * PEOPLE_PER_COEFFICIENT <= effective_people(sample)
            }
        };
        parents.len() <= 1 || is_wanted && width <= MOST_TABLE_COEFFICIENTS
    })
}

pub fn of_node(
    sample: &Sample,
    node: usize,
    parents: &[usize],
    extras: &Extras,
    tables: Tables,
) -> Factor {
    let linear = || extras.after_main_effects(sample, parents);
    match sample.node_levels(node) {
        None => Factor::normal(node, linear()),
        Some(classes) => Factor::multinomial(
            node,
            classes,
            &table(sample, parents, classes, tables).unwrap_or_else(linear),
        ),
    }
}

pub fn of_response(
    sample: &Sample,
    response: &Response,
    extras: &Extras,
    tables: Tables,
) -> Factor {
    Factor {
        previous: response.previous,
        ..of_node(sample, response.node, &response.parents, extras, tables)
    }
}

/// The `icin` model: the log odds of a pattern against a complete row add up one term for each
/// pattern inside it, and a pattern's own term depends on the variables that it leaves observed.
pub fn of_patterns(sample: &Sample, tables: Tables) -> Result<Factor, Halt> {
    let patterns = &sample.patterns;
    require!(
        patterns.iter().any(|pattern| pattern.missing.is_empty()),
        "No row is complete, so under icin the full law cannot be fitted."
    );
    require!(
        patterns.len() <= 64,
        "Under icin the likelihood is limited to 64 patterns, and the data have {}.",
        patterns.len()
    );
    let (mut blocks, mut width) = (Vec::new(), 0_usize);
    for pattern in patterns.iter().filter(|pattern| !pattern.missing.is_empty()) {
        let seen: Vec<usize> =
            (0..sample.variables.len()).filter(|node| !pattern.missing.contains(node)).collect();
        let terms = table(sample, &seen, 2, tables).unwrap_or_else(|| {
            let linear = Terms::linear(sample, &seen, &[]);
            let is_supported = pattern.people >= PEOPLE_PER_COEFFICIENT * linear.width() as f64;
            if pattern.missing.len() == 1 || is_supported {
                linear
            } else {
                Terms::linear(sample, &[], &[])
            }
        });
        let holds = |&class: &usize| {
            pattern.missing.iter().all(|node| patterns[class].missing.contains(node))
        };
        let first = width;
        width = width.saturating_add(terms.width());
        blocks.push(Block {
            terms,
            classes: (0..patterns.len()).filter(holds).collect(),
            first,
            stride: 1,
        });
    }
    let law = Law::Classes { count: patterns.len(), blocks };
    Ok(Factor { node: sample.pattern_node(), law, previous: None, width })
}
