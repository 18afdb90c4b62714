//! Panels side by side, where a screen is wide enough for more than one.

use ratatui::text::{Line, Span};

use crate::tui::paint::{Sheet, cells};

pub(super) const GUTTER: usize = 4;

pub(super) struct Columns(Vec<Sheet>);

impl Columns {
    /// As many as are each at least `narrowest` cells wide, but always one, and at most `most`.
    pub(super) fn across(sheet: &Sheet, narrowest: usize, most: usize) -> Self {
        let count = ((sheet.width + GUTTER) / (narrowest + GUTTER)).min(most).max(1);
        let width = (sheet.width + GUTTER) / count - GUTTER;
        Self((0..count).map(|_| Sheet::new(width).with_measure(sheet.measure)).collect())
    }

    /// Of sheets that have been written already, each at its own width.
    pub(super) fn of(sheets: Vec<Sheet>) -> Self {
        Self(sheets)
    }

    /// Where the next panel goes: at the foot of the shortest column.
    pub(super) fn panel(&mut self) -> &mut Sheet {
        let shortest = (0..self.0.len()).min_by_key(|&at| self.0[at].lines.len()).unwrap_or(0);
        &mut self.0[shortest]
    }

    pub(super) fn write(self, sheet: &mut Sheet) {
        let height = self.0.iter().map(|column| column.lines.len()).max().unwrap_or(0);
        if height > 0 {
            sheet.gap();
        }
        for row in 0..height {
            let (mut line, mut owed) = (Line::default(), 0);
            for column in &self.0 {
                let mut room = column.width;
                for span in column.lines.get(row).into_iter().flat_map(|it| &it.spans) {
                    let text = cells::start(&span.content, room);
                    room = room.saturating_sub(cells::width(&text));
                    line.spans.extend((owed > 0).then(|| Span::raw(" ".repeat(owed))));
                    line.spans.push(Span::styled(text, span.style));
                    owed = 0;
                }
                owed += room + GUTTER;
            }
            sheet.lines.push(line);
        }
    }
}
