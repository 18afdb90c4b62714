//! The odds-ratio table: fitted terms as ratios that a reader can interpret.

use itertools::Itertools;
use rayon::prelude::*;

use super::context::Context;
use super::odds_model::{OddsModel, OddsRequest};
use super::odds_terms::share_a_family;
use super::patterns::{Set, is_within, named};
use super::response::Response;
use super::{MechanismReport, OddsRatio, Step, edge_tests};
use crate::fit::thresholds::FEW_CLUSTERS;
use crate::fit::{
    Design, Form, Imbalance, Increment, Input, Loss, Seed, Spread, Tape, dot, largest_size,
};
use crate::identify::Mechanism;
use crate::job::{Cancelled, Halt};
use crate::notice::{OddsNote, Remark};
use crate::text;

/// The term of a pair or larger set of indicators, with every input at its mean or reference level.
const TOGETHER: &str = "(together)";
const MOST_TERMS: usize = 256;
const MOST_CELLS_LISTED: usize = 64;
const MOST_EMPTY_PAIRS: usize = 32;

/// Fits the mechanism of a graph whose full law is identified, tests its absent edges, and lists
/// the terms that involve an indicator outside `listed`. A term that cannot be fitted blocks nothing else.
pub(crate) fn describe_mechanism(
    mechanism: &Mechanism,
    listed: &[String],
    context: Context,
) -> Result<MechanismReport, Halt> {
    let is_listed =
        |set: Set| named(set, &mechanism.indicators).iter().all(|name| listed.contains(name));
    let singles = (0..mechanism.partial.len()).map(|bit| -> Set { 1 << bit });
    if singles.clone().all(is_listed) && !edge_tests::has_absent_edges(mechanism) {
        return Ok(MechanismReport::default());
    }
    let mut tape = context.tape();
    let mut response = Response::new(mechanism, None, context)?;
    let mut report = MechanismReport::default();
    let unfitted = |set: Set, why: Remark| {
        let term = if set.count_ones() == 1 { "(any)" } else { TOGETHER };
        OddsRatio::absent(named(set, &mechanism.indicators), term.to_owned(), why)
    };
    let mut failed: Vec<Set> = Vec::new();
    let terms: Vec<_> =
        response.planned.iter().filter(|term| !term.absorbs).take(MOST_TERMS).cloned().collect();
    let wanted: Vec<Set> =
        terms.iter().map(|term| term.set).filter(|&set| !is_listed(set)).collect();
    for term in terms {
        let set = term.set;
        if set.count_ones() > 1 && !wanted.iter().any(|&outer| is_within(set, outer)) {
            continue;
        }
        let is_blocked = failed.iter().any(|&inner| is_within(inner, set));
        if is_blocked || Halt::split(response.fit_term(term, &mut tape, context))?.is_err() {
            failed.push(set);
            report.odds_ratios.extend((!is_listed(set)).then(|| unfitted(set, Remark::NotFitted)));
        }
    }
    let models: Vec<&OddsModel> = response
        .fitted
        .iter()
        .filter(|fitted| !is_listed(fitted.term.set))
        .map(|fitted| &fitted.model)
        .collect();
    report.odds_ratios.splice(0..0, odds_ratios(&tape, context, &models, false)?);
    let pairs = singles.clone().flat_map(|second| {
        singles.clone().filter(move |&first| first < second).map(move |first| first | second)
    });
    let lacks_rows =
        |&set: &Set| !is_listed(set) && response.find(set).is_none() && !failed.contains(&set);
    let empty_pairs = pairs
        .filter(|&pair| share_a_family(mechanism, pair))
        .filter(lacks_rows)
        .take(MOST_EMPTY_PAIRS);
    report.odds_ratios.extend(
        singles
            .clone()
            .filter(lacks_rows)
            .chain(empty_pairs)
            .map(|set| unfitted(set, Remark::NoRows)),
    );
    report.edge_tests = edge_tests::run(&response, &mut tape, context)?;
    Ok(report)
}

pub(super) fn odds_ratios(
    tape: &Tape,
    context: Context,
    models: &[&OddsModel],
    in_estimate: bool,
) -> Result<Vec<OddsRatio>, Halt> {
    let mut listed = Vec::new();
    for &model in models.iter().take(MOST_TERMS) {
        let inputs = context.frame.inputs_named(&model.request.inputs)?;
        let own = comparisons(model, tape.design(model.fit), &inputs).into_iter();
        listed
            .extend(own.map(|(row, contrast)| (model, OddsRatio { in_estimate, ..row }, contrast)));
    }
    let row = |(model, row, contrast)| ratio(tape, context, model, row, contrast);
    Ok(listed.into_par_iter().map(row).collect::<Result<_, Cancelled>>()?)
}

