//! What a report says, in the order in which an analysis is planned.

use super::figure::forest::{Group, forest};
use super::figure::{Ruler, charts, draw_graph};
use super::model::{Block, Document, with_minus};
use super::writer::{Writer, data_name, first};
use super::{Report, comparison, likelihood, methods, tables};
use crate::estimate::EdgeTest;
use crate::graph::{Edge, EdgeKind, Preset};
use crate::identify::{Contradiction, Formula, Repair};
use crate::notice::Reason;
use crate::question::{Estimate, Link, Term, Withheld};
use crate::report::headline;
use crate::report::wording::{Voice, Worded};
use crate::study::{Curve, Origin, Sensitivity};
use crate::text;

/// In points. A taller figure would not fit a page with its caption.
const TALLEST: f64 = 600.0;
const MOST_DRAWN_EDGES: usize = 200;
/// The edges among more variables than this are not drawn when every pair has one.
const MOST_JOINED: usize = 4;
const MOST_PANELS: usize = 12;
const MOST_FOREST_ROWS: usize = 42;

pub(super) fn write(report: &Report, ruler: Ruler, command: &str) -> Document {
    let data = report.study.data.as_ref();
    let mut writer = Writer::new(data, ruler);
    let out = &mut writer;
    summary(report, out);
    target(report, out);
    patterns(report, out);
    assumptions(report, out);
    verdicts(report, out);
    models(report, out);
    estimates(report, out);
    diagnostics(report, out);
    report.comparison.iter().for_each(|found| comparison::write(found, out));
    out.section("Sensitivity");
    match &report.sensitivity {
        Ok(found) => sensitivity(found, report, out),
        Err(reason) => out.paragraph(&format!("There is no sensitivity analysis: {reason}.")),
    }
    out.section("Methods");
    out.paragraph(&methods::paragraph(report));
    reproduction(report, command, out);
    let rows = text::counted(report.analysis.rows, "row");
    Document {
        title: format!("Missing-data analysis: {}", question(report)),
        subtitle: format!(
            "{}, {rows}. Made with {}.",
            data.map(data_name).unwrap_or_default(),
            methods::PROGRAM
        ),
        blocks: writer.blocks,
    }
}

pub(super) fn question(report: &Report) -> String {
    let estimand = report.analysis.estimand.as_ref().map(ToString::to_string).unwrap_or_default();
    let filter = report.study.population.filter.as_ref().map(|filter| format!(" where {filter}"));
    estimand + &filter.unwrap_or_default()
}

/// What a formula leaves unsaid: the kind of regression, and which level it is about.
pub(super) fn link(report: &Report) -> String {
    match (report.score.link, &report.score.outcomes[..]) {
        (Link::Logit, [event]) => format!(" (logistic, for the log odds of {})", event.label),
        _ if report.score.is_regression => " (linear)".to_owned(),
        _ => String::new(),
    }
}

/// "2.41 (95% interval 2.20 to 2.62)".
fn stated(estimate: &Estimate) -> String {
    let [value, low, high] = [estimate.estimate, estimate.low, estimate.high]
        .map(|value| with_minus(&text::to_precision(value, estimate.se)));
    let odds = estimate.odds_ratio().map(|ratios| ratios.map(|ratio| text::significant(ratio, 3)));
    let odds =
        odds.map(|[ratio, low, high]| format!(", an odds ratio of {ratio} ({low} to {high})"));
    format!("{value} (95% interval {low} to {high}){}", odds.unwrap_or_default())
}

fn which(term: &str) -> String {
    if term == "mean" { String::new() } else { format!(" for {term}") }
}

fn summary(report: &Report, out: &mut Writer) {
    let result = match (report.analysis.best(), report.analysis.withheld.first()) {
        (Some(best), _) => format!(
            "If the graph and the models are right, the estimate{} is {}, by {}.",
            which(&best.term),
            stated(best),
            methods::name(best.method)
        ),
        (None, withheld) => {
            let reason = withheld.map(|withheld| withheld.reason.to_string()).unwrap_or_default();
            format!("No estimate in this report is justified. {reason}")
        }
    };
    let analysis = &report.analysis;
    let more = [
        analysis.contradiction().map(Contradiction::sentence),
        headline::adjustment(analysis),
        analysis.rival.as_ref().map(headline::rival),
    ];
    let sentences: Vec<String> = [result].into_iter().chain(more.into_iter().flatten()).collect();
    out.labelled("Result.", sentences.join(" ").trim_end());
    out.warnings(&report.analysis.warnings);
}

