//! Choosing a model for each node.
//!
//! To estimate and impute, every variable depends on all earlier ones, whatever the graph draws
//! between them: an absent edge there would be imputed into the answer as an absent association.
//! The graph decides only how values go missing.

mod columns;
mod evaluation;
mod extras;
mod factor;
mod network;
mod normal;
mod records;
mod sample;
mod structure;
mod terms;

use self::factor::ClassBlock;
use crate::fit::Shape;
use crate::fit::thresholds::{ALWAYS_SUPPORTED_CELLS, ROWS_PER_COEFFICIENT};
use crate::job::{Halt, Job};
use crate::notice::{FurtherTerm, ModelFamily, ModelLine, ModelReason, require};

pub(crate) use columns::TermColumns;
pub(crate) use evaluation::{Evaluation, LOG_ROOT_TWO_PI, log_expit};
pub(crate) use extras::Extras;
pub(crate) use factor::{NodeFactor, NodeLaw};
pub(crate) use network::{Network, NetworkSums};
pub(crate) use normal::{Conditional, Group, NormalModel, Pulls};
pub(crate) use records::{Records, Window};
pub(crate) use sample::{CodedSample, PatternRows};
pub(crate) use structure::{IndicatorModel, Structure};
pub(crate) use terms::Terms;

const MOST_COEFFICIENTS: usize = 1500;
const MOST_ICIN_PATTERNS: usize = 64;
const MOST_TABLE_COEFFICIENTS: usize = 512;

/// When a categorical node with categorical parents gets a full table, and not main effects.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum TableUse {
    #[default]
    WhereSupported,
    Always,
    Never,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ModelSettings {
    pub seed: u64,
    pub tables: TableUse,
    /// Models gain the curves and interactions that the data insist on.
    pub adds_terms: bool,
    /// The least length of each chain of `bayes`, in place of one that suits the number of rows.
    pub iterations: Option<usize>,
}

impl Default for ModelSettings {
    fn default() -> Self {
        Self { seed: 1, tables: TableUse::default(), adds_terms: true, iterations: None }
    }
}

/// What the analysis needs the model to contain.
#[derive(Clone, Debug, Default)]
pub(super) struct Needs {
    pub outcome: Option<usize>,
    /// Products of variables in the outcome's model, each after those that it contains.
    pub interactions: Vec<Vec<usize>>,
    /// The outcome must be modelled given the partly missing variables, not they given it.
    pub outcome_last: bool,
}

pub(super) enum JointModel<'a> {
    Normal(NormalModel<'a>),
    Network(Network),
}

impl<'a> JointModel<'a> {
    pub(crate) fn new(
        sample: &'a CodedSample<'a>,
        structure: &Structure,
        needs: &Needs,
        ModelSettings { tables, adds_terms, .. }: ModelSettings,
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
            let rows = effective_people(sample) - sample.variables[variable].missing;
            let (name, parameters) = (sample.name(variable).to_owned(), factor.width);
            require!(
                !sample.variables[variable].is_number() || rows > parameters as f64,
                ModelReason::TooFewObserved { variable: name, rows, parameters }
            );
            factors.push(factor);
            earlier.push(variable);
        }
        let network = checked(Network::new(factors))?;
        let is_normal =
            network.factors.iter().all(|factor| matches!(factor.law, NodeLaw::Normal(_)))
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

    pub(crate) fn has_tables(&self) -> bool {
        let is_wide = |terms: &&Terms| terms.is_table() && terms.nodes().count() > 1;
        matches!(self, Self::Network(network) if network.factors.iter().any(|factor| factor.terms().iter().any(is_wide)))
    }

