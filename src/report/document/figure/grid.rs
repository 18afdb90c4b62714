//! The grid of shifts in two arms.

use super::{Anchor, BLUE, Drawing, GREY, INK, ORANGE, PALE, Pen, Ruler, Shape, WHITE};
use crate::report::document::escape::with_minus;
use crate::study::{Grid, GridCell, Side};
use crate::text;

const ROW: f64 = 15.0;

/// Each cell holds its estimate. Dark and light, and a line between them, tell the regions apart in grey too.
pub(crate) fn grid(grid: &Grid, ruler: Ruler) -> Drawing {
    let mut drawing = Drawing::new(ruler);
    let [across, up] = &grid.deltas;
    let error = grid.cells.iter().map(|cell| cell.se).fold(0.0, f64::max);
    let figure = |cell: &GridCell| with_minus(&text::to_precision(cell.estimate, 10.0 * error));
    let label = |delta: &f64| with_minus(&delta.to_string());
    let texts = grid.cells.iter().map(figure).chain(across.iter().map(label));
    let step = texts.map(|text| drawing.width_of(&text) + 6.0).fold(30.0, f64::max);
    // The lower left corner of a cell.
    let corner = |[column, row]: [usize; 2]| [column as f64 * step, -(row as f64) * ROW];
    let places = || itertools::iproduct!(0..across.len(), 0..up.len()).map(<[usize; 2]>::from);
    let cells = || places().filter_map(|place| Some((place, grid.cell(place)?)));
    for (place, cell) in cells() {
        let ([x, y], is_dark) = (corner(place), cell.side != Side::Across);
        let fill = [BLUE, PALE, ORANGE][cell.side as usize];
        drawing.add(Shape::Box(
            [[x, y - ROW], [x + step, y]],
            0.0,
            Pen::line(WHITE, 0.5).filled(fill),
        ));
        let ink = if is_dark { WHITE } else { INK };
        drawing.text([x + step / 2.0, y - ROW / 2.0], &figure(cell), Anchor::Middle, ink);
    }
    for (place @ [column, row], cell) in cells() {
        let ([x, y], far) = (corner(place), corner([column + 1, row + 1]));
        for (next, from) in [([column + 1, row], [x + step, y]), ([column, row + 1], [x, y - ROW])]
        {
            if grid.cell(next).is_some_and(|next| next.side != cell.side) {
                drawing.line(from, far, Pen::line(INK, 1.6));
            }
        }
        if cell.delta == [0.0; 2] {
            let ring = Pen::line(if cell.side == Side::Across { INK } else { WHITE }, 0.9);
            drawing.add(Shape::Box([[x + 1.8, far[1] + 1.8], [far[0] - 1.8, y - 1.8]], 5.0, ring));
        }
    }
    for (column, delta) in across.iter().enumerate() {
        drawing.text([(column as f64 + 0.5) * step, 8.0], &label(delta), Anchor::Middle, GREY);
    }
    for (row, delta) in up.iter().enumerate() {
        drawing.text([-4.0, -(row as f64 + 0.5) * ROW], &label(delta), Anchor::End, GREY);
    }
    let [right, top] = corner([across.len(), up.len()]);
    let [along, beside] = grid.arms.each_ref().map(|arm| format!("delta where {arm}"));
    drawing.fitted([right / 2.0, 21.0], &along, Anchor::Middle, right.max(200.0), false);
    drawing.fitted([-18.0, top - 9.0], &beside, Anchor::Start, right.max(200.0), false);
    drawing
}
