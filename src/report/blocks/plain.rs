//! Blocks as plain text, made safe for a terminal.

use std::convert::Infallible;

use unicode_width::UnicodeWidthStr;

use super::{Block, Cell, Medium, Priority, Purpose, ResultTable, formula};
use crate::report::wording::Voice;
use crate::text::{self, visible};

const WIDTH: usize = 80;
const INDENT: &str = "  ";
const BULLET: &str = "  - ";

#[derive(Default)]
pub(crate) struct Plain(String);

impl Medium for Plain {
    type Figure = Infallible;

    const VOICE: Voice = Voice::FLAGS;
    /// The JSON has them all.
    const MOST_LISTED: usize = 10;
    const NO_FIGURE: &str = "-";

    fn spell(cell: &Cell) -> String {
        match cell {
            Cell::Spelt { plain, .. } => plain.clone(),
            other => other.usual(),
        }
    }

    fn add(&mut self, block: Block) {
        match block {
            Block::Heading(title) => {
                self.gap();
                self.line(&title);
            }
            Block::Labelled(_, label, words) => {
                self.heading(label);
                self.paragraph(words);
            }
            Block::Paragraph(_, words) => self.wrap(INDENT, &words),
            Block::List(_, items) => items.iter().for_each(|item| self.wrap(BULLET, item)),
            Block::Table(table) => self.grid(&table),
            Block::Formula(found) => {
                self.paragraph("Formula:");
                for equation in found.text {
                    self.hang(BULLET, &formula::lines(&equation, WIDTH - BULLET.len()));
                }
            }
            Block::Code(code) => self.line(&format!("{INDENT}{code}")),
        }
    }

    /// A line breaks between things, and inside one only if that is wider than a line.
    fn listing(&mut self, label: &str, things: &[String]) {
        let mut line = format!("{BULLET}{label}:");
        for (place, thing) in things.iter().enumerate() {
            if line.width() + thing.width() + 2 > WIDTH {
                self.line(&std::mem::replace(&mut line, "   ".to_owned()));
            }
            for (nth, part) in text::wrap_whole_words(thing, WIDTH - 5).iter().enumerate() {
                if nth > 0 {
                    self.line(&std::mem::replace(&mut line, "   ".to_owned()));
                }
                line.extend([" ", part]);
            }
            line.extend((place + 1 < things.len()).then_some(';'));
        }
        self.line(&line);
    }
}

impl Plain {
    pub(crate) fn finish(self) -> String {
        self.0
    }

    /// A blank line, unless at the top.
    pub(crate) fn gap(&mut self) {
        self.0.extend((!self.0.is_empty()).then_some('\n'));
    }

    fn line(&mut self, line: &str) {
        self.0.extend([visible(line).trim_end(), "\n"]);
    }

    fn wrap(&mut self, lead: &str, words: &str) {
        self.hang(lead, &text::wrap_whole_words(words, WIDTH - lead.len()));
    }

    fn hang(&mut self, lead: &str, lines: &[String]) {
        for (place, line) in lines.iter().enumerate() {
            self.line(&format!("{:1$}{line}", if place == 0 { lead } else { "" }, lead.len()));
        }
    }

    fn grid(&mut self, table: &ResultTable) {
        if !table.title.is_empty() {
            self.heading(&table.title);
        }
        let mut lines = vec![String::new(); table.rows() + 1];
        for mut shown in table.shown::<Self>(Priority::Text, usize::MAX) {
            if shown.column.purpose == Purpose::UpperEnds {
                shown.lines[0] = "high".to_owned();
            }
            let width = shown.lines.iter().map(|cell| visible(cell).width()).max().unwrap_or(0);
            for (line, cell) in lines.iter_mut().zip(&shown.lines) {
                let padding = " ".repeat(width - visible(cell).width());
                let [left, right] =
                    if shown.is_numeric { [&padding, cell] } else { [cell, &padding] };
                line.extend([INDENT, left, right]);
            }
        }
        lines.iter().for_each(|line| self.line(line));
    }
}
