//! A simulation's model, truth and repeated-sampling study, as text and JSON.

use serde_json::{Value, json};

use super::blocks::plain::Plain;
use super::blocks::{Cell, Digits, Medium, TableOf, Tone};
use super::headline;
use super::wording::Worded;
use super::wording::as_estimated;
use crate::fit::Z_95;
use crate::simulate::Simulator;
use crate::study::Study;
use crate::study::simulation::{Performance, Repeated, Truth};
use crate::text;

pub(crate) fn truth_json(model: &Simulator, truth: &[Truth]) -> Value {
    json!({"equations": model.equations(), "truth": truth})
}

pub(crate) fn truth_text(study: &Study, model: &Simulator, truth: &[Truth]) -> String {
    let mut out = Plain::default();
    let title = "Model (an indicator is 1 when its variable is observed)";
    out.list(title, Tone::Plain, model.equations());
    let title = format!("True {}", headline::question(study).unwrap_or_default());
    let table = TableOf::new("truth", title, truth)
        .column("Term", |it| as_estimated(it.term_id, &it.term))
        .column("Value", |it| Cell::Number(it.value, Digits::By(|x| text::significant(x, 6))))
        .column("", precision);
    out.table(table);
    out.finish()
}

pub(crate) fn json(model: &Simulator, repeated: &Repeated) -> Value {
    let report = json!({
        "samples": repeated.repetition.samples,
        "rows": repeated.repetition.rows,
        "performance": repeated.performances,
    });
    super::merged([report, truth_json(model, &repeated.truth)])
}

pub(crate) fn text(study: &Study, repeated: &Repeated) -> String {
    let mut out = Plain::default();
    out.heading(format!("{}: {}", size(repeated), headline::question(study).unwrap_or_default()));
    for truth in &repeated.truth {
        let value = text::significant(truth.value, 6);
        let title = format!(
            "{}: the truth is {value} ({})",
            as_estimated(truth.term_id, &truth.term),
            precision(truth)
        );
        let own = performances(repeated, truth);
        let (number, share) = (figure(&own), |x: f64| (!x.is_nan()).then(|| Cell::share(x)));
        let table = TableOf::new("performance", title, own)
            .column("Method", |it| it.estimator.title())
            .column("Bias", |it| number(it.bias))
            .column("(error)", |it| number(it.bias_error))
            .column("Spread", |it| number(it.spread))
            .column("Mean SE", |it| number(it.mean_se))
            .column("Coverage", |it| share(it.coverage))
            .column("Withheld", |it| share(it.withheld));
        out.table(table);
    }
    out.heading("Notes");
    notes(repeated, &repeated.performances, &mut out);
    out.finish()
}

/// "200 samples of 300 rows".
pub(crate) fn size(Repeated { repetition, .. }: &Repeated) -> String {
    let (samples, rows) = (repetition.samples as f64, repetition.rows as f64);
    format!("{} of {}", text::counted(samples, "sample"), text::counted(rows, "row"))
}

pub(crate) fn performances<'a>(repeated: &'a Repeated, truth: &Truth) -> Vec<&'a Performance> {
    repeated.performances.iter().filter(|it| it.term_id == truth.term_id).collect()
}

/// Rounds the figures of one term alike, to suit the method with the least spread.
pub(crate) fn figure(of_term: &[&Performance]) -> impl Fn(f64) -> Option<Cell> + use<> {
    let unit = of_term.iter().map(|it| it.spread).fold(f64::NAN, f64::min);
    move |x| (!x.is_nan()).then(|| Cell::beside(x, unit, unit))
}

/// How to read the figures, and once for each method why it gave no answer.
pub(crate) fn notes<'a, M: Medium>(
    repeated: &Repeated,
    shown: impl IntoIterator<Item = &'a Performance>,
    out: &mut M,
) {
    let luck = 100.0 * Z_95 * (0.95 * 0.05 / repeated.repetition.samples as f64).sqrt();
    out.point(format!(
        "Coverage is how often the 95% interval held the truth; by chance alone it varies by {luck:.1} \
         points either way. Spread is the standard deviation of the estimates, which the mean SE should match."
    ));
    let failure = |it: &'a Performance| Some((it.estimator, (it.withheld, it.reason.as_ref()?)));
    let failures = shown.into_iter().filter_map(failure);
    for (estimator, terms) in super::grouped(failures) {
        let (title, share, reason) =
            (estimator.title(), 100.0 * terms[0].0, terms[0].1.words(M::VOICE));
        out.point(format!(
            "{title} gave no answer in {share:.1}% of samples. The first time: {reason}"
        ));
    }
}

fn precision(truth: &Truth) -> String {
    let Some(error) = truth.error else { return "exact".to_owned() };
    format!("from a million rows, standard error {}", text::significant(error, 2))
}
