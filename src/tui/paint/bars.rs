//! Bars, lying and standing.

/// A cell filled to each number of eighths.
pub(crate) const STEPS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

/// A bar `share` of `cells` long. Any share above 0 shows, and only a whole share fills it.
pub(crate) fn bar(share: f64, cells: usize) -> String {
    gauge(share, cells).replace('░', " ")
}

/// The same on a visible track, for progress and for parts of a whole.
pub(crate) fn gauge(share: f64, cells: usize) -> String {
    let filled = filled(share, cells);
    "█".repeat(filled) + &"░".repeat(cells - filled)
}

fn filled(share: f64, cells: usize) -> usize {
    if share >= 1.0 {
        cells
    } else if share > 0.0 {
        ((share * cells as f64).round() as usize).min(cells.saturating_sub(1)).max(1).min(cells)
    } else {
        0
    }
}

/// A histogram one line high, in at most `cells`. Only a height of 0 is blank. Neighbouring bins are
/// pooled if there are too many.
pub(crate) fn spark(heights: &[f64], cells: usize) -> String {
    let pooled = heights.chunks(heights.len().div_ceil(cells.max(1)).max(1));
    let heights = Vec::from_iter(pooled.map(|bins| bins.iter().sum::<f64>()));
    let tallest = heights.iter().copied().fold(0.0, f64::max);
    heights.iter().map(|height| STEPS[((height / tallest * 8.0).ceil() as usize).min(8)]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_share_shows_and_a_large_one_is_not_whole() {
        assert_eq!(
            [0.0, 0.001, 0.999, 1.0].map(|share| gauge(share, 4)),
            ["░░░░", "█░░░", "███░", "████"]
        );
        assert_eq!([4, 3].map(|cells| spark(&[0.0, 0.1, 4.0, 8.0], cells)), [" ▁▄█", "▁█"]);
    }
}