/// The design's row with some inputs moved to a value each, and the others at their baselines.
pub(super) fn point(design: &Design, inputs: &[&Input], moved: &[(&Input, f64)]) -> Vec<f64> {
    design.point(|name| match moved.iter().find(|(input, _)| input.name() == name) {
        Some(&(_, value)) => value,
        _ if matches!(design, Design::Cells(_)) => 0.0,
        _ => inputs.iter().find(|input| input.name() == name).map_or(0.0, |input| input.baseline()),
    })
}

/// A row of the table that has no value yet, and the difference of rows of the design that gives it.
type OddsContrast = (OddsRatio, Vec<f64>);

fn comparisons(model: &OddsModel, design: &Design, inputs: &[&Input]) -> Vec<OddsContrast> {
    let OddsRequest { indicators, qualifier, .. } = &model.request;
    let row = |term: String, inputs: &[&Input], remarks: &[Option<Remark>], step: Step| {
        let note = OddsNote::new(qualifier.clone(), remarks.iter().flatten().cloned().collect());
        let (indicators, variables) =
            (indicators.clone(), inputs.iter().map(|it| it.name().to_owned()).collect());
        OddsRatio { indicators, term, note, step, variables, ..OddsRatio::default() }
    };
    let baseline = point(design, inputs, &[]);
    let (mut found, mut interactions) = (Vec::new(), Vec::new());
    if indicators.len() > 1 {
        found.push((row(TOGETHER.to_owned(), &[], &[], Step::Level), baseline.clone()));
    }
    if let Design::Cells(_) = design {
        let against = [(inputs.len() > 1).then(|| Remark::AgainstCell(design.label(0)))];
        let occupied =
            (1..design.width()).filter(|cell| model.solution.aliased.binary_search(cell).is_err());
        found.extend(occupied.take(MOST_CELLS_LISTED).map(|cell| {
            let contrast = baseline.iter().zip(0..).map(|(base, at)| f64::from(at == cell) - base);
            (row(design.label(cell), inputs, &against, Step::Level), contrast.collect())
        }));
        return found;
    }
    for (place, &input) in inputs.iter().enumerate() {
        let held = held_partners(design, input, inputs);
        for change in InputChange::all_of(input, design) {
            let remarks = [change.span(false), held.clone()];
            let own = row(change.term.clone(), &[input], &remarks, change.step.clone());
            let own = OddsRatio { increment: change.increment.clone(), ..own };
            found.push((own, change.effect(|value| point(design, inputs, &[(input, value)]))));
            for &other in inputs[place + 1..].iter().filter(|other| interact(design, input, other))
            {
                let at = |theirs: f64| {
                    change.effect(|own| point(design, inputs, &[(input, own), (other, theirs)]))
                };
                for second in InputChange::all_of(other, design) {
                    let remarks =
                        [Some(Remark::RatioOfRatios), change.span(true), second.span(true)];
                    let terms = [change.term.clone(), second.term.clone()];
                    let both =
                        row(terms.join(":"), &[input, other], &remarks, Step::Interaction(terms));
                    let increment =
                        Increment::product([&change, &second].map(|it| it.increment.clone()));
                    interactions.push((OddsRatio { increment, ..both }, second.effect(at)));
                }
            }
        }
    }
    found.extend(interactions.into_iter().take(MOST_CELLS_LISTED));
    found
}

/// The change in one input that a row of the table is for. An interaction is for the same changes as
/// its inputs' own rows, so that the two multiply.
struct InputChange {
    term: String,
    from: f64,
    to: f64,
    /// Divides the effect, so that it is for one unit.
    units: f64,
    step: Step,
    increment: Increment,
}

impl InputChange {
    fn all_of(input: &Input, design: &Design) -> Vec<Self> {
        let term = input.name().to_owned();
        let level = |term: String, from, to| {
            let increment = Increment::of_level(input.name());
            Self { term, from, to, units: 1.0, step: Step::Level, increment }
        };
        if let Some(levels) = input.categories() {
            let others = levels.labels.iter().enumerate().skip(1).take(MOST_CELLS_LISTED);
            others.map(|(code, label)| level(format!("{term}={label}"), 0.0, code as f64)).collect()
        } else if design.columns().iter().any(|column| column.is_step() && column.reads(&term)) {
            let values = input.values();
            values[1..].iter().map(|&to| level(format!("{term}={to}"), values[0], to)).collect()
        } else if design.columns().iter().any(|column| column.is_bent() && column.reads(&term)) {
            let (from, to) = input.quartiles();
            vec![Self { step: Step::Quartiles, ..level(term, from, to) }]
        } else {
            let (from, units) = input.mean_and_deviation();
            let increment = Increment::of_number(input);
            vec![Self { term, from, to: from + units, units, step: Step::Unit, increment }]
        }
    }

