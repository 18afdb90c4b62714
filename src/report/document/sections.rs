//! What a report says: the plan of an analysis, its answer, and then what that rests on.

use itertools::Itertools;

use super::figure::forest::{Group, forest};
use super::figure::{Ruler, charts, draw_graph};
use super::methods::{self, link};
use super::writer::{Document, data_name};
use super::{Report, further, tables};
use crate::graph::Preset;
use crate::identify::{Contradiction, IdentifyingFormula};
use crate::notice::Witnesses;
use crate::question::Term;
use crate::report::blocks::{Block, Medium, WARNINGS};
use crate::report::wording::{self, Worded};
use crate::report::{
    assumed, comparison, diagnostics, differences, edge_tests, estimate, headline, likelihood,
    odds_ratios, sensitivity, trial, verdicts, worlds,
};
use crate::study::{Comparison, Curve, Origin, Sensitivity};
use crate::text;

/// In points. A taller figure would not fit a page with its caption.
const TALLEST: f64 = 600.0;
/// Past this many lines, a table of causes says more than their tangle.
const MOST_DRAWN_EDGES: usize = 60;
const MOST_PANELS: usize = 12;
const MOST_FOREST_ROWS: usize = 42;

pub(super) fn write(report: &Report, ruler: Ruler, command: &str) -> Document {
    let data = report.study.data.as_ref();
    let (name, rows) =
        (data.map(data_name).unwrap_or_default(), text::counted(report.analysis.rows, "row"));
    let title = format!("Missing-data analysis: {}", report.question());
    let subtitle = format!("{name}, {rows}. Made with {}.", methods::PROGRAM);
    let mut document = Document::new(title, subtitle, data, ruler);
    let out = &mut document;
    for part in [summary, target, patterns, assumptions, identification, estimates, models, checks]
    {
        part(report, out);
    }
    if let Some(found) = &report.comparison {
        out.section("Comparison of graphs");
        match found {
            Ok(found) => rivals(found, report, out),
            Err(reason) => out.paragraph(format!("The graphs could not be compared: {reason}.")),
        }
    }
    out.section("Sensitivity");
    match &report.sensitivity {
        Ok(found) => departures(found, report, out),
        Err(reason) => out.paragraph(format!(
            "There is no sensitivity analysis: {}.",
            reason.trim_end_matches('.')
        )),
    }
    out.section("Methods");
    out.paragraph(methods::paragraph(report));
    reproduction(report, command, out);
    document
}

/// The first `most` items, and a sentence for a caption if that is not all.
fn first<T>(items: &[T], most: usize) -> (&[T], String) {
    match items.get(..most).filter(|_| items.len() > most) {
        Some(shown) => (shown, format!(" The first {most} of {} are shown.", items.len())),
        None => (items, String::new()),
    }
}

fn summary(Report { analysis, .. }: &Report, out: &mut Document) {
    let result = match analysis.best() {
        Some(best) => format!(
            "If the graph{} and the models are right, {}, by {}.",
            if analysis.witnessed.is_some() { ", the added assumption" } else { "" },
            headline::claim::<Document>(best),
            methods::as_used(analysis, best.method)
        ),
        None => assumed::weak_headline(analysis)
            .unwrap_or("No estimate in this report is justified.".to_owned()),
    };
    let why = analysis.withheld.first().filter(|_| analysis.best().is_none());
    let sentences = [
        Some(result),
        Some(trial::sentences::<Document>(analysis).join(" ")).filter(|it| !it.is_empty()),
        analysis.witnessed.as_ref().and(analysis.witnesses()).map(Witnesses::assumption),
        why.map(|withheld| withheld.reason.words(Document::VOICE)),
        analysis.contradiction().map(Contradiction::sentence),
        headline::adjustment(analysis),
        analysis.rival.as_ref().map(headline::rival::<Document>),
    ];
    out.labelled("Result", sentences.into_iter().flatten().join(" "));
    crate::report::follow_up::write(analysis, out);
    out.warnings(WARNINGS, &analysis.warnings);
}

fn target(report: &Report, out: &mut Document) {
    let population = &report.study.population;
    out.section("Target");
    let mut words = format!(
        "The target is the {}{}, as it would be if no value were missing, in the population that the {} stand for.",
        report.question(),
        link(report),
        text::counted(report.analysis.rows, "row")
    );
    let counts = population.counts.iter();
    words.extend(counts.map(|name| format!(" Each line of the data counts as {name} rows.")));
    words.extend(population.weights.iter().map(|name| {
        format!(" Rows have the sampling weights in {name}; counts of rows in this report are unweighted.")
    }));
    if report.analysis.design.has_units() {
        let design = crate::report::design::phrase(&report.analysis).unwrap_or_default();
        words += &format!(" Every interval and test allows for {design}.");
    }
    out.paragraph(words);
}

