//! A result's blocks on the screen.

use std::convert::Infallible;

use super::{Figures, Sheet, table, theme};
use crate::report::blocks::{Block, Cell, Digits, Medium, Tone, formula};
use crate::report::wording::Voice;

/// Here a setting is a command, and its value needs no quotes.
pub(crate) const VOICE: Voice = Voice { prefix: ":", quote: str::to_owned };

impl Medium for Sheet {
    type Figure = Infallible;

    const VOICE: Voice = VOICE;
    const NO_FIGURE: &str = "–";

    fn spell(cell: &Cell) -> String {
        match *cell {
            Cell::Number(value, Digits::Estimate { estimate, se }) => {
                Figures::new(estimate, se).of(value)
            }
            Cell::Number(value, digits) => digits.briefly(value),
            _ => cell.usual(),
        }
    }

    fn add(&mut self, block: Block) {
        match block {
            Block::Heading(title) => self.heading(&title),
            Block::Labelled(tone, label, words) => {
                self.gap();
                self.text(&label, theme::HEADING.patch(theme::of(tone)));
                self.paragraph(words);
            }
            Block::Paragraph(tone, words) => self.text(&words, theme::of(tone)),
            Block::List(tone, items) => {
                let (mark, style) = match tone {
                    Tone::Bad => ("✗ ", theme::ALARM),
                    Tone::Caution => ("! ", theme::CAUTION),
                    _ => ("• ", theme::FAINT),
                };
                items.iter().for_each(|item| self.item(mark, style, item, theme::of(tone)));
            }
            Block::Table(found) => table::write(&found, self),
            Block::Formula(found) => {
                self.gap();
                let room = self.width.saturating_sub(2);
                for line in found.text.iter().flat_map(|it| formula::lines(it, room)) {
                    self.row([(format!("  {line}"), theme::STRONG)]);
                }
            }
            Block::Code(code) => self.item("    ", theme::PLAIN, &code, theme::STRONG),
        }
    }

    fn listing(&mut self, label: &str, things: &[String]) {
        self.item(&format!("{label}: "), theme::STRONG, &things.join(", "), theme::PLAIN);
    }
}