fn target(report: &Report, out: &mut Writer) {
    let population = &report.study.population;
    out.section("Target");
    let mut words = format!(
        "The target is the {}{}, as it would be if no value were missing, in the population that the {} stand for.",
        question(report),
        link(report),
        text::counted(report.analysis.rows, "row")
    );
    words.extend(
        population
            .counts
            .iter()
            .map(|name| format!(" Each line of the data counts as {name} rows.")),
    );
    words.extend(population.weights.iter().map(|name| {
        format!(" Rows have the sampling weights in {name}; counts of rows in this report are unweighted.")
    }));
    out.paragraph(&words);
}

fn patterns(report: &Report, out: &mut Writer) {
    out.section("Patterns of missing values");
    out.table(tables::variables(report));
    let partial = report.frame.inputs().enumerate().filter(|(_, input)| input.column.missing() > 0);
    let names: Vec<(usize, &str)> = partial.map(|(place, input)| (place, input.name())).collect();
    let (shown, cut) = first(&report.patterns, 14);
    let drawing = charts::patterns(&names, shown, out.ruler);
    if names.is_empty() || drawing.height() > TALLEST {
        return out.table(tables::patterns(report));
    }
    let caption = format!(
        "Each column is a pattern, with its missing variables in orange, under its number of rows.{cut}"
    );
    out.figure(drawing, caption, Some(tables::patterns(report)));
}

fn assumptions(report: &Report, out: &mut Writer) {
    let (graph, found) = (&report.study.graph, &report.analysis.identification);
    out.section("Assumptions");
    out.labelled(&format!("{}.", found.class.class.code()), &found.class.why.words(Voice::FLAGS));
    let meaning = match graph.is_icin() {
        true => format!(
            "The model is icin: whether a value is missing may depend on {}. No edges can express that, so none touches an indicator.",
            Preset::Icin.depends_on()
        ),
        false if graph.under_other_reading().is_some() => format!(
            "The graph is read as {}: {}. Each edge that it leaves out is an assumption.",
            graph.reading().words(),
            graph.reading().meaning()
        ),
        false => "Each edge that the graph leaves out is an assumption.".to_owned(),
    };
    out.paragraph(&format!(
        "An indicator is 1 when its variable is observed. {meaning} The analysis also assumes that rows are \
         independent, and that every kind of row has some chance of being complete (positivity)."
    ));
    let variables = graph.variables();
    let is_inner = |edge: &Edge| {
        edge.kind == EdgeKind::Directed
            && variables.contains(edge.from)
            && variables.contains(edge.to)
    };
    let pairs = variables.len() * variables.len().saturating_sub(1) / 2;
    let are_joined =
        variables.len() > MOST_JOINED && graph.edges().filter(is_inner).count() == pairs;
    let edges: Vec<Edge> = graph.edges().filter(|edge| !(are_joined && is_inner(edge))).collect();
    let marked =
        found.full_law.colluding_paths.first().map_or(&[][..], |path| &path.highlight.edges);
    let drawing =
        (edges.len() <= MOST_DRAWN_EDGES).then(|| draw_graph(graph, &edges, marked, out.ruler));
    let Some(drawing) = drawing.filter(|drawing| drawing.height() <= TALLEST) else {
        out.paragraph("The graph is too large for a page; lacuna export graph draws it whole.");
        return out.table(tables::causes(graph));
    };
    let notes = [
        (
            true,
            "The graph. Boxes are variables, shaded if partly missing, and rounded nodes are their indicators.",
        ),
        (!graph.latents().is_empty(), " Dashed nodes are unmeasured."),
        (
            edges.iter().any(|e| e.kind == EdgeKind::Bidirected),
            " A dashed edge is an unmeasured common cause.",
        ),
        (!marked.is_empty(), " The orange edges form a colluding path."),
        (are_joined, " Every pair of variables is joined, by edges that are not drawn."),
    ];
    let caption = notes.into_iter().filter_map(|(applies, note)| applies.then_some(note)).collect();
    out.figure(drawing, caption, Some(tables::causes(graph)));
}