fn patterns(report: &Report, out: &mut Document) {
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

fn assumptions(report: &Report, out: &mut Document) {
    let (graph, found) = (&report.study.graph, &report.analysis.identification);
    out.section("Assumptions");
    verdicts::class(found, out);
    let meaning = match verdicts::reading(graph) {
        _ if graph.is_icin() => format!(
            "The model is icin: whether a value is missing may depend on {}. No edges can express that, so none touches an indicator.",
            Preset::Icin.depends_on()
        ),
        Some(reading) => format!("{reading} Each edge that it leaves out is an assumption."),
        None => "Each edge that the graph leaves out is an assumption.".to_owned(),
    };
    let units = if report.analysis.design.cluster.is_some() { "clusters" } else { "rows" };
    out.paragraph(format!(
        "An indicator is 1 when its variable is observed. {meaning} The analysis also assumes that {units} are \
         independent, and that every kind of row has some chance of being complete (positivity)."
    ));
    if let Some(found) = report.analysis.reference_based() {
        let words =
            format!("The main estimate departs from that graph. {}", trial::assumption(found));
        out.labelled("After dropout", words);
    }
    let layout = report.study.layout();
    let links = layout.links(graph);
    let marked =
        found.full_law.colluding_paths.first().map_or(&[][..], |path| &path.highlight.edges);
    let open = report.study.adjustment().map(|it| it.path).unwrap_or_default();
    let marked = if open.is_empty() { marked } else { &open };
    let drawing =
        (links.len() <= MOST_DRAWN_EDGES).then(|| draw_graph(graph, &layout, marked, out.ruler));
    let Some(drawing) = drawing.filter(|drawing| drawing.height() <= TALLEST) else {
        out.paragraph("The graph is too large for a page; lacuna export graph draws it.");
        return out.table(tables::causes(graph));
    };
    let notes = [
        (
            true,
            "The graph. Boxes are variables, shaded if partly missing, and rounded nodes are their indicators.",
        ),
        (!graph.latents().is_empty(), " Dashed nodes are unmeasured."),
        (
            links.iter().any(|link| link.is_bidirected),
            " A dashed edge is an unmeasured common cause.",
        ),
        (!marked.is_empty() && open.is_empty(), " The orange edges form a colluding path."),
        (!open.is_empty(), " The orange edges form the path that prevents adjustment."),
    ];
    let caption = notes.into_iter().filter_map(|(applies, note)| applies.then_some(note)).collect();
    out.figure(drawing, caption, Some(tables::causes(graph)));
}

fn identification(report: &Report, out: &mut Document) {
    let found = &report.analysis.identification;
    out.section("Identification");
    verdicts::full_law(&found.full_law, false, out);
    verdicts::target_law(&found.target_law, out);
    let Some(answer) = &found.estimand else { return };
    verdicts::answer("This question", answer, out);
    report.worlds.iter().for_each(|found| worlds::write(found, out));
    let route = report.analysis.route.as_ref().or(answer.routes.first());
    if let Some(name) = &report.study.options.response_probability {
        out.paragraph(format!(
            "The weights do not come from the graph: the chances of being observed in {name} are taken as known by design."
        ));
    } else if let Some(formula) = route.and_then(IdentifyingFormula::of_route) {
        out.paragraph("The distribution that the question needs is recovered from observed quantities as follows.");
        out.add(Block::Formula(formula));
    }
}

fn models(report: &Report, out: &mut Document) {
    let analysis = &report.analysis;
    out.section("Models");
    let before = out.blocks.len();
    if let Some(found) = &analysis.diagnostics {
        out.table(diagnostics::models::<Document>(found));
        out.table(diagnostics::hazards(found));
        out.table(diagnostics::patterns(found));
    }
    out.table(odds_ratios::table::<Document>(&analysis.odds_ratios));
    likelihood::model(&analysis.likelihood, out);
    if out.blocks.len() == before {
        out.paragraph(match analysis.trial() {
            Some(_) => "The only model is that of the visits, which is given with the estimates.",
            None => "No model of the missing values was fitted.",
        });
    }
}

fn estimates(report: &Report, out: &mut Document) {
    let analysis = &report.analysis;
    out.section("Estimates");
    super::follow_up::figure(report, out);
    out.table(estimate::table(analysis));
    estimate::withheld(&analysis.withheld, "", out);
    estimate::weak_intervals(analysis, out);
    trial::details(analysis, out);
    assumed::findings(analysis, out);
    let group = |term: &Term| {
        let own = analysis.estimates.iter().filter(|estimate| estimate.term_id == term.id);
        Group {
            title: if term.id.is_plain_mean() { report.question() } else { term.label.clone() },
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
    analysis.bootstrap.iter().for_each(|found| out.table(estimate::bootstrap(found, analysis)));
}

fn checks(report: &Report, out: &mut Document) {
    let (analysis, pictures, ruler) = (&report.analysis, &report.pictures, out.ruler);
    out.section("Diagnostics");
    let arms = analysis.diagnostics.iter().flat_map(|found| &found.effect);
    arms.for_each(|found| crate::report::effect::write_in_full(found, out));
    let weights = analysis.diagnostics.as_ref().map(|found| found.weights_sentence());
    out.paragraph(weights.as_deref().unwrap_or("No weights were fitted for this question."));
    if let Some(imputation) = analysis.diagnostics.as_ref().and_then(|it| it.imputation.as_ref()) {
        out.paragraph(imputation.sentence() + " The weights and pictures here are of one copy.");
        if analysis.likelihood.mi.as_ref().is_none_or(|mi| mi.model != imputation.models) {
            likelihood::lines(likelihood::IMPUTATION_MODELS, &imputation.models, out);
        }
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
        let table = tables::balance(&pictures.balance);
        out.figure(charts::balance(shown, ruler), caption, Some(table));
    }
    if let (shown @ [_, ..], cut) = first(&pictures.curves, MOST_PANELS) {
        let caption = format!(
            "The fitted chance of being missing, with its model-based 95% interval. Other variables are at their \
             means or reference levels, and observed.{cut}"
        );
        out.figure(charts::response_curves(shown, ruler), caption, None);
    }
    edge_tests::write(&analysis.edge_tests, out);
    likelihood::write(&analysis.likelihood, out);
}

fn rivals(found: &Comparison, report: &Report, out: &mut Document) {
    differences::write(found, out);
    comparison::scores(found, out);
    comparison::nested_tests(&found.tests, out);
    let best = Vec::from_iter(comparison::headlines(found));
    out.table(comparison::answers(best.clone()));
    if let (shown @ [(_, leader), ..], cut) = first(&best, 30) {
        let rows = shown.iter().map(|&(name, estimate)| (name.to_owned(), estimate)).collect();
        let drawing = forest(&[Group { title: leader.term.clone(), null: None, rows }], out.ruler);
        let caption = format!("The estimate and its 95% interval under each graph.{cut}");
        out.figure(drawing, caption, None);
    }
    comparison::range(found, out);
    comparison::cautions(found, &report.analysis.warnings, out);
}

fn departures(found: &Sensitivity, report: &Report, out: &mut Document) {
    out.paragraph(format!(
        "The data cannot show whether the missing values of {} differ from what the graph implies. This section \
         follows the estimate{} as they do.",
        found.variable,
        wording::which(found.term.id, &found.term.label),
    ));
    sensitivity::starting_point(found, out);
    further::trial_departures(found, out);
    for curve in &found.curves {
        out.labelled(sensitivity::departure(curve), curve.meaning.words(Document::VOICE));
        sensitivity::outcome(curve, out);
    }
    let drawn: Vec<&Curve> = found.curves.iter().filter(|curve| !curve.points.is_empty()).collect();
    if let (shown @ [_, ..], cut) = first(&drawn, 8) {
        let null = found
            .null
            .map(|_| " The dashed line is the null value, and an orange mark a tipping point.");
        let mark = found.estimated.as_ref().filter(|it| it.estimate.is_some());
        let mark =
            mark.map(|it| format!(" The upright line is the gamma of {}.", it.witnesses.named()));
        let caption = format!(
            "The estimate and its 95% interval under each departure.{}{}{cut}",
            null.unwrap_or_default(),
            mark.unwrap_or_default()
        );
        let table = sensitivity::points(&found.curves).into();
        out.figure(charts::sensitivity(shown, found, out.ruler), caption, Some(table));
    }
    out.table(sensitivity::benchmarks::<Document>(found, None));
    let fresh = found.warnings.iter().filter(|it| !report.analysis.warnings.contains(it));
    out.warnings(WARNINGS, fresh);
}

fn reproduction(report: &Report, command: &str, out: &mut Document) {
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
    out.paragraph(format!(
        "{place} It is for a POSIX shell. Anywhere else, save the lines between the first and the last as \
         study.toml, and run lacuna report on that file."
    ));
    out.add(Block::Code(command.to_owned()));
}
