//! Text measured in terminal cells. Everything here sanitises first, so widths are those on screen.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::text::visible;

pub(crate) fn width(text: &str) -> usize {
    visible(text).width()
}

/// The widest of `texts`, or 0.
pub(crate) fn widest<S: AsRef<str>>(texts: impl IntoIterator<Item = S>) -> usize {
    texts.into_iter().map(|text| width(text.as_ref())).max().unwrap_or(0)
}

/// The longest start of `text` that fits in `cells`.
pub(crate) fn start(text: &str, cells: usize) -> String {
    let text = visible(text);
    text[..fitting(&text, cells)].to_owned()
}

fn fitting(text: &str, cells: usize) -> usize {
    let mut used = 0;
    let overflow = text.char_indices().find(|(_, c)| {
        // The emoji selector widens the character before it.
        used += if *c == '\u{FE0F}' { 1 } else { c.width().unwrap_or(0) };
        used > cells
    });
    overflow.map_or(text.len(), |(at, _)| at)
}

/// `text`, cut short with an ellipsis if it is wider than `cells`.
pub(crate) fn clip(text: &str, cells: usize) -> String {
    let is_whole = width(text) <= cells || cells < 2;
    if is_whole { start(text, cells) } else { start(text, cells - 1) + "…" }
}

/// Exactly `cells` wide, with the text at the left.
pub(crate) fn left(text: &str, cells: usize) -> String {
    let text = clip(text, cells);
    format!("{text}{}", " ".repeat(cells.saturating_sub(text.width())))
}

/// Exactly `cells` wide, with the text at the right.
pub(crate) fn right(text: &str, cells: usize) -> String {
    let text = clip(text, cells);
    format!("{}{text}", " ".repeat(cells.saturating_sub(text.width())))
}

/// Exactly `cells` wide, with the text in the middle.
pub(crate) fn centre(text: &str, cells: usize) -> String {
    let margin = cells.saturating_sub(width(text)) / 2;
    " ".repeat(margin) + &left(text, cells - margin)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_and_control_characters_take_their_real_width() {
        assert_eq!(left("体重指数", 6), "体重… ");
        assert_eq!(right("a\x1b", 4), " a^[");
        assert_eq!(centre("é", 3), " é ");
    }
}
