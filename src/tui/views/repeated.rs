//! Each method's bias and coverage over many simulated samples.

use super::percent;
use crate::fit::Z_95;
use crate::report::blocks::Medium;
use crate::report::simulation;
use crate::study::simulation::{Performance, Repeated};
use crate::text;
use crate::tui::State;
use crate::tui::chart::{Forest, ForestRow, Interval};
use crate::tui::paint::{Sheet, theme};
use crate::tui::panes::results;

/// So many samples are drawn even where they need scrolling.
const FEWEST_DRAWN: usize = 20;
/// The header and the axis.
const LINES_AROUND_THE_LIST: usize = 3;

pub(crate) fn write(state: &State, repeated: &Repeated, sheet: &mut Sheet, room: usize) {
    let place = (repeated.headline + state.views.term) % repeated.truth.len().max(1);
    let Some(truth) = repeated.truth.get(place) else { return };
    let own = simulation::performances(repeated, truth);
    let chosen = state.views.row.min(own.len().saturating_sub(1));
    let term = if repeated.truth.len() > 1 {
        format!(" ◂ {} ▸", crate::report::wording::as_estimated(truth.term_id, &truth.term))
    } else {
        String::new()
    };
    let question = results::question(state).unwrap_or_else(|| "Mean".to_owned());
    let (size, value) = (simulation::size(repeated), text::number(truth.value));
    sheet.heading(&format!("{question}{term} in {size}; the truth is {value}"));

    let figure = simulation::figure(&own);
    let number = |x: f64| figure(x).map_or(Sheet::NO_FIGURE.to_owned(), |cell| cell.usual());
    let row = |(place, it): (usize, &&Performance)| {
        let (estimate, reach) = (truth.value + it.bias, Z_95 * it.spread);
        let figures =
            [percent(it.coverage), number(it.bias), number(it.spread), number(it.mean_se)];
        let bar = Interval { estimate, low: estimate - reach, high: estimate + reach };
        ForestRow::new(it.estimator.title(), figures, bar)
            .hollow(!it.justified)
            .listed(place == chosen)
    };
    let (columns, reference) = (vec!["coverage", "bias", "spread", "mean SE"], Some(truth.value));
    let rows = own.iter().enumerate().map(row).collect();
    Forest { columns, rows, reference, ..Forest::default() }.write(sheet);

    sheet.gap();
    simulation::notes(repeated, own.iter().copied(), sheet);
    sheet.point("A bar holds about 95% of the estimates. :repeat N draws more samples.");
    let is_simulated = state.document.practice().is_some_and(|practice| practice.model.is_some());
    sheet.point(if is_simulated {
        "Samples come from the graph that you simulated, and are analysed under the one now drawn."
    } else {
        "Samples come from the graph as drawn, with made-up effects where it gives no beta: not \
         your data's. To see a wrong graph at work, :simulate, change the graph and come back."
    });
    if let Some(it) = own.get(chosen).filter(|it| !it.intervals.is_empty()) {
        sheet.heading(&format!("{}: the first intervals", it.estimator.title()));
        let row = |(place, &[estimate, low, high]): (usize, &[f64; 3])| {
            let misses = !(low..=high).contains(&truth.value);
            let (word, style) = if misses { ("misses", theme::BAD) } else { ("", theme::PLAIN) };
            let (label, figures) = ((place + 1).to_string(), [number(estimate), word.to_owned()]);
            let interval = Interval { estimate, low, high };
            ForestRow::new(label, figures, interval).hollow(misses).styled(style)
        };
        let drawn =
            room.saturating_sub(sheet.lines.len() + LINES_AROUND_THE_LIST).max(FEWEST_DRAWN);
        let rows = it.intervals.iter().take(drawn).enumerate().map(row).collect();
        Forest { columns: vec!["est", ""], rows, reference, ..Forest::default() }.write(sheet);
    }
}