    /// Its ends, where the term does not imply them.
    fn span(&self, is_named: bool) -> Option<Remark> {
        let (variable, from, to) = (is_named.then(|| self.term.clone()), self.from, self.to);
        (self.step == Step::Quartiles).then_some(Remark::Span { variable, from, to })
    }

    fn effect(&self, at: impl Fn(f64) -> Vec<f64>) -> Vec<f64> {
        at(self.to).iter().zip(at(self.from)).map(|(to, from)| (to - from) / self.units).collect()
    }
}

fn interact(design: &Design, a: &Input, b: &Input) -> bool {
    a.name() != b.name()
        && design.columns().iter().any(|column| column.reads(a.name()) && column.reads(b.name()))
}

/// Where the inputs that interact with `input` are held, since its odds ratio is true only there.
fn held_partners(design: &Design, input: &Input, inputs: &[&Input]) -> Option<Remark> {
    let place = |other: &&Input| match other.categories() {
        Some(levels) => format!("{}={}", other.name(), levels.labels[0]),
        None => format!("{}={}", other.name(), text::number(other.baseline())),
    };
    let places =
        Vec::from_iter(inputs.iter().filter(|other| interact(design, input, other)).map(place));
    (!places.is_empty()).then_some(Remark::HeldAt(places))
}

fn ratio(
    tape: &Tape,
    context: Context,
    model: &OddsModel,
    bare: OddsRatio,
    contrast: Vec<f64>,
) -> Result<OddsRatio, Cancelled> {
    let solution = &model.solution;
    let along = |vector: &[f64]| dot(&contrast, vector);
    let noted = |odds_ratio, why: Remark| OddsRatio {
        odds_ratio,
        note: OddsNote::new(model.request.qualifier.clone(), vec![why]),
        ..bare.clone()
    };
    if solution.aliased.iter().any(|&column| contrast[column] != 0.0) {
        return Ok(noted(None, Remark::NoInformation));
    }
    if let Some(separation) = &solution.separation {
        let drift = along(&separation.direction) / largest_size(&contrast);
        let is_unfitted = || solution.curvature.dropped().any(|cell| contrast[cell] != 0.0);
        if drift < -0.01 {
            return Ok(noted(Some(0.0), Remark::NeverMissing));
        } else if drift > 0.01 {
            return Ok(noted(None, Remark::Infinite));
        } else if model.form == Form::Saturated && is_unfitted() {
            return Ok(noted(None, Remark::BothSidesCertain));
        }
    }
    let log_ratio = along(&solution.coefficients);
    let margin = margin(tape, context, model, contrast)?;
    // Where another cause settles who is missing, the fit stays at a ratio of 1, with no limit to its error.
    if bare.increment.ratio(margin).is_infinite() {
        return Ok(noted(None, Remark::NoInformation));
    }
    if !bare.increment.ratio(log_ratio).is_finite() {
        return Ok(noted(None, Remark::TooLarge));
    }
    let mut row = bare.valued(log_ratio, margin);
    if row.odds_ratio.is_none() {
        let remarks = row.note.into_iter().flat_map(|note| note.remarks).chain([Remark::TooLarge]);
        row.note = OddsNote::new(model.request.qualifier.clone(), remarks.collect());
    }
    Ok(row)
}

/// Half the width of the 95% interval for a contrast of a model's coefficients.
pub(super) fn margin(
    tape: &Tape,
    context: Context,
    model: &OddsModel,
    contrast: Vec<f64>,
) -> Result<f64, Cancelled> {
    let is_plain_likelihood =
        model.request.loss == Loss::Logistic && model.request.reference.weight.is_none();
    let (sampling, all) = (context.frame.sampling(), context.frame.all());
    let curvature = &model.solution.curvature;
    if let Some(own) = sampling.model_variance(curvature, &contrast).filter(|_| is_plain_likelihood)
    {
        return Ok(Spread::normal(own).margin());
    }
    let imbalance = sampling.clusters().map_or(Imbalance::NONE, |clusters| {
        let rows = [&model.request.reference.rows[..], &model.request.target.rows[..]];
        let rows = Vec::from_iter(rows.into_iter().kmerge().copied());
        let levers = tape.design(model.fit).predict(&curvature.solve(&contrast), &rows);
        clusters.imbalance(sampling.masses(), &rows, &levers)
    });
    // Where a penalty holds a separated fit in, its residuals vanish and the sandwich with them.
    let is_rough = model.form == Form::Penalised || imbalance.freedom < FEW_CLUSTERS;
    let least = if is_plain_likelihood && is_rough { curvature.quadratic(&contrast) } else { 0.0 };
    let variance = sampling.variance(all, &tape.influence(&[Seed::Contrast(model.fit, contrast)])?);
    Ok(Spread::normal(variance.max(least)).under_design(sampling.freedom(all), imbalance).margin())
}
