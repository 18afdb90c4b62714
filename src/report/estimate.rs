//! An analysis: its estimates, the methods that give none, and the bootstrap.

use serde_json::{Value, json};

use super::blocks::plain::Plain;
use super::blocks::{Cell, INTERVAL, Medium, Priority, ResultTable, TableOf, Tone, WARNINGS};
use super::ratio::Ratio;
use super::wording::Worded;
use super::{
    assumed, design, diagnostics, edge_tests, follow_up, headline, likelihood, merged, odds_ratios,
    trial, verdicts,
};
use crate::question::{Estimate, RatioNames, Scale, Withheld};
use crate::study::{Analysis, Bootstrap, BootstrapInterval, Study};
use crate::text;

pub(crate) fn json(study: &Study, analysis: &Analysis) -> Value {
    let input = json!({
        "rows": super::count_json(analysis.rows),
        "question": analysis.estimand.as_ref().map(ToString::to_string),
        "graph": study.graph.to_line(),
        "design": analysis.design,
    });

    let rival = analysis.rival.as_ref();
    let rest = json!({
        "reading": study.graph.reading(),
        "headline": headline_json(analysis),
        "rival": rival.map(|rival| with_fields(&rival.estimate, json!({"reading": rival.reading}))),
        "with_assumption": assumed::json(analysis),
        "estimates": estimates_json(&analysis.estimates),
        "withheld": analysis.withheld,
        "odds_ratios": odds_ratios::json(&analysis.odds_ratios),
        "edge_tests": analysis.edge_tests,
        "diagnostics": analysis.diagnostics,
        "likelihood": analysis.likelihood,
        "bootstrap": analysis.bootstrap,
        "warnings": analysis.warnings,
    });
    merged([
        input,
        verdicts::json(&analysis.identification),
        follow_up::json(analysis),
        trial::json(analysis),
        rest,
    ])
}

fn headline_json(analysis: &Analysis) -> Option<Value> {
    let more = json!({"route": analysis.headline_route(), "adjusts_for": analysis.adjusts_for()});
    Some(with_fields(analysis.best()?, more))
}

pub(crate) fn estimates_json(estimates: &[Estimate]) -> Value {
    estimates.iter().map(|estimate| with_fields(estimate, json!({}))).collect()
}

/// The logarithm of a ratio also carries the ratio, and a logistic coefficient does so under two names.
fn with_fields(estimate: &Estimate, more: Value) -> Value {
    let named = |name: &str| {
        json!(estimate.ratio().map(|[ratio, low, high]| json!({name: ratio, format!("{name}_low"): low, format!("{name}_high"): high})))
    };
    let own = if estimate.scale == Scale::LogOdds { "odds_ratio" } else { "ratio" };
    let stepped = Ratio::of_coefficient(estimate).map(|ratio| ratio.json(own));
    merged([json!(estimate), named(own), named("ratio"), json!(stepped), more])
}

pub(crate) fn text(study: &Study, analysis: &Analysis) -> String {
    let mut out = Plain::default();
    let name = study.data.as_ref().map_or("", |data| &data.table().source().name);
    let filter = study.population.filter.as_ref().map(|it| format!("; the population is {it}"));
    let rows = match study.reading().subject {
        Some(_) => text::counted(analysis.rows, "subject"),
        None => text::counted(analysis.rows, "row"),
    };
    out.heading(format!("{name}: {rows}{}", filter.unwrap_or_default()));
    let freedom = analysis.terms.get(analysis.headline).map(|term| term.freedom);
    let freedom = freedom
        .filter(|it| it.is_finite())
        .map(|it| format!(" Degrees of freedom: {}.", text::count(it.max(1.0))));
    design::phrase(analysis).into_iter().for_each(|it| {
        out.paragraph(format!("The design has {it}.{}", freedom.as_deref().unwrap_or_default()))
    });
    verdicts::write(&analysis.identification, false, &mut out);
    if let Some(estimand) = &analysis.estimand {
        out.heading(format!("Estimates: {estimand}"));
        headline::write(analysis, trial::sentences::<Plain>(analysis), &mut out);
        if analysis.best().is_some() || analysis.witnesses().is_some() {
            out.gap();
        }
        out.table(table(analysis).headed(None));
        withheld(&analysis.withheld, "", &mut out);
        weak_intervals(analysis, &mut out);
        follow_up::write(analysis, &mut out);
        out.table(follow_up::at_risk(analysis));
        trial::details(analysis, &mut out);
    }
    analysis.bootstrap.iter().for_each(|found| out.table(bootstrap(found, analysis)));
    odds_ratios::write(&analysis.odds_ratios, &mut out);
    analysis.diagnostics.iter().for_each(|found| diagnostics::write(found, [], &mut out));
    edge_tests::write(&analysis.edge_tests, &mut out);
    likelihood::model(&analysis.likelihood, &mut out);
    likelihood::write(&analysis.likelihood, &mut out);
    out.warnings(WARNINGS, &analysis.warnings);
    out.finish()
}

