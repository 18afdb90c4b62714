//! The charts of patterns, weights, overlap, balance, response, sensitivity and survival.

use itertools::Itertools;

use super::axes::{Axis, Panel, band};
use super::{Anchor, BLUE, Drawing, GREY, INK, ORANGE, PALE, PALE_BLUE, Pen, Ruler, Shape, WHITE};
use crate::data::Pattern;
use crate::estimate::{Balance, Bin, Overlap, ResponseCurve};
use crate::question::{AtRisk, Estimate, SurvivalCurve};
use crate::report::sensitivity::departure;
use crate::study::{Curve, Sensitivity};
use crate::text;

const ROW: f64 = 12.0;
/// Four colours, solid and then dashed.
pub(crate) const MOST_CURVES: usize = 8;

/// A row for each variable and a column for each pattern, under a bar of its frequency.
pub(crate) fn patterns(names: &[(usize, &str)], patterns: &[Pattern], ruler: Ruler) -> Drawing {
    let mut drawing = Drawing::new(ruler);
    let counts: Vec<String> = patterns.iter().map(|pattern| text::count(pattern.rows)).collect();
    let step = counts.iter().map(|count| drawing.width_of(count) + 4.0).fold(22.0, f64::max);
    let bars = Axis::over(patterns.iter().map(|p| p.rows).chain([0.0]), 0.0, [-4.0, -56.0]);
    for (place, (pattern, count)) in patterns.iter().zip(&counts).enumerate() {
        let (left, right) = (place as f64 * step + 1.0, (place + 1) as f64 * step - 1.0);
        let top = bars.at(pattern.rows).min(-4.5);
        drawing.add(Shape::Box([[left, top], [right, -4.0]], 0.0, Pen::solid(BLUE)));
        drawing.text([(left + right) / 2.0, top - 6.0], count, Anchor::Middle, INK);
        for (row, (variable, _)) in names.iter().enumerate() {
            let colour = if pattern.missing.contains(variable) { ORANGE } else { PALE };
            let y = row as f64 * ROW;
            drawing.add(Shape::Box([[left, y], [right, y + ROW - 2.0]], 1.0, Pen::solid(colour)));
        }
    }
    drawing.text([-4.0, -10.0], "Rows", Anchor::End, GREY);
    for (row, (_, name)) in names.iter().enumerate() {
        drawing.text([-4.0, row as f64 * ROW + 5.0], name, Anchor::End, INK);
    }
    drawing
}

pub(crate) fn weights(bins: &[Bin], ruler: Ruler) -> Drawing {
    let (mut drawing, panel) = (Drawing::new(ruler), Panel::in_grid(0, 1));
    let edges = bins.iter().flat_map(|bin| [bin.from.ln(), bin.to.ln()]);
    let x = Axis::over(edges, 0.0, panel.across).of_logarithms();
    let y = Axis::over(bins.iter().map(|bin| 1.05 * bin.rows).chain([0.0]), 0.0, panel.up);
    y.draw_upright(&mut drawing, panel.across);
    for bin in bins.iter().filter(|bin| bin.rows > 0.0) {
        // A single large weight is what the reader is looking for, so no bar may vanish.
        let top = y.at(bin.rows).min(panel.up[0] - 1.0);
        let corners = [[x.at(bin.from.ln()) + 0.5, top], [x.at(bin.to.ln()) - 0.5, panel.up[0]]];
        drawing.add(Shape::Box(corners, 0.0, Pen::solid(BLUE)));
    }
    x.draw_across(&mut drawing, panel.up[0]);
    panel.name(&mut drawing, "Complete rows", "Inverse probability weight (logarithmic scale)");
    drawing
}

/// Mirrored histograms, each side as shares of its own rows.
pub(crate) fn overlap(overlaps: &[Overlap], ruler: Ruler) -> Drawing {
    let mut drawing = Drawing::new(ruler);
    for (place, Overlap { indicator, observed, missing }) in overlaps.iter().enumerate() {
        let panel = Panel::in_grid(place, overlaps.len().min(3));
        let x = Axis::over([0.0, 1.0], 0.0, panel.across);
        let shares = |bins: &[Bin]| {
            let total: f64 = bins.iter().map(|bin| bin.rows).sum();
            bins.iter().map(|bin| bin.rows / total).collect::<Vec<_>>()
        };
        let tallest = shares(observed).into_iter().chain(shares(missing)).fold(0.0, f64::max);
        let (middle, reach) =
            ((panel.up[0] + panel.up[1]) / 2.0, (panel.up[0] - panel.up[1]) / 2.0 - 3.0);
        drawing.line([x.ends[0], middle], [x.ends[1], middle], Pen::line(GREY, 0.4));
        for (bins, sign, colour) in [(missing, -1.0, ORANGE), (observed, 1.0, BLUE)] {
            for (bin, share) in bins.iter().zip(shares(bins)).filter(|(bin, _)| bin.rows > 0.0) {
                let end = middle + sign * (reach * share / tallest).max(1.0);
                let (left, right) = (x.at(bin.from) + 0.3, x.at(bin.to) - 0.3);
                let corners = [[left, end.min(middle)], [right, end.max(middle)]];
                drawing.add(Shape::Box(corners, 0.0, Pen::solid(colour)));
            }
        }
        x.draw_across(&mut drawing, panel.up[0]);
        panel.name(&mut drawing, &indicator.to_string(), "Fitted chance of being missing");
    }
    drawing
}

