//! A frame's text, read box by box, so that a term wrapped over two lines is whole again.

use std::collections::BTreeMap;

use itertools::Itertools;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

/// The words in `area`. Those outside any box come first, then those of the box with the focus.
pub(crate) fn prose(buffer: &Buffer, area: Rect) -> String {
    // By whether the border to the left is a light one, and by that border's column.
    let mut boxes: BTreeMap<(bool, Option<u16>), String> = BTreeMap::new();
    for row in area.rows() {
        let mut text = boxes.entry((false, None)).or_default();
        for at in row.positions() {
            match buffer[at].symbol() {
                side @ ("┃" | "│") => {
                    text.push(' ');
                    text = boxes.entry((side == "│", Some(at.x))).or_default();
                }
                symbol => text.push_str(symbol),
            }
        }
        text.push(' ');
    }
    boxes.values().flat_map(|text| text.split_whitespace()).join(" ")
}