fn verdicts(report: &Report, out: &mut Writer) {
    let found = &report.analysis.identification;
    let removals = |repairs: &[Repair]| -> Vec<String> {
        repairs.iter().map(|repair| format!("Remove {}.", text::list(&repair.labels))).collect()
    };
    out.section("Identification");
    out.labelled(
        &format!("Full law: {}.", found.full_law.verdict.words()),
        &found.full_law.why.words(Voice::FLAGS),
    );
    let paths = found.full_law.colluding_paths.iter();
    out.list(
        "Colluding paths:",
        paths.map(|path| format!("{} ({})", path.label, path.kind.words())),
    );
    out.labelled(
        &format!("Target law: {}.", found.target_law.verdict.words()),
        &found.target_law.why.words(Voice::FLAGS),
    );
    let Some(answer) = &found.estimand else { return };
    let mut words =
        vec![answer.why.words(Voice::FLAGS), answer.complete_cases.why.words(Voice::FLAGS)];
    words.dedup();
    out.labelled(&format!("This question: {}.", answer.words()), &words.join(" "));
    out.list(
        "Edits that would make it answerable, each an added assumption:",
        removals(&answer.edits),
    );
    if let Some(name) = &report.study.options.response_probability {
        out.paragraph(&format!(
            "The weights do not come from the graph: the chances of being observed in {name} are taken as known by design."
        ));
    } else if let Some(formula) =
        report.analysis.route.as_ref().or(answer.routes.first()).and_then(Formula::of_route)
    {
        out.paragraph("The distribution that the question needs is recovered from observed quantities as follows.");
        out.blocks.push(Block::Formula(formula));
    }
}

fn models(report: &Report, out: &mut Writer) {
    let analysis = &report.analysis;
    out.section("Models");
    let before = out.blocks.len();
    if let Some(diagnostics) = &analysis.diagnostics {
        out.table(tables::models(diagnostics));
        out.table(tables::hazards(diagnostics));
    }
    out.table(tables::odds_ratios(&analysis.odds_ratios));
    out.list("The likelihood methods use this model:", analysis.likelihood.methods.model.clone());
    if out.blocks.len() == before {
        out.paragraph("No model of the missing values was fitted.");
    }
}

/// Methods that share a reason share an item.
pub(super) fn withheld(withheld: &[Withheld]) -> impl Iterator<Item = String> {
    withheld.chunk_by(|a, b| a.reason == b.reason).map(|same| {
        format!("{}: {}", text::list(same.iter().map(|one| one.method.title())), same[0].reason)
    })
}

fn estimates(report: &Report, out: &mut Writer) {
    let analysis = &report.analysis;
    out.section("Estimates");
    out.table(tables::estimates(analysis));
    out.list("These methods give no estimate:", withheld(&analysis.withheld));
    let group = |term: &Term| {
        let own = analysis.estimates.iter().filter(|estimate| estimate.term == term.label);
        Group {
            title: if term.label == "mean" { question(report) } else { term.label.clone() },
            null: term.null,
            rows: own.map(|estimate| (estimate.method.title().to_owned(), estimate)).collect(),
        }
    };
    let groups: Vec<Group> = analysis.terms.iter().map(group).collect();
    if let Some(methods) =
        groups.iter().map(|group| group.rows.len()).max().filter(|&rows| rows > 0)
    {
        let most = (MOST_FOREST_ROWS / (methods + 3)).min(groups.len());
        let shown = &groups[analysis.headline.min(groups.len() - most)..][..most];
        let mut caption = "Estimates with their 95% intervals.".to_owned();
        if analysis.estimates.iter().any(|estimate| !estimate.justified) {
            caption += " Those in grey, with hollow marks, are not justified by the graph.";
        }
        if most < groups.len() {
            caption += &format!(" {most} of the {} terms are shown.", groups.len());
        }
        out.figure(forest(shown, out.ruler), caption, None);
    }
    analysis.bootstrap.iter().for_each(|bootstrap| out.table(tables::bootstrap(bootstrap)));
}