pub(crate) fn balance(covariates: &[Balance], ruler: Ruler) -> Drawing {
    let mut drawing = Drawing::new(ruler);
    let values = covariates.iter().flat_map(|found| [found.before, found.after]);
    let x = Axis::over(values.chain([-0.1, 0.1]), 0.08, [0.0, 260.0]);
    let bottom = covariates.len() as f64 * ROW;
    let (solid, dashed) = (Pen::line(GREY, 0.6), Pen::line(GREY, 0.4).dashed());
    for (value, pen) in [(-0.1, dashed), (0.0, solid), (0.1, dashed)] {
        drawing.line([x.at(value), -ROW], [x.at(value), bottom], pen);
    }
    for (row, Balance { covariate, before, after }) in covariates.iter().enumerate() {
        let y = row as f64 * ROW;
        drawing.text([-6.0, y], covariate, Anchor::End, INK);
        drawing.line([x.at(*before), y], [x.at(*after), y], Pen::line(PALE, 1.5));
        drawing.add(Shape::Dot([x.at(*before), y], 2.6, Pen::line(ORANGE, 1.0).filled(WHITE)));
        drawing.add(Shape::Dot([x.at(*after), y], 2.4, Pen::solid(BLUE)));
    }
    x.draw_across(&mut drawing, bottom);
    drawing.text([130.0, bottom + 21.0], "Standardised difference", Anchor::Middle, INK);
    drawing
}

pub(crate) fn response_curves(curves: &[ResponseCurve], ruler: Ruler) -> Drawing {
    let mut drawing = Drawing::new(ruler);
    let columns = if curves.len() == 4 { 2 } else { curves.len().min(3) };
    for (place, ResponseCurve { indicator, variable, levels, points }) in curves.iter().enumerate()
    {
        let panel = Panel::in_grid(place, columns);
        let same = curves.iter().filter(|other| other.indicator == *indicator);
        let highs = same.flat_map(|other| &other.points).map(|point| (1.05 * point[3]).min(1.0));
        let y = Axis::over(highs.chain([0.0, 0.05]), 0.0, panel.up);
        y.draw_upright(&mut drawing, panel.across);
        panel.name(&mut drawing, &indicator.to_string(), variable);
        if levels.is_empty() {
            let x = Axis::over(points.iter().map(|point| point[0]), 0.0, panel.across);
            draw_curve(&mut drawing, points, x, y);
            x.draw_across(&mut drawing, panel.up[0]);
            continue;
        }
        let [left, right] = panel.across;
        let room = (right - left) / levels.len() as f64;
        drawing.line([left, panel.up[0]], [right, panel.up[0]], Pen::line(GREY, 0.5));
        for (level, &[position, chance, low, high]) in levels.iter().zip(points) {
            let x = left + (position + 0.5) * room;
            drawing.line([x, y.at(low)], [x, y.at(high)], Pen::line(BLUE, 1.0));
            drawing.add(Shape::Dot([x, y.at(chance)], 2.2, Pen::solid(BLUE)));
            drawing.fitted([x, panel.up[0] + 9.0], level, Anchor::Middle, room - 2.0, false);
        }
    }
    drawing
}

