//! Histograms over the same bins, one above another.

use super::Scale;
use crate::tui::paint::bars::STEPS;
use crate::tui::paint::{Sheet, cells, theme};

/// Cells for one bin.
const THICKEST: usize = 6;

pub(crate) struct Histograms<'a> {
    /// Each with its name. The bins are of equal width on the axis.
    pub rows: Vec<(&'a str, Vec<f64>)>,
    pub ends: [f64; 2],
    pub is_logarithmic: bool,
    pub x_name: &'a str,
    /// Writes the height of a tallest bin, to which each is scaled.
    pub top: fn(f64) -> String,
}

impl Histograms<'_> {
    /// `height` rows for each, and three for the axis.
    pub(crate) fn write(&self, sheet: &mut Sheet, height: usize) {
        let tallest = |heights: &[f64]| heights.iter().copied().fold(0.0, f64::max);
        let tops = Vec::from_iter(self.rows.iter().map(|row| (self.top)(tallest(&row.1))));
        let (names, counts) =
            (cells::widest(self.rows.iter().map(|row| row.0)), cells::widest(&tops));
        let left = names + counts + 2;
        let bins = self.rows.iter().map(|row| row.1.len()).max().unwrap_or(0).max(1);
        let thickness = (sheet.width.saturating_sub(left + 1) / bins).clamp(1, THICKEST);
        for (place, ((name, heights), top)) in self.rows.iter().zip(&tops).enumerate() {
            for level in (0..height).rev() {
                let bar = |bin: &f64| {
                    let eighths = (bin / tallest(heights) * (8 * height) as f64).ceil() as usize;
                    STEPS[eighths.saturating_sub(8 * level).min(8)].to_string().repeat(thickness)
                };
                let (name, top, axis) = if level + 1 == height {
                    (*name, top.as_str(), " ┤")
                } else {
                    ("", "", " │")
                };
                sheet.row([
                    (cells::left(name, names), theme::PLAIN),
                    (cells::right(top, counts + 1) + axis, theme::FAINT),
                    (heights.iter().map(bar).collect(), [theme::ACCENT, theme::CAUTION][place % 2]),
                ]);
            }
        }
        let ends = if self.is_logarithmic { self.ends.map(f64::ln) } else { self.ends };
        if let Some(scale) = Scale::spanning(ends, bins * thickness) {
            let scale = scale.of_logarithms(self.is_logarithmic.then_some(1.0));
            super::plot::level_axis(scale, left, self.x_name, sheet);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_size_or_value_is_too_odd() {
        for top in [0.0, 1e300, f64::NAN, f64::INFINITY] {
            for (width, height) in (0..20_usize).flat_map(|w| (0..3).map(move |h| (w, h))) {
                let mut sheet = Sheet::new(width);
                let (rows, ends) = (vec![("a", vec![top, 0.0]), ("b", vec![])], [0.0, top]);
                Histograms {
                    rows,
                    ends,
                    is_logarithmic: width % 2 == 0,
                    x_name: "x",
                    top: crate::text::count,
                }
                .write(&mut sheet, height);
                assert!(sheet.lines.len() <= 2 * height + 3);
            }
        }
    }
}