fn diagnostics(report: &Report, out: &mut Writer) {
    let (analysis, pictures, ruler) = (&report.analysis, &report.pictures, out.ruler);
    out.section("Diagnostics");
    out.paragraph(&analysis.diagnostics.as_ref().map_or_else(
        || "No weights were fitted for this question.".to_owned(),
        |diagnostics| diagnostics.weights_sentence(),
    ));
    if let Some(imputation) = analysis.diagnostics.as_ref().and_then(|it| it.imputation.as_ref()) {
        out.paragraph(&format!(
            "{} The weights and pictures here are of one copy.",
            imputation.sentence()
        ));
        out.list("The imputation models:", imputation.models.iter().cloned());
    }
    if pictures.weights.iter().filter(|bin| bin.rows > 0.0).count() > 1 {
        let caption = "The weights. A long right tail means that a few rows stand for many.";
        out.figure(charts::weights(&pictures.weights, ruler), caption.to_owned(), None);
    }
    if let (shown @ [_, ..], cut) = first(&pictures.overlap, MOST_PANELS) {
        let caption = format!(
            "Overlap: the rows with the value missing (orange, above) and observed (blue, below) among those that \
             each response model compares, each as shares of its own total. Orange with no blue under it is extrapolation.{cut}"
        );
        out.figure(charts::overlap(shown, ruler), caption, None);
    }
    if let (shown @ [_, ..], cut) = first(&pictures.balance, 40) {
        let caption = format!(
            "Balance: each fully observed covariate's mean in the complete rows less its mean in all rows, in standard \
             deviations, before weighting (hollow) and after (solid). The dashed lines are at ±0.1.{cut}"
        );
        out.figure(
            charts::balance(shown, ruler),
            caption,
            Some(tables::balance(&pictures.balance)),
        );
    }
    if let (shown @ [_, ..], cut) = first(&pictures.curves, MOST_PANELS) {
        let caption = format!(
            "The fitted chance of being missing, with its model-based 95% interval. Other variables are at their \
             means or reference levels, and observed.{cut}"
        );
        out.figure(charts::response_curves(shown, ruler), caption, None);
    }
    if !analysis.edge_tests.is_empty() {
        out.table(tables::edge_tests(&analysis.edge_tests));
        out.paragraph(EdgeTest::CAUTION);
    }
    likelihood::write(&analysis.likelihood, out);
}

fn sensitivity(found: &Sensitivity, report: &Report, out: &mut Writer) {
    out.paragraph(&format!(
        "The data cannot show whether the missing values of {} differ from what the graph implies. This section \
         follows the estimate{} as they do. {}",
        found.variable,
        which(&found.term.label),
        found.reference
    ));
    out.labelled(
        "Bounds.",
        &found.bounds.as_ref().map_or_else(Reason::to_string, |bounds| bounds.sentence()),
    );
    let base = found
        .base
        .as_ref()
        .map(|base| format!("{}, by {}.", stated(base), methods::name(base.method)));
    out.labelled("With no departure:", &base.unwrap_or_else(Reason::to_string));
    for curve in &found.curves {
        let sentences =
            [&curve.meaning].into_iter().chain(&curve.conclusion).chain(&curve.withheld);
        out.labelled(
            &format!("{}.", tables::departure(curve)),
            &sentences.cloned().collect::<Vec<_>>().join(" "),
        );
    }
    let drawn: Vec<&Curve> = found.curves.iter().filter(|curve| !curve.points.is_empty()).collect();
    if let (shown @ [_, ..], cut) = first(&drawn, 8) {
        let null = found
            .null
            .map(|_| " The dashed line is the null value, and an orange mark a tipping point.");
        let caption = format!(
            "The estimate and its 95% interval under each departure.{}{cut}",
            null.unwrap_or_default()
        );
        let table = tables::sensitivity(&found.curves);
        out.figure(charts::sensitivity(shown, found.null, out.ruler), caption, Some(table));
    }
    out.table(tables::benchmarks(&found.benchmarks));
    out.warnings(
        found.warnings.iter().filter(|warning| !report.analysis.warnings.contains(warning)),
    );
}

fn reproduction(report: &Report, command: &str, out: &mut Writer) {
    out.section("Reproducing this report");
    let place = match report.study.data.as_ref().map(|data| (data, data.origin())) {
        Some((_, Origin::Sample(_))) => {
            "The data are built into lacuna. Run this in any folder.".to_owned()
        }
        Some((data, Origin::File(_))) => {
            format!("Run this in the folder that holds {}.", data_name(data))
        }
        _ => format!(
            "The data came from no file. Save them as {}, and run this beside them.",
            super::reproduce::STAND_IN
        ),
    };
    out.paragraph(&format!(
        "{place} It is for a POSIX shell. Anywhere else, save the lines between the first and the last as \
         study.toml, and run lacuna report on that file."
    ));
    out.blocks.push(Block::Code(command.to_owned()));
}