pub(crate) fn sensitivity(curves: &[&Curve], found: &Sensitivity, ruler: Ruler) -> Drawing {
    let (mut drawing, null) = (Drawing::new(ruler), found.null);
    let ends =
        curves.iter().flat_map(|curve| &curve.points).flat_map(|it| [it.low, it.estimate, it.high]);
    for (place, curve) in curves.iter().enumerate() {
        let panel = Panel::in_grid(place, curves.len().min(2));
        let mut points: Vec<[f64; 4]> =
            curve.points.iter().map(|p| [p.value, p.estimate, p.low, p.high]).collect();
        points.sort_by(|a, b| a[0].total_cmp(&b[0]));
        let x = Axis::over(points.iter().map(|point| point[0]), 0.0, panel.across);
        let y = Axis::over(ends.clone().chain(null), 0.05, panel.up);
        y.draw_upright(&mut drawing, panel.across);
        draw_curve(&mut drawing, &points, x, y);
        if let Some((gamma, value)) = found.mark_on(curve).filter(|it| x.holds(it.0)) {
            drawing.line(
                [x.at(gamma), panel.up[0]],
                [x.at(gamma), panel.up[1]],
                Pen::line(INK, 0.5),
            );
            drawing.add(Shape::Dot([x.at(gamma), y.at(value)], 2.6, Pen::solid(INK)));
        }
        if let Some(height) = null.map(|null| y.at(null)) {
            drawing.line([x.ends[0], height], [x.ends[1], height], Pen::line(INK, 0.5).dashed());
            for tipping in curve.tipping_points.iter().filter(|tipping| x.holds(tipping.value)) {
                drawing.add(Shape::Dot([x.at(tipping.value), height], 2.6, Pen::solid(ORANGE)));
            }
        }
        x.draw_across(&mut drawing, panel.up[0]);
        panel.name(&mut drawing, &departure(curve), curve.parameter.name());
    }
    drawing
}

/// Steps on one pair of axes, with a bar for each of `marks` and a key at the right.
pub(crate) fn survival(
    curves: &[&SurvivalCurve],
    marks: &[(&AtRisk, &Estimate)],
    time: &str,
    ruler: Ruler,
) -> Drawing {
    let (mut drawing, panel) =
        (Drawing::new(ruler), Panel { across: [0.0, 290.0], up: [170.0, 0.0] });
    let points = || curves.iter().flat_map(|curve| &curve.points);
    let x = Axis::over(points().map(|point| point.0), 0.0, panel.across);
    let least = points().map(|it| it.1).chain(marks.iter().map(|it| it.1.low)).fold(1.0, f64::min);
    // A rare event would be a flat line on an axis from zero.
    let bottom = if least < 0.7 { 0.0 } else { least - 0.1 * (1.0 - least) - 1e-3 };
    let y = Axis::over([bottom, 1.0], 0.0, panel.up);
    y.draw_upright(&mut drawing, panel.across);
    for (place, curve) in curves.iter().enumerate() {
        let colour = [BLUE, ORANGE, INK, GREY][place % 4];
        let pen = Pen { is_dashed: place >= 4, ..Pen::line(colour, 1.1) };
        let corners = curve.corners().into_iter().map(|(time, share)| [x.at(time), y.at(share)]);
        // Steps that no page could show would only fill TeX's memory.
        let corners = corners.dedup_by(|a, b| (a[0] - b[0]).abs() + (a[1] - b[1]).abs() < 0.3);
        drawing.add(Shape::Line(corners.collect(), pen));
        let aside = 1.6 * (place as f64 - (curves.len() - 1) as f64 / 2.0);
        for (point, found) in marks.iter().filter(|it| it.0.group == curve.group) {
            let at = x.at(point.time) + aside;
            drawing.line([at, y.at(found.low)], [at, y.at(found.high)], Pen::line(colour, 0.6));
            drawing.add(Shape::Dot([at, y.at(found.estimate)], 1.6, Pen::solid(colour)));
        }
        if let Some(group) = &curve.group {
            let (left, height) = (panel.across[1] + 8.0, 4.0 + ROW * place as f64);
            drawing.line([left, height], [left + 14.0, height], pen);
            drawing.fitted([left + 18.0, height], group, Anchor::Start, 90.0, false);
        }
    }
    x.draw_across(&mut drawing, panel.up[0]);
    panel.name(&mut drawing, "Share with no event", time);
    drawing
}

/// From `[x, y, low, high]`.
fn draw_curve(drawing: &mut Drawing, points: &[[f64; 4]], x: Axis, y: Axis) {
    if let &[[at, value, low, high]] = points {
        drawing.line([x.at(at), y.at(low)], [x.at(at), y.at(high)], Pen::line(BLUE, 1.0));
        return drawing.add(Shape::Dot([x.at(at), y.at(value)], 2.2, Pen::solid(BLUE)));
    }
    let limits: Vec<[f64; 3]> =
        points.iter().map(|p| [x.at(p[0]), y.at(p[2]), y.at(p[3])]).collect();
    drawing.add(Shape::Line(band(&limits), Pen::solid(PALE_BLUE)));
    let line = points.iter().map(|point| [x.at(point[0]), y.at(point[1])]);
    drawing.add(Shape::Line(line.collect(), Pen::line(BLUE, 1.2)));
}
