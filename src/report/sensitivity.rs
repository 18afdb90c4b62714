//! How the answer moves when the missing values depart from what the graph implies.

use serde_json::{Value, json};

use super::blocks::plain::Plain;
use super::blocks::{Block, Cell, Digits, Medium, Priority, ResultTable, TableOf, Tone, WARNINGS};
use super::wording::{self, Worded};
use super::{assumed, grid, headline, trial};
use crate::question::Method;
use crate::study::{
    AfterDropout, Curve, EstimatedTilt, Fates, Parameter, Point, Sensitivity, Study, Zero,
};

/// The top-level `delta`, `gamma` and `tipping_points` are those of the first arm in `curves`:
/// all rows, unless one arm was asked for.
pub(crate) fn json(result: &Sensitivity) -> Value {
    let arm = result.curves.first().and_then(|curve| curve.arm.as_ref());
    let main = || result.curves.iter().filter(|curve| curve.arm.as_ref() == arm);
    let points = |parameter: Parameter| {
        let own = main().filter(|curve| curve.parameter == parameter);
        Vec::from_iter(own.flat_map(|curve| &curve.points))
    };
    json!({
        "variable": result.variable,
        "term": result.term.label,
        "method": result.base.as_ref().ok().map(|it| it.method),
        "arm": arm,
        "null": result.null,
        "reference": result.reference,
        "estimate": result.base.as_ref().ok(),
        "withheld": result.base.as_ref().err(),
        "contradiction": result.contradiction,
        "bounds": result.bounds.as_ref().ok(),
        "bounds_withheld": result.bounds.as_ref().err(),
        "instrument_bounds": result.instrument_bounds.as_ref().and_then(|it| it.1.as_ref().ok()),
        "with_assumption": result.estimated.as_ref().map(|it| {
            super::merged([assumed::witnesses_json(&it.witnesses), json!({"gamma": it.gamma, "estimate": it.estimate})])
        }),
        "delta": points(Parameter::Delta),
        "gamma": points(Parameter::Gamma),
        "tipping_points": main().flat_map(|curve| &curve.tipping_points).collect::<Vec<_>>(),
        "curves": result.curves,
        "gamma_withheld": result.no_tilt,
        "grid": result.grid,
        "after_dropout": result.fates.as_ref().and_then(|it| it.as_ref().ok()),
        "after_dropout_withheld": result.fates.as_ref().and_then(|it| it.as_ref().err()),
        "benchmarks": result.benchmarks,
        "warnings": result.warnings,
    })
}

pub(crate) fn text(study: &Study, result: &Sensitivity) -> String {
    let mut out = Plain::default();
    let question = headline::question(study).unwrap_or_default()
        + &wording::which(result.term.id, &result.term.label);
    let variable = &result.variable;
    out.heading(format!("Sensitivity of the {question} to the missing values of {variable}"));
    starting_point(result, &mut out);
    trial::fates(result.fates.as_ref(), &mut out);
    if let Some(found) = &result.grid {
        out.labelled(grid::TITLE, grid::meaning(found));
        for line in grid::picture(found, None) {
            out.add(Block::Code(line.into_iter().map(|(text, _)| text).collect()));
        }
        out.paragraph(grid::key(found));
        out.point(grid::conclusion(found));
    }
    if result.null.is_none() && !result.curves.is_empty() {
        let setting = Plain::VOICE.set("null", "VALUE");
        out.paragraph(format!(
            "Give {setting} to find the departure at which the interval reaches that value."
        ));
    }
    for curve in &result.curves {
        out.labelled(departure(curve), curve.meaning.words(Plain::VOICE));
        out.table(points([curve]).headed(Some(curve.parameter.name())));
        outcome(curve, &mut out);
    }
    if result.curves.iter().any(|curve| curve.parameter == Parameter::Gamma) {
        out.table(benchmarks::<Plain>(result, None));
    }
    out.warnings(WARNINGS, &result.warnings);
    out.finish()
}

pub(crate) fn bounds<M: Medium>(result: &Sensitivity) -> String {
    result.bounds.as_ref().map_or_else(|reason| reason.words(M::VOICE), |bounds| bounds.sentence())
}

/// The only estimate by `em` that can be shifted is a trial's.
pub(crate) fn method(method: Method) -> &'static str {
    if method == Method::Em { "MMRM" } else { method.title() }
}

