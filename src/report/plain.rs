//! Laying out plain text. Everything added is made safe for a terminal.

use unicode_width::UnicodeWidthStr;

use crate::text::visible;

const WIDTH: usize = 80;
const INDENT: &str = "  ";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Align {
    Left,
    Right,
}

#[derive(Default)]
pub struct Page(String);

impl Page {
    pub fn line(&mut self, line: &str) {
        self.0.push_str(visible(line).trim_end());
        self.0.push('\n');
    }

    pub fn heading(&mut self, title: &str) {
        if !self.0.is_empty() {
            self.0.push('\n');
        }
        self.line(title);
    }

    /// Lines that another report has laid out, after a blank one.
    pub fn verbatim(&mut self, lines: &str) {
        self.0.push('\n');
        lines.trim_end().lines().for_each(|line| self.line(line));
    }

    pub fn paragraph(&mut self, words: &str) {
        self.wrap(words, INDENT, INDENT);
    }

    pub fn item(&mut self, words: &str) {
        self.wrap(words, "  - ", "    ");
    }

    /// Adds nothing when there are no rows.
    pub fn table(&mut self, header: &[(&str, Align)], rows: impl IntoIterator<Item = Vec<String>>) {
        let titles = header.iter().map(|(title, _)| (*title).to_owned()).collect();
        let safe = |row: Vec<String>| row.iter().map(|cell| visible(cell).into_owned()).collect();
        let rows: Vec<Vec<String>> = [titles].into_iter().chain(rows).map(safe).collect();
        let widest = |column: usize| {
            rows.iter()
                .filter_map(|row| row.get(column))
                .map(|cell| cell.width())
                .max()
                .unwrap_or(0)
        };
        let widths: Vec<usize> = (0..header.len()).map(widest).collect();
        for row in rows.iter().filter(|_| rows.len() > 1) {
            let mut line = String::new();
            for ((cell, width), (_, align)) in row.iter().zip(&widths).zip(header) {
                let padding = " ".repeat(width - cell.width());
                line.extend(if *align == Align::Left {
                    [INDENT, cell, &padding]
                } else {
                    [INDENT, &padding, cell]
                });
            }
            self.line(&line);
        }
    }

    pub fn finish(self) -> String {
        self.0
    }

    fn wrap(&mut self, words: &str, first: &str, later: &str) {
        let (mut line, mut is_empty) = (first.to_owned(), true);
        for word in visible(words).split(' ') {
            if !is_empty && line.width() + 1 + word.width() > WIDTH {
                self.line(&std::mem::replace(&mut line, later.to_owned()));
            } else if !is_empty {
                line.push(' ');
            }
            line.push_str(word);
            is_empty = false;
        }
        self.line(&line);
    }
}
