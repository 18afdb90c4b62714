//! What a report adds for a time to an event: the curves, and its sentences of the methods paragraph.

use super::Report;
use super::figure::charts;
use super::writer::Document;
use crate::estimate::{ModelRole, ModelSummary};
use crate::fit::Form;
use crate::question::Estimand;
use crate::report::blocks::Medium;
use crate::report::follow_up::{assumption, at_risk, curve_table, curves, marks};
use crate::text;

pub(super) fn figure(Report { analysis, .. }: &Report, out: &mut Document) {
    let curves = curves(analysis);
    if let (Some(tally), Some(best), false) =
        (&analysis.follow_up, analysis.best(), curves.is_empty())
    {
        let shown = &curves[..curves.len().min(charts::MOST_CURVES)];
        let mut caption = format!(
            "The share with no event ({}). Method: {}. The bars are 95% intervals at the times of the table.",
            tally.event,
            Document::name_of(best.method)
        );
        if shown.len() < curves.len() {
            caption += &format!(" The first {} of {} groups are shown.", shown.len(), curves.len());
        }
        let drawing = charts::survival(shown, &marks(analysis), &tally.time, out.ruler);
        out.figure(drawing, caption, Some(curve_table(&curves)));
    }
    out.table(at_risk(analysis));
}

pub(super) fn sentences(Report { analysis, .. }: &Report) -> Vec<String> {
    let Some((tally, estimand)) = analysis.follow_up.as_ref().zip(analysis.estimand.as_ref())
    else {
        return Vec::new();
    };
    let model = match estimand {
        Estimand::Cox(_) => {
            "Hazard ratios maximise Cox's partial likelihood, with Efron's method for ties"
        }
        _ => "Survival is the Kaplan–Meier product",
    };
    vec![
        format!(
            "Follow-up ({}) ended in the event ({}) for {} and was censored for {}.",
            tally.time,
            tally.event,
            text::counted(tally.events, "row"),
            text::count(tally.censored)
        ),
        format!("{model}; any weights apply to both the events and the risk sets."),
        format!(
            "Censoring was not treated as missingness: apart from the graph, it was assumed that {}.",
            assumption(estimand)
        ),
    ]
}

/// To follow what is said of the outcome models' bases.
pub(super) fn residuals(Report { analysis, .. }: &Report) -> Option<String> {
    let estimand = analysis.estimand.as_ref().filter(|it| it.follow_up().is_some())?;
    let mut models = analysis.diagnostics.iter().flat_map(|it| &it.models);
    let is_forecast = |it: &ModelSummary| {
        let has_follow_up = estimand.outcomes().iter().all(|name| it.inputs.contains(name));
        it.role != ModelRole::Response && it.basis == Form::Linear && has_follow_up
    };
    models.any(is_forecast).then(|| {
        "Where the rows allowed, they also had each row's residuals from the same analysis without \
         the missing variables, which aim at precision and do not make up for a wrong response model."
            .to_owned()
    })
}
