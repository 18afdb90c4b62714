//! The tables of a report, which are also what `lacuna export` writes as CSV.

use super::Report;
use super::model::{Cell, Table};
use crate::estimate::{Balance, Diagnostics, EdgeTest, ModelRole, OddsRatio};
use crate::fit::Input;
use crate::graph::{Graph, NodeId, NodeSet};
use crate::question::Estimate;
use crate::study::{Analysis, Benchmark, Bootstrap, Curve, Parameter};
use crate::text;

pub(super) fn table<const N: usize>(
    name: &'static str,
    caption: &str,
    header: [&'static str; N],
    rows: impl IntoIterator<Item = [Cell; N]>,
) -> Table {
    let rows = rows.into_iter().map(Vec::from).collect();
    Table { name, caption: caption.to_owned(), header: header.to_vec(), rows }
}

/// An estimate, its standard error, and the ends of its interval.
pub(super) fn interval(estimate: &Estimate) -> [Cell; 4] {
    let Estimate { estimate, se, low, high, .. } = *estimate;
    [estimate, se, low, high].map(|value| Cell::estimate(value, se))
}

pub(super) fn variables(report: &Report) -> Table {
    let (frame, people) = (&report.frame, report.analysis.rows);
    let row = |(place, input): (usize, &Input)| {
        let patterns = report.patterns.iter().filter(|pattern| pattern.missing.contains(&place));
        let missing = patterns.fold(0.0, |sum, pattern| sum + pattern.rows);
        let kind = match input.categories() {
            Some(levels) => text::counted(levels.labels.len() as f64, "level"),
            None => "numeric".to_owned(),
        };
        let counts = [frame.masses().count_of(&frame.seeing(&[input])), missing];
        let [observed, gaps] = counts.map(Cell::count);
        [Cell::text(input.name()), Cell::Text(kind), observed, gaps, Cell::share(missing / people)]
    };
    let header = ["Variable", "Type", "Observed", "Missing", "Share missing"];
    table(
        "variables",
        "The variables of the analysis.",
        header,
        frame.inputs().enumerate().map(row),
    )
}

pub(super) fn patterns(report: &Report) -> Table {
    let names: Vec<&str> = report.frame.inputs().map(Input::name).collect();
    let rows = report.patterns.iter().map(|pattern| {
        let missing = text::list(pattern.missing.iter().map(|&place| names[place]));
        let missing = if missing.is_empty() { "(nothing)".to_owned() } else { missing };
        [
            Cell::Text(missing),
            Cell::count(pattern.rows),
            Cell::share(pattern.rows / report.analysis.rows),
        ]
    });
    table(
        "patterns",
        "Patterns of missing values, commonest first.",
        ["Missing", "Rows", "Share"],
        rows,
    )
}

pub(super) fn causes(graph: &Graph) -> Table {
    let names = |nodes: NodeSet| match nodes.is_empty() {
        true => Cell::Empty,
        false => Cell::Text(graph.names(nodes).join(", ")),
    };
    let row = |node: NodeId| {
        let role = match graph.variable_of(node) {
            Some(variable) => format!("{} is observed", graph.name(variable)),
            None if graph.role(node).is_partial() => "partly missing".to_owned(),
            None if graph.role(node).is_variable() => "fully observed".to_owned(),
            None => "unmeasured".to_owned(),
        };
        let (parents, siblings) = (graph.drawn().parents(node), graph.drawn().siblings(node));
        [Cell::text(graph.name(node)), Cell::Text(role), names(parents), names(siblings)]
    };
    let header = ["Node", "Meaning", "Direct causes", "Shares a hidden cause with"];
    table("causes", "The graph, node by node.", header, graph.ids().map(row))
}

pub(super) fn models(diagnostics: &Diagnostics) -> Table {
    let rows = diagnostics.models.iter().map(|model| {
        let role = if model.role == ModelRole::Response { "Response" } else { "Outcome" };
        let inputs =
            if model.inputs.is_empty() { "(none)".to_owned() } else { model.inputs.join(", ") };
        let size = Cell::count(model.coefficients as f64);
        let [subject, basis] = [Cell::text(&model.subject), Cell::text(model.basis_in_words())];
        [Cell::text(role), subject, Cell::Text(inputs), basis, size, Cell::count(model.rows)]
    });
    let caption = "The fitted models. Rows are those with the values missing for a response model, \
                   and those that it is fitted on for an outcome model.";
    table("models", caption, ["Model", "For", "Inputs", "Basis", "Coefficients", "Rows"], rows)
}

pub(super) fn hazards(diagnostics: &Diagnostics) -> Table {
    let rows = diagnostics.hazards.iter().map(|visit| {
        let [at_risk, left] = [visit.at_risk, visit.left].map(Cell::count);
        [Cell::text(&visit.visit), at_risk, left, Cell::share(visit.hazard)]
    });
    table("hazards", "Dropout at each visit.", ["Visit", "At risk", "Left", "Hazard"], rows)
}

pub(super) fn odds_ratios(ratios: &[OddsRatio]) -> Table {
    let rows = ratios.iter().map(|ratio| {
        let [value, low, high] =
            [ratio.odds_ratio, ratio.low, ratio.high].map(|value| Cell::maybe(value, Cell::number));
        let (used, note) =
            (yes_or_no(ratio.in_estimate), Cell::maybe(ratio.note.as_ref(), Cell::text));
        [
            Cell::Text(ratio.indicators.join(" × ")),
            Cell::text(&ratio.term),
            value,
            low,
            high,
            used,
            note,
        ]
    });
    let caption = "Odds ratios of being missing, for one unit of a number or against the reference level \
                   unless noted. The estimates rest on the terms marked as used.";
    let header = ["Indicators", "Term", "Odds ratio", "95% low", "95% high", "Used", "Note"];
    table("odds-ratios", caption, header, rows)
}

pub(super) fn estimates(analysis: &Analysis) -> Table {
    let of_term = |label| analysis.estimates.iter().filter(move |estimate| estimate.term == label);
    let rows =
        analysis.terms.iter().flat_map(|term| of_term(term.label.as_str())).map(|estimate| {
            let [value, se, low, high] = interval(estimate);
            let [ratio, least, most] = [0, 1, 2]
                .map(|j| Cell::maybe(estimate.odds_ratio(), |ratios| Cell::number(ratios[j])));
            let [term, method] = [&estimate.term, estimate.method.title()].map(Cell::text);
            [term, method, value, se, low, high, ratio, least, most, yes_or_no(estimate.justified)]
        });
    let caption = "Estimates with standard errors and 95% intervals. A justified estimate is one \
                   whose method is valid for this question if the graph is right.";
    let header = [
        "Term",
        "Method",
        "Estimate",
        "SE",
        "95% low",
        "95% high",
        "OR",
        "OR low",
        "OR high",
        "Justified",
    ];
    table("estimates", caption, header, rows)
}

pub(super) fn bootstrap(bootstrap: &Bootstrap) -> Table {
    let rows = bootstrap.intervals.iter().map(|found| {
        let cell = |value| Cell::estimate(value, found.se.unwrap_or(f64::NAN));
        let [se, low, high] =
            [found.se, found.low, found.high].map(|value| Cell::maybe(value, cell));
        let [term, method] = [&found.term, found.method.title()].map(Cell::text);
        [term, method, se, low, high, Cell::count(found.failed as f64)]
    });
    let samples = text::counted(bootstrap.samples as f64, "sample");
    let caption = format!("The bootstrap cross-check: percentile intervals from {samples}.");
    table("bootstrap", &caption, ["Term", "Method", "SE", "95% low", "95% high", "Failed"], rows)
}

pub(super) fn balance(covariates: &[Balance]) -> Table {
    let rows = covariates.iter().map(|found| {
        [
            Cell::text(&found.covariate),
            Cell::decimals(found.before, 3),
            Cell::decimals(found.after, 3),
        ]
    });
    let caption = "Balance: how far each covariate's mean in the complete rows is from its mean in all rows, \
                   in standard deviations.";
    table("balance", caption, ["Covariate", "Before weighting", "After weighting"], rows)
}

pub(super) fn edge_tests(tests: &[EdgeTest]) -> Table {
    let mut tests: Vec<&EdgeTest> = tests.iter().collect();
    tests.sort_by(|a, b| a.p.total_cmp(&b.p));
    let rows = tests.into_iter().map(|test| {
        let edge = Cell::Text(format!("{} → {}", test.from, test.to));
        [edge, Cell::p(test.p), Cell::p(test.p_adjusted), yes_or_no(test.rejects())]
    });
    let caption = "Tests of the edges that the graph leaves out, smallest p first.";
    table("edge-tests", caption, ["Absent edge", "p", "Holm-adjusted p", "Contradicted"], rows)
}

/// "Shift", or "Tilt where arm=b".
pub(super) fn departure(curve: &Curve) -> String {
    let kind = if curve.parameter == Parameter::Delta { "Shift" } else { "Tilt" };
    curve.arm.as_ref().map_or_else(|| kind.to_owned(), |arm| format!("{kind} where {arm}"))
}

pub(super) fn sensitivity(curves: &[Curve]) -> Table {
    let rows = curves.iter().flat_map(|curve| {
        curve.points.iter().map(move |point| {
            let [value, se, low, high] = [point.estimate, point.se, point.low, point.high]
                .map(|x| Cell::estimate(x, point.se));
            let size = Cell::Number(point.value, point.value.to_string());
            [Cell::Text(departure(curve)), size, value, se, low, high]
        })
    });
    let caption =
        "The estimate under each departure. Its size is delta for a shift and gamma for a tilt.";
    table(
        "sensitivity",
        caption,
        ["Departure", "Size", "Estimate", "SE", "95% low", "95% high"],
        rows,
    )
}

pub(super) fn benchmarks(benchmarks: &[Benchmark]) -> Table {
    let rows = benchmarks.iter().map(|found| {
        let [ratio, gamma] = [found.odds_ratio, found.gamma].map(Cell::number);
        [Cell::text(&found.term), Cell::text(&found.comparison), ratio, gamma]
    });
    let caption = "A scale for gamma: how much the observed covariates bear on being missing, and the \
                   gamma at which the unseen value would bear as much.";
    table("benchmarks", caption, ["Covariate", "For", "Odds ratio", "As gamma"], rows)
}

fn yes_or_no(is_so: bool) -> Cell {
    Cell::text(if is_so { "yes" } else { "no" })
}