/// Where the headline is an interval alone, those of all the terms.
pub(super) fn weak_intervals(analysis: &Analysis, out: &mut impl Medium) {
    let weak = assumed::weak(analysis).filter(|_| analysis.terms.len() > 1);
    weak.into_iter().for_each(|found| out.table(assumed::intervals(analysis, found)));
}

/// Every estimate, by term.
pub(super) fn table(analysis: &Analysis) -> TableOf<&Estimate> {
    let of_term = |id| analysis.estimates.iter().filter(move |it| it.term_id == id);
    let by_term = analysis.terms.iter().flat_map(|term| of_term(term.id));
    let title = "Estimates with standard errors and 95% intervals";
    let (legend, justified) = match analysis.witnessed.is_some()
        || analysis.reference_based().is_some()
    {
        true => (
            "A justified estimate is one whose method is valid if the graph and the added assumption are right.",
            "justified if assumed",
        ),
        false => (
            "A justified estimate is one whose method is valid for this question if the graph is right.",
            "justified",
        ),
    };
    let ratio =
        analysis.terms.iter().find_map(|term| term.scale.ratio()).unwrap_or(RatioNames::ODDS);
    let beside = |it| Ratio::of_coefficient(it).filter(|_| !it.is_called_a_ratio());
    TableOf::new("estimates", title, by_term)
        .legend(legend)
        .groups("Term", |it| it.term.as_str())
        .column("Method", |it| it.method)
        .estimates_of(|it| it)
        .column(ratio.short, |it| beside(it).map(|ratio| ratio.value()))
        .interval(ratio.ends, |it| {
            beside(it).map_or([Cell::Empty, Cell::Empty], |ratio| ratio.ends())
        })
        .exported(|it| [0, 1, 2].map(|place| it.ratio().map(|all| all[place])))
        .column(ratio.per, |it| Ratio::of_coefficient(it).and_then(|ratio| ratio.amount()))
        .unexported()
        .column("Justified", |it| Cell::flag(it.justified, justified, "NOT justified by the graph"))
}

/// Methods that share a reason share an item. `place` is nothing, or such as " under graph A".
pub(crate) fn withheld<'a, M: Medium>(
    all: impl IntoIterator<Item = &'a Withheld>,
    place: &str,
    out: &mut M,
) {
    let groups = super::grouped(all.into_iter().map(|it| (&it.reason, M::name_of(it.method))));
    let items = groups.into_iter().map(|(reason, methods)| {
        format!("Withheld{place} ({}): {}", text::list(methods), reason.words(M::VOICE))
    });
    out.list("", Tone::Bad, items);
}

pub(crate) fn bootstrap(found: &Bootstrap, analysis: &Analysis) -> ResultTable {
    let samples = text::counted(found.samples as f64, "sample");
    let term = if analysis.terms.len() > 1 { Priority::Always } else { Priority::Text };
    let cell = |value: Option<f64>, size: Option<f64>, se: Option<f64>| {
        Some(Cell::beside(value?, size?, se.unwrap_or(f64::NAN)))
    };
    let is_ratio = |it: &BootstrapInterval| it.term_id.is_called_a_ratio(&it.term);
    let title = format!("Bootstrap cross-check: {samples}, percentile intervals");
    TableOf::new("bootstrap", title, &found.intervals)
        .groups("Term", |it| it.term.as_str())
        .priority(term)
        .column("Method", |it| it.method)
        .column("SE", |it| cell(it.se, it.high.or(it.se), it.se).filter(|_| !is_ratio(it)))
        .priority(Priority::WideScreen)
        .interval(INTERVAL, |it| {
            [it.low, it.high].map(|end| match is_ratio(it) {
                true => end.map(|end| Cell::ratio(end.exp())),
                false => cell(end, it.high.or(end), it.se),
            })
        })
        .column("Failed", |it| Cell::count(it.failed as f64))
        .into()
}
