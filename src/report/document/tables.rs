//! The tables that only a report has.

use super::Report;
use crate::estimate::Balance;
use crate::fit::Input;
use crate::graph::{Graph, NodeId, NodeSet};
use crate::report::blocks::{Cell, ResultTable, TableOf};
use crate::text;

pub(super) fn variables(Report { frame, patterns, analysis, .. }: &Report) -> ResultTable {
    let missing = |place: usize| {
        patterns.iter().filter(|it| it.missing.contains(&place)).fold(0.0, |sum, it| sum + it.rows)
    };
    let rows = frame.inputs().enumerate().map(|(place, input)| (input, missing(place)));
    TableOf::new("variables", "The variables of the analysis", rows)
        .column("Variable", |(input, _)| input.name())
        .column("Type", |(input, _)| match input.categories() {
            Some(levels) => text::counted(levels.labels.len() as f64, "level"),
            None => "numeric".to_owned(),
        })
        .column("Observed", |(input, _)| {
            Cell::count(frame.masses().count_of(&frame.seeing(&[input])))
        })
        .column("Missing", |(_, missing)| Cell::count(missing))
        .column("Share missing", |(_, missing)| Cell::share(missing / analysis.rows))
        .into()
}

pub(super) fn patterns(report: &Report) -> ResultTable {
    let names: Vec<&str> = report.frame.inputs().map(Input::name).collect();
    TableOf::new("patterns", "Patterns of missing values, commonest first", &report.patterns)
        .column("Missing", |it| match &it.missing[..] {
            [] => "(nothing)".to_owned(),
            places => text::list(places.iter().map(|&place| names[place])),
        })
        .column("Rows", |it| Cell::count(it.rows))
        .column("Share", |it| Cell::share(it.rows / report.analysis.rows))
        .into()
}

pub(super) fn causes(graph: &Graph) -> ResultTable {
    let names = |nodes: NodeSet| (!nodes.is_empty()).then(|| graph.names(nodes).join(", "));
    let meaning = |node: NodeId| match graph.variable_of(node) {
        Some(variable) => format!("{} is observed", graph.name(variable)),
        None if graph.role(node).is_partial() => "partly missing".to_owned(),
        None if graph.role(node).is_variable() => "fully observed".to_owned(),
        None => "unmeasured".to_owned(),
    };
    TableOf::new("causes", "The graph, node by node", graph.ids())
        .legend(match graph.is_causal() {
            true => "",
            false => "A preset joins the variables in the file's order, which claims nothing about what causes what.",
        })
        .column("Node", |node| graph.name(node))
        .column("Meaning", meaning)
        .column("Direct causes", |node| names(graph.drawn().parents(node)))
        .column("Shares a hidden cause with", |node| names(graph.drawn().siblings(node)))
        .into()
}

pub(super) fn balance(covariates: &[Balance]) -> ResultTable {
    let title = "Balance: how far each covariate's mean in the complete rows is from its mean in all rows, \
                 in standard deviations";
    TableOf::new("balance", title, covariates)
        .column("Covariate", |it| it.covariate.as_str())
        .column("Before weighting", |it| Cell::decimals(it.before, 3))
        .column("After weighting", |it| Cell::decimals(it.after, 3))
        .into()
}
