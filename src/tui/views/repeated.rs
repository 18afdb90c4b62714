//! Each method's bias and coverage over many simulated samples.

use super::{percent, point};
use crate::fit::Z_95;
use crate::study::simulation::{Performance, Repeated};
use crate::text;
use crate::tui::State;
use crate::tui::chart::{Forest, ForestRow, Interval};
use crate::tui::paint::{Sheet, theme};
use crate::tui::panes::results;

const SAMPLES_DRAWN: usize = 20;

pub fn write(state: &State, repeated: &Repeated, sheet: &mut Sheet) {
    let place = (repeated.headline + state.views.term) % repeated.truth.len().max(1);
    let Some(truth) = repeated.truth.get(place) else { return };
    let own: Vec<&Performance> =
        repeated.performances.iter().filter(|it| it.term == truth.term).collect();
    let chosen = state.views.row.min(own.len().saturating_sub(1));
    let samples = repeated.repetition.samples as f64;
    let term =
        if repeated.truth.len() > 1 { format!(" ◂ {} ▸", truth.term) } else { String::new() };
    let heading = format!(
        "{}{term} in {} of {}; the truth is {}",
        results::question(state).unwrap_or_else(|| "Mean".to_owned()),
        text::counted(samples, "sample"),
        text::counted(repeated.repetition.rows as f64, "row"),
        text::number(truth.value),
    );
    sheet.text(&heading, theme::HEADING);

    let unit = own.iter().map(|it| it.spread).fold(f64::NAN, f64::min);
    let number = |x: f64| if x.is_nan() { "–".to_owned() } else { text::to_precision(x, unit) };
    let row = |(place, it): (usize, &&Performance)| {
        let (pointer, style) =
            if place == chosen { ('▸', theme::STRONG) } else { (' ', theme::PLAIN) };
        let (estimate, reach) = (truth.value + it.bias, Z_95 * it.spread);
        ForestRow {
            label: format!("{pointer} {}", it.estimator.title()),
            figures: vec![
                percent(it.coverage),
                number(it.bias),
                number(it.spread),
                number(it.mean_se),
            ],
            interval: Some(Interval { estimate, low: estimate - reach, high: estimate + reach }),
            hollow: !it.justified,
            style,
        }
    };
    let (columns, reference) = (vec!["coverage", "bias", "spread", "mean SE"], Some(truth.value));
    let rows = own.iter().enumerate().map(row).collect();
    Forest { title: String::new(), columns, rows, reference }.write(sheet);

    sheet.gap();
    let luck = 100.0 * Z_95 * (0.95 * 0.05 / samples).sqrt();
    point(
        sheet,
        &format!(
            "Coverage is how often the 95% interval held the truth, give or take {luck:.0} points \
         (:repeat N draws more). Spread is how much the estimates really vary; the mean SE \
         should match it. A bar holds about 95% of the estimates."
        ),
    );
    let is_simulated = state.document.practice().is_some_and(|practice| practice.model.is_some());
    point(
        sheet,
        if is_simulated {
            "Samples come from the graph that you simulated, and are analysed under the one now drawn."
        } else {
            "Samples come from the graph as drawn, with made-up effects where it gives no beta: not \
         your data's. To see a wrong graph at work, :simulate, change the graph and come back."
        },
    );
    for it in &own {
        if let Some(reason) = &it.reason {
            let (title, share) = (it.estimator.title(), 100.0 * it.withheld);
            point(sheet, &format!("{title} gave no answer in {share:.1}% of samples. {reason}"));
        }
    }
    if let Some(it) = own.get(chosen).filter(|it| !it.intervals.is_empty()) {
        sheet.heading(&format!("{}: the first intervals", it.estimator.title()));
        let row = |(place, &[estimate, low, high]): (usize, &[f64; 3])| {
            let misses = !(low..=high).contains(&truth.value);
            ForestRow {
                label: (place + 1).to_string(),
                figures: vec![number(estimate), if misses { "misses" } else { "" }.to_owned()],
                interval: Some(Interval { estimate, low, high }),
                hollow: misses,
                style: if misses { theme::BAD } else { theme::PLAIN },
            }
        };
        let rows = it.intervals.iter().take(SAMPLES_DRAWN).enumerate().map(row).collect();
        Forest { title: String::new(), columns: vec!["est", ""], rows, reference }.write(sheet);
    }
}
