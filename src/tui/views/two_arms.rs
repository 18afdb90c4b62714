//! The grid of shifts in two arms, with a cursor that the arrow keys move over it.

use crate::report::grid;
use crate::study::{Grid, GridCell};
use crate::text;
use crate::tui::Motion;
use crate::tui::paint::{Sheet, theme};

/// Cells from the one nearest to no shift, across and up.
#[derive(Clone, Copy, Default)]
pub(super) struct Steps([isize; 2]);

impl Steps {
    fn place(self, grid: &Grid) -> [usize; 2] {
        [0, 1].map(|side| {
            let deltas = &grid.deltas[side];
            let nearer = |a: &usize, b: &usize| deltas[*a].abs().total_cmp(&deltas[*b].abs());
            let zero = (0..deltas.len()).min_by(nearer).unwrap_or(0);
            zero.saturating_add_signed(self.0[side]).min(deltas.len() - 1)
        })
    }

    /// Whether it was an arrow key. At the grid's edge the cursor stays.
    pub(super) fn take(&mut self, motion: Motion, grid: &Grid) -> bool {
        let Some([right, down]) = motion.direction() else { return false };
        let moved = Self([self.0[0] + right as isize, self.0[1] - down as isize]);
        if moved.place(grid) != self.place(grid) {
            *self = moved;
        }
        true
    }
}

/// With `steps`, the estimate at the cursor comes first.
pub(super) fn write(found: &Grid, steps: Option<Steps>, sheet: &mut Sheet) {
    let chosen = steps.map(|steps| steps.place(found));
    let at = chosen.and_then(|place| found.cell(place));
    match (chosen, at) {
        (_, Some(GridCell { delta: [across, up], estimate, se, low, high, .. })) => {
            let [estimate, low, high] = [estimate, low, high].map(|x| text::to_precision(*x, *se));
            let reading =
                format!("At {across} across and {up} up: {estimate} (95% CI {low} to {high})");
            sheet.text(&reading, theme::STRONG);
        }
        (Some(_), None) => sheet.text("There is no estimate here.", theme::STRONG),
        (None, _) => sheet
            .text(&format!("{} (press a until the cursor is here)", grid::TITLE), theme::STRONG),
    }
    for line in grid::picture(found, chosen) {
        sheet.row(line.into_iter().map(|(text, cell)| match cell {
            Some(_) if cell == at => (text, theme::CURSOR),
            Some(cell) => (text, if cell.tips { theme::CAUTION } else { theme::ACCENT }),
            None => (text, theme::PLAIN),
        }));
    }
    sheet.text(&grid::key(found), theme::FAINT);
}
