//! Forest plots: estimates with their intervals, on a scale for each term.

use super::axes::Axis;
use super::{Anchor, BLUE, Drawing, GREY, INK, Pen, Ruler, Shape, WHITE};
use crate::question::{Estimate, Scale};
use crate::report::document::escape::with_minus;
use crate::text;

const ROW: f64 = 13.0;
const PLOT: f64 = 220.0;

pub(crate) struct Group<'a> {
    pub title: String,
    pub null: Option<f64>,
    pub rows: Vec<(String, &'a Estimate)>,
}

/// Logistic coefficients are shown as odds ratios.
pub(crate) fn forest(groups: &[Group], ruler: Ruler) -> Drawing {
    let mut drawing = Drawing::new(ruler);
    let labels = groups.iter().flat_map(|group| &group.rows);
    let left = labels.map(|(label, _)| drawing.width_of(label)).fold(0.0, f64::max) + 12.0;
    let mut y = 0.0;
    for Group { title, null, rows } in groups {
        let is_odds = rows.iter().any(|(_, estimate)| estimate.scale == Scale::LogOdds);
        let title = if is_odds { format!("{title} (odds ratio)") } else { title.clone() };
        drawing.fitted([0.0, y], &title, Anchor::Start, left + PLOT, true);
        let values = rows.iter().flat_map(|(_, estimate)| [estimate.low, estimate.high]);
        let axis = Axis::over(values.chain(*null), 0.06, [left, left + PLOT]);
        let axis = if is_odds { axis.of_logarithms() } else { axis };
        let bottom = y + ROW * (rows.len() as f64 + 0.7);
        if let Some(x) = null.map(|null| axis.at(null)) {
            drawing.line([x, y + 6.0], [x, bottom], Pen::line(GREY, 0.5).dashed());
        }
        for (label, estimate) in rows {
            y += ROW;
            let (colour, ink, fill) =
                if estimate.justified { (BLUE, INK, BLUE) } else { (GREY, GREY, WHITE) };
            let pen = Pen::line(colour, 1.1);
            drawing.text([0.0, y], label, Anchor::Start, ink);
            drawing.line([axis.at(estimate.low), y], [axis.at(estimate.high), y], pen);
            drawing.add(Shape::Dot([axis.at(estimate.estimate), y], 2.3, pen.filled(fill)));
            let plain = [estimate.estimate, estimate.low, estimate.high];
            let [value, low, high] = match estimate.odds_ratio() {
                Some(ratios) => ratios.map(|ratio| text::significant(ratio, 3)),
                None => plain.map(|x| with_minus(&text::to_precision(x, 10.0 * estimate.se))),
            };
            let figures = format!("{value} ({low} to {high})");
            drawing.text([left + PLOT + 10.0, y], &figures, Anchor::Start, ink);
        }
        axis.draw_across(&mut drawing, bottom);
        y = bottom + 28.0;
    }
    drawing
}
