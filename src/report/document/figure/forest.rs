//! Forest plots: estimates with their intervals, on a scale for each term.

use super::axes::Axis;
use super::{Anchor, BLUE, Drawing, GREY, INK, Pen, Ruler, Shape, WHITE};
use crate::question::Estimate;
use crate::report::document::escape::with_minus;
use crate::report::ratio::Ratio;
use crate::text;

const ROW: f64 = 13.0;
const PLOT: f64 = 220.0;

pub(crate) struct Group<'a> {
    pub title: String,
    pub null: Option<f64>,
    pub rows: Vec<(String, &'a Estimate)>,
}

/// Logarithms of ratios are shown as ratios.
pub(crate) fn forest(groups: &[Group], ruler: Ruler) -> Drawing {
    let mut drawing = Drawing::new(ruler);
    let labels = groups.iter().flat_map(|group| &group.rows);
    let left = labels.map(|(label, _)| drawing.width_of(label)).fold(0.0, f64::max) + 12.0;
    let mut y = 0.0;
    for Group { title, null, rows } in groups {
        // The first row's amount serves for all, since they share an axis.
        let first = rows.first().map(|&(_, estimate)| estimate);
        let odds = first.and_then(|it| Some((Ratio::of_coefficient(it)?, &it.increment)));
        let title = match odds.as_ref().zip(first.and_then(|it| it.scale.ratio())) {
            Some(((ratio, _), names)) => format!("{title} ({})", ratio.label(&names.noun())),
            None => title.clone(),
        };
        let size = odds.as_ref().map_or(1.0, |(_, increment)| increment.size());
        drawing.fitted([0.0, y], &title, Anchor::Start, left + PLOT, true);
        // An open end has no place on the axis, so the estimate may be the furthest that does.
        let values = rows.iter().flat_map(|(_, it)| [it.low, it.estimate, it.high]);
        let axis =
            Axis::over(values.chain(*null).map(|value| value * size), 0.06, [left, left + PLOT]);
        let axis = if odds.is_some() { axis.of_logarithms() } else { axis };
        let at = |value: f64| axis.at(value * size);
        let bottom = y + ROW * (rows.len() as f64 + 0.7);
        if let Some(x) = null.map(at) {
            drawing.line([x, y + 6.0], [x, bottom], Pen::line(GREY, 0.5).dashed());
        }
        for (label, estimate) in rows {
            y += ROW;
            let (colour, ink, fill) =
                if estimate.justified { (BLUE, INK, BLUE) } else { (GREY, GREY, WHITE) };
            let pen = Pen::line(colour, 1.1);
            drawing.text([0.0, y], label, Anchor::Start, ink);
            drawing.line([at(estimate.low), y], [at(estimate.high), y], pen);
            drawing.add(Shape::Dot([at(estimate.estimate), y], 2.3, pen.filled(fill)));
            let plain = [estimate.estimate, estimate.low, estimate.high];
            let [value, low, high] = match &odds {
                Some((_, increment)) => Ratio::new(increment, plain).brief(),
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
