//! What a report says of plans, strata, peelings, indicators as covariates, and the arms of a trial.

use super::Report;
use super::figure;
use super::writer::Document;
use crate::estimate::{Diagnostics, ModelRole};
use crate::graph::NodeSet;
use crate::identify::{Peeling, PropensityPlan};
use crate::report::blocks::Medium;
use crate::report::wording::graph::further::piece;
use crate::report::{grid, trial};
use crate::study::Sensitivity;
use crate::text;

pub(super) fn plan(plan: &PropensityPlan) -> String {
    const PRODUCT: &str = "chance of a complete row was built as a product of logistic models, one for each \
        indicator given its causes.";
    let held = &plan.stratum.held;
    if held.is_empty() {
        return format!("The {PRODUCT}");
    }
    let having = text::list(held.iter().map(|it| &it.variable));
    let how = match text::list(held.iter().flat_map(|it| &it.given)).as_str() {
        "" => "which under the graph are like the rest as to the target".to_owned(),
        given => format!("divided by their chance of that from a logistic model in {given}"),
    };
    let rest =
        if plan.steps.is_empty() { String::new() } else { format!(" Among them, the {PRODUCT}") };
    format!("The estimate used the rows that had {having}, {how}.{rest}")
}

pub(super) fn peeling(peeling: &Peeling) -> String {
    let pieces = Vec::from_iter(peeling.peels.iter().map(|it| piece(&it.of, &it.given)));
    let mut sentences = vec![format!(
        "The target was averaged over one piece of the joint distribution after another ({}), each by least \
         squares in the rows that had its variables.",
        pieces.join("; then ")
    )];
    let mut names = peeling.recovers.clone();
    for peel in &peeling.peels {
        names = peel.leaves(&names);
        let unrelated = text::list(names.iter().filter(|name| !peel.given.contains(name)));
        sentences.extend((!unrelated.is_empty()).then(|| {
            format!("As the graph implies, {} was taken to be independent of {unrelated} within its piece.", peel.of)
        }));
        sentences.extend(peel.route.iter().map(|_| {
            format!(
                "The rows for {} were weighted by their inverse chance of being complete.",
                peel.of
            )
        }));
    }
    sentences.extend((!peeling.rest.is_empty()).then(|| {
        let rows = match peeling.route {
            Some(_) => "complete rows weighted by their inverse chance of being complete",
            None => "all rows",
        };
        format!(
            "What remained, a function of {}, was averaged over {rows}.",
            text::list(&peeling.rest)
        )
    }));
    sentences.join(" ")
}

/// Which indicators the route took as variables in their own right.
pub(super) fn covariates(report: &Report) -> Option<String> {
    let graph = &report.study.graph;
    let read = report.analysis.route.as_ref()?.columns().into_iter();
    let read: NodeSet = read.filter_map(|name| graph.find(name)).collect();
    let meaning = |indicator| {
        let variable = graph.name(graph.variable_of(indicator)?);
        Some(format!("whether {variable} was observed ({})", graph.name(indicator)))
    };
    let all = text::list(read.iter().filter_map(meaning));
    (!all.is_empty()).then(|| format!("The covariates included {all}."))
}

pub(super) fn augmentation(diagnostics: &Diagnostics) -> Option<String> {
    diagnostics.models.iter().any(|model| model.role == ModelRole::Augmentation).then(|| {
        "The augmented estimate is in calibrated form: each model's log odds were adjusted until its weighted \
         residuals were orthogonal to a function of the variables that its rows had, the augmentation model. That \
         aims at precision, and does not make up for wrong response models."
            .to_owned()
    })
}

/// The reference-based estimates, and the grid of shifts in two arms.
pub(super) fn trial_departures(found: &Sensitivity, out: &mut Document) {
    trial::fates(found.fates.as_ref(), out);
    let Some(both) = &found.grid else { return };
    let words = format!("{} {}", grid::meaning(both), grid::conclusion(both));
    out.labelled(grid::TITLE, words);
    let caption = format!(
        "The estimate under each pair of shifts. Its 95% interval holds {} in the light cells, and excludes it in \
         the dark ones. A heavy line marks where the conclusion tips, and the ringed cell has no shift.",
        both.null
    );
    out.figure(figure::grid::grid(both, out.ruler), caption, Some(grid::table(both)));
}

/// What the methods paragraph adds for those.
pub(super) fn trial_methods(found: &Sensitivity) -> String {
    let grid = found.grid.iter().map(|it| {
        format!(
            " The shifts where {} and where {} were also varied together.",
            it.arms[0], it.arms[1]
        )
    });
    let fates = found.fates.iter().flatten().map(|it| {
        format!(
            " Estimates under jump to reference, copy reference and copy increments, with {} as the reference, \
             came from conditional means in the model of the visits, with jackknife errors.",
            it.arm.reference()
        )
    });
    grid.chain(fates).collect()
}
