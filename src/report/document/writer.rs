//! A document in no format, as a medium. No sentence in it keeps the data's folder.

use super::escape::with_minus;
use super::figure::{Drawing, Ruler};
use crate::report::blocks::{Block, Cell, Medium, Priority, ResultTable, Shown};
use crate::report::wording::Voice;
use crate::study::Data;
use crate::text;

const MOST_ROWS_SHOWN: usize = 200;

pub(super) struct Document {
    pub title: String,
    pub subtitle: String,
    /// Each heading among them opens a numbered section.
    pub blocks: Vec<Block<Figure>>,
    pub ruler: Ruler,
    /// The data's path as it was given, and its last part.
    path: Option<(String, String)>,
}

pub(super) struct Figure {
    pub caption: String,
    pub drawing: Drawing,
    /// What stands in for it where there are no pictures, unless a table nearby already does.
    pub table: Option<ResultTable>,
}

/// What a report calls the data.
pub(super) fn data_name(data: &Data) -> String {
    match (data.path().and_then(|path| path.file_name()), &data.table().source().name) {
        (Some(name), _) => name.to_string_lossy().into_owned(),
        (None, name) if name.is_empty() => "simulated data".to_owned(),
        (None, name) => super::public_name(name),
    }
}

impl Medium for Document {
    type Figure = Figure;

    const VOICE: Voice = Voice::FLAGS;
    const NO_FIGURE: &str = "";

    fn spell(cell: &Cell) -> String {
        if matches!(cell, Cell::Number(..)) { with_minus(&cell.usual()) } else { cell.usual() }
    }

    fn add(&mut self, block: Block<Figure>) {
        let block = match block {
            Block::Paragraph(tone, words) => Block::Paragraph(tone, self.prose(&words)),
            Block::Labelled(tone, label, words) => {
                Block::Labelled(tone, label + ".", self.prose(&words))
            }
            Block::List(tone, items) => {
                let items = Vec::from_iter(items.iter().map(|item| self.prose(item)));
                if let Some(Block::List(_, above)) = self.blocks.last_mut() {
                    return above.extend(items);
                }
                Block::List(tone, items)
            }
            other => other,
        };
        self.blocks.push(block);
    }

    /// A result's own headings lie within a section, and only introduce what follows.
    fn heading(&mut self, title: impl Into<String>) {
        self.paragraph(title.into() + ":");
    }
}

impl Document {
    pub(crate) fn new(title: String, subtitle: String, data: Option<&Data>, ruler: Ruler) -> Self {
        let path = data.map(|data| (data.table().source().name.clone(), data_name(data)));
        let path = path.filter(|(path, _)| !path.is_empty());
        Self { title, subtitle, blocks: Vec::new(), ruler, path }
    }

    pub(crate) fn section(&mut self, title: &str) {
        self.add(Block::Heading(title.to_owned()));
    }

    pub(crate) fn figure(&mut self, drawing: Drawing, caption: String, table: Option<ResultTable>) {
        let table = table.filter(|table| table.rows() > 0);
        self.add(Block::Figure(Figure { caption, drawing, table }));
    }

    fn prose(&self, words: &str) -> String {
        let words = arrows(words);
        self.path.iter().fold(words, |words, (path, name)| words.replace(&arrows(path), name))
    }
}

/// A table's caption, and its columns with as many rows as a document takes.
pub(super) fn printed(table: &ResultTable) -> (String, Vec<Shown<'_>>) {
    let mut caption = format!("{}. {}", table.title, table.legend).trim_end().to_owned();
    if table.rows() > MOST_ROWS_SHOWN {
        let (rows, name) = (text::counted(table.rows() as f64, "row"), table.name);
        caption += &format!(
            " These are the first {MOST_ROWS_SHOWN} of {rows}; lacuna export {name} gives them all."
        );
    }
    (caption, table.shown::<Document>(Priority::Documents, MOST_ROWS_SHOWN))
}

/// The header and then each row, as `cell` writes their parts.
pub(super) fn rows(columns: &[Shown], cell: impl Fn(usize, &Shown) -> String) -> Vec<Vec<String>> {
    let lines = columns.first().map_or(1, |column| column.lines.len());
    (0..lines).map(|line| columns.iter().map(|column| cell(line, column)).collect()).collect()
}

fn arrows(words: &str) -> String {
    words.replace(" <-> ", " ↔ ").replace(" -> ", " → ").replace(" <- ", " ← ")
}
