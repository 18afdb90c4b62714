//! Adding blocks to a document. Empty ones are dropped, and no sentence keeps the data's folder.

use super::figure::{Drawing, Ruler};
use super::model::{Block, Figure, Table};
use crate::notice::Notice;
use crate::study::Data;

pub(super) struct Writer {
    pub blocks: Vec<Block>,
    pub ruler: Ruler,
    /// The data's path as it was given, and its last part.
    path: Option<(String, String)>,
}

/// What a report calls the data.
pub(super) fn data_name(data: &Data) -> String {
    match (data.path().and_then(|path| path.file_name()), &data.table().source().name) {
        (Some(name), _) => name.to_string_lossy().into_owned(),
        (None, name) if name.is_empty() => "simulated data".to_owned(),
        (None, name) => super::public_name(name),
    }
}

impl Writer {
    pub fn new(data: Option<&Data>, ruler: Ruler) -> Self {
        let path = data.map(|data| (data.table().source().name.clone(), data_name(data)));
        Self { blocks: Vec::new(), ruler, path: path.filter(|(path, _)| !path.is_empty()) }
    }

    pub fn section(&mut self, title: &'static str) {
        self.blocks.push(Block::Section(title));
    }

    pub fn paragraph(&mut self, words: &str) {
        self.blocks.push(Block::Paragraph(self.prose(words)));
    }

    pub fn labelled(&mut self, label: &str, words: &str) {
        self.blocks.push(Block::Labelled(label.to_owned(), self.prose(words)));
    }

    /// Adds nothing, not even the introduction, when there are no items.
    pub fn list(&mut self, introduction: &str, items: impl IntoIterator<Item = String>) {
        let items: Vec<String> = items.into_iter().map(|item| self.prose(&item)).collect();
        if !items.is_empty() {
            self.paragraph(introduction);
            self.blocks.push(Block::List(items));
        }
    }

    pub fn warnings<'a>(&mut self, warnings: impl IntoIterator<Item = &'a Notice>) {
        self.list("Notes and warnings:", warnings.into_iter().map(|warning| warning.to_string()));
    }

    pub fn table(&mut self, table: Table) {
        self.blocks.extend((!table.rows.is_empty()).then_some(Block::Table(table)));
    }

    pub fn figure(&mut self, drawing: Drawing, caption: String, table: Option<Table>) {
        let table = table.filter(|table| !table.rows.is_empty());
        self.blocks.push(Block::Figure(Figure { caption, drawing, table }));
    }

    fn prose(&self, words: &str) -> String {
        let words = arrows(words);
        self.path.iter().fold(words, |words, (path, name)| words.replace(&arrows(path), name))
    }
}

pub(super) fn arrows(words: &str) -> String {
    words.replace(" <-> ", " ↔ ").replace(" -> ", " → ").replace(" <- ", " ← ")
}

/// The first `most` items, and a sentence for a caption if that is not all.
pub(super) fn first<T>(items: &[T], most: usize) -> (&[T], String) {
    match items.get(..most).filter(|_| items.len() > most) {
        Some(shown) => (shown, format!(" The first {most} of {} are shown.", items.len())),
        None => (items, String::new()),
    }
}
