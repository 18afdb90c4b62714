//! The report of `lacuna sensitivity`.

use serde_json::{Value, json};

use super::estimate::add_warnings;
use super::plain::{Align, Page};
use crate::study::{Curve, Parameter, Sensitivity, Study};
use crate::text::{self, number};

/// The top-level `delta`, `gamma` and `tipping_points` are those of the first arm in `curves`:
/// all rows, unless one arm was asked for.
pub fn json(result: &Sensitivity) -> Value {
    let arm = result.curves.first().and_then(|curve| curve.arm.as_ref());
    let main = || result.curves.iter().filter(|curve| curve.arm.as_ref() == arm);
    let points = |parameter: Parameter| {
        main()
            .filter(|curve| curve.parameter == parameter)
            .flat_map(|curve| &curve.points)
            .collect::<Vec<_>>()
    };
    json!({
        "variable": result.variable,
        "term": result.term.label,
        "arm": arm,
        "null": result.null,
        "reference": result.reference,
        "estimate": result.base.as_ref().ok(),
        "withheld": result.base.as_ref().err(),
        "contradiction": result.contradiction,
    "bounds": result.bounds.as_ref().ok(),
        "bounds_withheld": result.bounds.as_ref().err(),
        "delta": points(Parameter::Delta),
        "gamma": points(Parameter::Gamma),
        "tipping_points": main().flat_map(|curve| &curve.tipping_points).collect::<Vec<_>>(),
        "curves": result.curves,
        "benchmarks": result.benchmarks,
        "warnings": result.warnings,
    })
}

pub fn text(study: &Study, result: &Sensitivity) -> String {
    let mut page = Page::default();
    let question = study.estimand.as_ref().map(ToString::to_string).unwrap_or_default();
    let term = if result.term.label == "mean" {
        String::new()
    } else {
        format!(" ({})", result.term.label)
    };
    page.line(&format!(
        "Sensitivity of the {question}{term} to the missing values of {}",
        result.variable
    ));
    page.heading("Worst-case bounds");
    page.paragraph(
        &result.bounds.as_ref().map_or_else(ToString::to_string, |bounds| bounds.sentence()),
    );
    page.heading("With no departure");
    page.paragraph(&result.reference);
    page.paragraph(&match &result.base {
        Ok(base) => format!(
            "{}: {} (95% interval {} to {}).",
            base.method.title(),
            number(base.estimate),
            number(base.low),
            number(base.high)
        ),
        Err(reason) => format!("Withheld: {reason}"),
    });
    result.contradiction.iter().for_each(|it| page.paragraph(&it.sentence()));
    if result.null.is_none() && !result.curves.is_empty() {
        page.paragraph(
            "Give --null VALUE to find the departure at which the interval reaches that value.",
        );
    }
    result.curves.iter().for_each(|curve| add_curve(&mut page, curve));
    if !result.benchmarks.is_empty()
        && result.curves.iter().any(|curve| curve.parameter == Parameter::Gamma)
    {
        page.heading("A scale for gamma: how much the observed covariates matter");
        let rows = result.benchmarks.iter().map(|benchmark| {
            vec![
                benchmark.term.clone(),
                benchmark.comparison.clone(),
                number(benchmark.odds_ratio),
                number(benchmark.gamma),
            ]
        });
        page.table(
            &[
                ("Covariate", Align::Left),
                ("For", Align::Left),
                ("Odds ratio", Align::Right),
                ("As gamma", Align::Right),
            ],
            rows,
        );
    }
    add_warnings(&mut page, &result.warnings);
    page.finish()
}

fn add_curve(page: &mut Page, curve: &Curve) {
    let kind = if curve.parameter == Parameter::Delta { "Shift" } else { "Tilt" };
    page.heading(
        &curve.arm.as_ref().map_or_else(|| kind.to_owned(), |arm| format!("{kind} where {arm}")),
    );
    page.paragraph(&curve.meaning);
    let rows = curve.points.iter().map(|point| {
        let numbers = [point.estimate, point.low, point.high]
            .map(|value| text::to_precision(value, point.se));
        [point.value.to_string()].into_iter().chain(numbers).collect()
    });
    page.table(
        &[curve.parameter.name(), "Estimate", "95% low", "high"].map(|title| (title, Align::Right)),
        rows,
    );
    curve.conclusion.iter().chain(&curve.withheld).for_each(|sentence| page.paragraph(sentence));
}