/// What no departure stands for.
pub(crate) fn zero<M: Medium>(result: &Sensitivity) -> String {
    let graph = result.reference.words(M::VOICE);
    let is_base =
        |it: &AfterDropout| result.base.as_ref().is_ok_and(|base| base.method == it.method());
    match (AfterDropout::ALL.into_iter().find(is_base), &result.fates) {
        (Some(assumed), Some(Ok(Fates { arm, .. }))) => {
            let own = format!("Zero stands for the assumption that {}.", arm.fate(assumed));
            if result.reference == Zero::AsDrawn { own } else { format!("{own} {graph}") }
        }
        _ => graph,
    }
}

/// The bounds, and the estimate that the curves depart from.
pub(super) fn starting_point<M: Medium>(result: &Sensitivity, out: &mut M) {
    out.labelled("Worst-case bounds", bounds::<M>(result));
    out.labelled("With no departure", zero::<M>(result));
    if let Ok(base) = &result.base {
        out.paragraph(format!("{}: {}.", method(base.method), headline::stated::<M>(base)));
        out.paragraph(format!("Every departure is followed by that method, {}.", base.method));
    }
    out.list("", Tone::Plain, result.no_tilt.iter().map(|reason| reason.words(M::VOICE)));
    doubts(result, out);
    witnessed(result, out);
}

/// What shadows and instruments add: a value of γ, and narrower bounds.
pub(crate) fn witnessed<M: Medium>(result: &Sensitivity, out: &mut M) {
    out.list("", Tone::Strong, result.estimated.iter().map(EstimatedTilt::sentence));
    if let Some((witnesses, bounds)) = &result.instrument_bounds {
        assumed::bounds(bounds, witnesses, None, out);
    }
}

/// Why there is no estimate to depart from, or why to doubt it.
pub(crate) fn doubts<M: Medium>(result: &Sensitivity, out: &mut M) {
    let withheld = result.base.as_ref().err().map(|it| format!("Withheld: {}", it.words(M::VOICE)));
    out.list("", Tone::Bad, result.contradiction.iter().map(|it| it.sentence()).chain(withheld));
}

/// "Shift", or "Tilt where arm=b".
pub(super) fn departure(curve: &Curve) -> String {
    let kind = if curve.parameter == Parameter::Delta { "Shift" } else { "Tilt" };
    curve.arm.as_ref().map_or_else(|| kind.to_owned(), |arm| format!("{kind} where {arm}"))
}

/// The curve's tipping point, and why any of it is absent.
pub(crate) fn outcome<M: Medium>(curve: &Curve, out: &mut M) {
    out.list("", Tone::Strong, curve.conclusion.iter().map(|it| it.words(M::VOICE)));
    out.list("", Tone::Bad, curve.withheld.iter().map(|it| it.words(M::VOICE)));
}

pub(super) fn points<'a>(
    curves: impl IntoIterator<Item = &'a Curve>,
) -> TableOf<(&'a Curve, &'a Point)> {
    let rows = curves.into_iter().flat_map(|curve| curve.points.iter().map(move |at| (curve, at)));
    TableOf::new("sensitivity", "The estimate under each departure", rows)
        .legend("Its size is delta for a shift and gamma for a tilt.")
        .groups("Departure", |(curve, _)| departure(curve))
        .priority(Priority::Documents)
        .column("Size", |(_, at)| {
            Cell::Number(at.value, Digits::By(|size| (size + 0.0).to_string()))
        })
        .estimates(|(_, at)| [at.estimate, at.se, at.low, at.high])
}

/// With a `gamma`, the departing variable leads the covariates at that strength.
pub(crate) fn benchmarks<M: Medium>(result: &Sensitivity, gamma: Option<f64>) -> ResultTable {
    let own = gamma.filter(|_| !result.benchmarks.is_empty()).map(|gamma| (None, gamma));
    let rows = own.into_iter().chain(result.benchmarks.iter().map(|it| (Some(it), it.gamma)));
    let largest = rows.clone().map(|(_, gamma)| gamma.abs()).fold(0.0, f64::max);
    let title = "A scale for gamma: how much the observed covariates bear on being missing";
    TableOf::new("benchmarks", title, rows)
        .legend("Beside each is the gamma at which the unseen value would bear as much.")
        .tones(|(found, _)| if found.is_some() { Tone::Plain } else { Tone::Strong })
        .groups("Covariate", |(found, _)| found.map_or(&result.variable, |it| &it.term).as_str())
        .column("For", |(found, _)| {
            found.map_or("the chosen gamma".into(), |it| it.comparison.words(M::VOICE))
        })
        .column("Odds ratio", |(found, _)| found.map(|it| Cell::ratio(it.odds_ratio)))
        .short("OR")
        .column("As gamma", |(_, gamma)| gamma)
        .bars(|(_, gamma)| gamma.abs() / largest)
        .into()
}
