//! What the weighting estimates rest on: hazards, weights and models.

use super::blocks::{Cell, Medium, Priority, ResultTable, TableOf, Tone};
use super::effect;
use super::wording::Worded;
use crate::estimate::{Diagnostics, EffectChecks, ModelSummary};

/// `more` are sentences to stand with its own.
pub(crate) fn write<M: Medium>(
    found: &Diagnostics,
    more: impl IntoIterator<Item = String>,
    out: &mut M,
) {
    found.effect.iter().for_each(|it| out.table(effect::overlap(it)));
    out.table(hazards(found));
    let imputation = found.imputation.iter().map(|imputation| imputation.sentence());
    let balance = found.effect.as_ref().and_then(EffectChecks::balance_sentence);
    let effect = found.effect.iter().flat_map(|it| it.models.sentences()).chain(balance);
    // An effect's rows are weighted even when none is missing, and its table of arms says how.
    let has_weights = found.effect.is_none() || found.largest_weight > 1.0;
    let weights = has_weights.then(|| found.weights_sentence());
    let own = effect.chain(imputation).chain(weights).chain([found.guarantee_sentence()]);
    out.list("Diagnostics", Tone::Plain, own.chain(found.own_weights_sentences()).chain(more));
    out.table(models::<M>(found).headed(None));
    out.table(patterns(found));
}

pub(super) fn patterns(found: &Diagnostics) -> ResultTable {
    let models = found.pattern_weighting.iter().flat_map(|weighting| &weighting.patterns);
    TableOf::new("pattern-models", "The chance of each pattern, for IPW and AIPW", models)
        .column("Missing", |it| it.missing.join(", "))
        .column(
            "Inputs",
            |it| if it.inputs.is_empty() { "(none)".into() } else { it.inputs.join(", ") },
        )
        .priority(Priority::Documents)
        .column("Basis", |it| it.basis.with_added(&it.added))
        .column("Rows", |it| Cell::count(it.rows))
        .into()
}

pub(super) fn hazards(found: &Diagnostics) -> ResultTable {
    let highest = found.hazards.iter().map(|visit| visit.hazard).fold(0.0, f64::max);
    TableOf::new("hazards", "Dropout at each visit", &found.hazards)
        .column("Visit", |it| it.visit.as_str())
        .column("At risk", |it| Cell::count(it.at_risk))
        .column("Left", |it| Cell::count(it.left))
        .column("Hazard", |it| Cell::share(it.hazard))
        .bars(|it| it.hazard / highest)
        .into()
}

pub(super) fn models<M: Medium>(found: &Diagnostics) -> TableOf<&ModelSummary> {
    let inputs = |model: &ModelSummary| model.inputs.join(", ");
    TableOf::new("models", "The fitted models", &found.models)
        .legend(
            "Rows are those with the values missing for a response model, \
             and those that it is fitted on for an outcome model.",
        )
        .groups("Model", |it| it.role.title())
        .column("For", |it| it.subject.words(M::VOICE))
        .column("Inputs", |it| if it.inputs.is_empty() { "(none)".into() } else { inputs(it) })
        .priority(Priority::Documents)
        .column("Basis", |it| it.basis.with_added(&it.added))
        .column("Coefficients", |it| Cell::count(it.coefficients as f64))
        .short("coefs")
        .column("Rows", |it| Cell::count(it.rows))
        .priority(Priority::WideScreen)
}
