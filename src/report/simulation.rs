//! A simulation's model, truth and repeated-sampling study, as text and JSON.

use serde_json::{Value, json};

use super::plain::Align::{Left, Right};
use super::plain::Page;
use crate::simulate::Model;
use crate::study::Study;
use crate::study::simulation::{Performance, Repeated, Truth};
use crate::text;

pub fn truth_json(model: &Model, truth: &[Truth]) -> Value {
    json!({"equations": model.equations(), "truth": truth})
}

pub fn truth_text(study: &Study, model: &Model, truth: &[Truth]) -> String {
    let mut page = Page::default();
    page.heading("Model (an indicator is 1 when its variable is observed)");
    model.equations().iter().for_each(|equation| page.item(equation));
    page.heading(&format!("True {}", question(study)));
    let row = |truth: &Truth| {
        vec![truth.term.clone(), text::significant(truth.value, 6), precision(truth)]
    };
    page.table(&[("Term", Left), ("Value", Right), ("", Left)], truth.iter().map(row));
    page.finish()
}

pub fn json(model: &Model, repeated: &Repeated) -> Value {
    let performance = |p: &Performance| {
        json!({
            "method": p.estimator.name(), "term": p.term, "bias": p.bias,
            "bias_error": p.bias_error, "spread": p.spread, "mean_se": p.mean_se,
            "coverage": p.coverage, "withheld": p.withheld, "reason": p.reason,
            "justified": p.justified,
        })
    };
    let mut report = json!({
        "samples": repeated.repetition.samples,
        "rows": repeated.repetition.rows,
        "performance": repeated.performances.iter().map(performance).collect::<Vec<_>>(),
    });
    super::merge(&mut report, truth_json(model, &repeated.truth));
    report
}

pub fn text(study: &Study, repeated: &Repeated) -> String {
    let (mut page, samples) = (Page::default(), repeated.repetition.samples as f64);
    let rows = text::counted(repeated.repetition.rows as f64, "row");
    page.heading(&format!("{} of {rows}: {}", text::counted(samples, "sample"), question(study)));
    let header = ["Bias", "(error)", "Spread", "Mean SE", "Coverage", "Withheld"];
    let header: Vec<_> =
        [("Method", Left)].into_iter().chain(header.map(|title| (title, Right))).collect();
    for truth in &repeated.truth {
        let value = text::significant(truth.value, 6);
        page.heading(&format!("{}: the truth is {value} ({})", truth.term, precision(truth)));
        let own = || repeated.performances.iter().filter(|p| p.term == truth.term);
        let unit = own().map(|p| p.spread).fold(f64::NAN, f64::min);
        let number = |x: f64| if x.is_nan() { "-".to_owned() } else { text::to_precision(x, unit) };
        let percent =
            |x: f64| if x.is_nan() { "-".to_owned() } else { format!("{:.1}%", 100.0 * x) };
        let row = |p: &Performance| {
            let numbers = [p.bias, p.bias_error, p.spread, p.mean_se].map(number);
            let shares = [p.coverage, p.withheld].map(percent);
            [p.estimator.title().to_owned()].into_iter().chain(numbers).chain(shares).collect()
        };
        page.table(&header, own().map(row));
    }
    page.heading("Notes");
    page.item(&format!(
        "Spread is the standard deviation of the estimates. By chance alone, the coverage of a true 95% interval varies by {:.1} points either way.",
        196.0 * (0.95 * 0.05 / samples).sqrt()
    ));
    let mut told = Vec::new();
    for p in &repeated.performances {
        if let Some(reason) = p.reason.as_ref().filter(|_| !told.contains(&p.estimator)) {
            page.item(&format!("{} was first withheld with: {reason}", p.estimator.title()));
            told.push(p.estimator);
        }
    }
    page.finish()
}

fn question(study: &Study) -> String {
    let estimand = study.estimand.as_ref().map(ToString::to_string).unwrap_or_default();
    let filter = study.population.filter.as_ref().map(|filter| format!(" where {filter}"));
    estimand + &filter.unwrap_or_default()
}

fn precision(truth: &Truth) -> String {
    truth.error.map_or_else(
        || "exact".to_owned(),
        |error| format!("from a million rows, standard error {}", text::significant(error, 2)),
    )
}