    /// One for each part.
    pub(crate) fn describe(&self, sample: &CodedSample) -> Vec<ModelLine> {
        let line = |nodes: &[usize], family, terms: &Terms, parents: &[usize]| {
            let products =
                terms.interactions().map(|nodes| FurtherTerm::Interaction(sample.names(&nodes)));
            let curves = terms.curves().into_iter().map(|(node, within)| {
                let shape = within.map_or(Shape::Curve(node), |by| Shape::CurveBy(node, by));
                FurtherTerm::Shape(shape.named(&sample.inputs))
            });
            let (modelled, given) = (sample.names(nodes), sample.names(parents));
            let further = products.chain(curves).collect();
            ModelLine { modelled, family, follows_outcome: false, given, further }
        };
        let of_factor = |factor: &NodeFactor| {
            let family = match factor.law {
                NodeLaw::Normal(_) => ModelFamily::Normal,
                _ if factor.table().is_some() => ModelFamily::FullTable,
                _ => ModelFamily::Logistic,
            };
            line(&[factor.node], family, factor.terms()[0], &factor.parents())
        };
        match self {
            Self::Normal(NormalModel { outcomes, terms, .. }) => {
                let parents = (0..sample.variables.len()).filter(|node| !outcomes.contains(node));
                vec![line(outcomes, ModelFamily::Normal, terms, &Vec::from_iter(parents))]
            }
            Self::Network(network) => network.factors.iter().map(of_factor).collect(),
        }
    }
}

pub(crate) fn checked(network: Network) -> Result<Network, Halt> {
    let most = MOST_COEFFICIENTS;
    require!(network.width() <= most, ModelReason::TooManyParameters { most });
    Ok(network)
}

/// Fractional counts describe a law, not a sample, and so support any model.
fn effective_people(sample: &CodedSample) -> f64 {
    if sample.people() < sample.rows() as f64 { f64::INFINITY } else { sample.people() }
}

/// The table over `parents`, if the policy allows it for this many classes.
fn table(
    sample: &CodedSample,
    parents: &[usize],
    classes: usize,
    tables: TableUse,
) -> Option<Terms> {
    Terms::table(sample, parents).filter(|terms| {
        let (cells, width) = (terms.width() as f64, terms.width().saturating_mul(classes - 1));
        let is_wanted = match tables {
            TableUse::Always => true,
            TableUse::Never => false,
            TableUse::WhereSupported => {
                cells <= ALWAYS_SUPPORTED_CELLS
                    || width as f64 * ROWS_PER_COEFFICIENT <= effective_people(sample)
            }
        };
        parents.len() <= 1 || is_wanted && width <= MOST_TABLE_COEFFICIENTS
    })
}

pub(crate) fn of_node(
    sample: &CodedSample,
    node: usize,
    parents: &[usize],
    extras: &Extras,
    tables: TableUse,
) -> NodeFactor {
    let linear = || extras.after_main_effects(sample, parents);
    match sample.node_levels(node) {
        None => NodeFactor::normal(node, linear()),
        Some(classes) => {
            let terms = table(sample, parents, classes, tables).unwrap_or_else(linear);
            NodeFactor::multinomial(node, classes, &terms)
        }
    }
}

pub(crate) fn of_response(
    sample: &CodedSample,
    response: &IndicatorModel,
    extras: &Extras,
    tables: TableUse,
) -> NodeFactor {
    let factor = of_node(sample, response.node, &response.parents, extras, tables);
    NodeFactor { previous: response.previous, ..factor }
}

/// The `icin` model: the log odds of a pattern against a complete row add up one term for each
/// pattern inside it, and a pattern's own term depends on the variables that it leaves observed.
pub(crate) fn of_patterns(sample: &CodedSample, tables: TableUse) -> Result<NodeFactor, Halt> {
    let patterns = &sample.patterns;
    let has_complete_row = patterns.iter().any(|pattern| pattern.missing.is_empty());
    require!(has_complete_row, ModelReason::IcinWithoutCompleteRow);
    let (found, most) = (patterns.len(), MOST_ICIN_PATTERNS);
    require!(found <= most, ModelReason::IcinWithManyPatterns { most, found });
    let (mut blocks, mut width) = (Vec::new(), 0_usize);
    for pattern in patterns.iter().filter(|pattern| !pattern.missing.is_empty()) {
        let seen: Vec<usize> =
            (0..sample.variables.len()).filter(|node| !pattern.missing.contains(node)).collect();
        let terms = table(sample, &seen, 2, tables).unwrap_or_else(|| {
            let linear = Terms::linear(sample, &seen, &[]);
            let is_supported = pattern.people >= ROWS_PER_COEFFICIENT * linear.width() as f64;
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
        let classes = (0..patterns.len()).filter(holds).collect();
        blocks.push(ClassBlock { terms, classes, first, stride: 1 });
    }
    let law = NodeLaw::Classes { count: patterns.len(), blocks };
    Ok(NodeFactor { node: sample.pattern_node(), law, previous: None, width })
}
