//! The one model that results are laid out in.
//!
//! Each result is written once, as blocks, to a [`Medium`]: plain text, a document or the screen.
//! All text in a block is raw, and each medium escapes it in its own way.

pub(crate) mod formula;
pub(super) mod plain;
mod table;

use std::convert::Infallible;

pub(crate) use self::table::{
    Cell, Digits, Exported, INTERVAL, Priority, Purpose, ResultTable, Shown, TableOf,
};
use super::wording::{Voice, Worded};
use crate::identify::IdentifyingFormula;
use crate::notice::Notice;
use crate::question::Method;

/// How a passage should strike the reader. It only repeats what the words say, so a medium may ignore it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tone {
    Plain,
    Strong,
    Faint,
    Good,
    Caution,
    Bad,
}

pub(crate) enum Block<Figure = Infallible> {
    Heading(String),
    /// A paragraph, and the few words that it opens with. The tone is of those words.
    Labelled(Tone, String, String),
    Paragraph(Tone, String),
    List(Tone, Vec<String>),
    Table(ResultTable),
    Figure(Figure),
    Formula(IdentifyingFormula),
    /// Text to be copied exactly.
    Code(String),
}

pub(crate) trait Medium {
    /// A picture among its blocks; [`Infallible`] where there can be none.
    type Figure;

    const VOICE: Voice;
    /// How much of a long list of evidence, such as paths or tests, it shows.
    const MOST_LISTED: usize = usize::MAX;
    /// Stands in a column of figures for one that is absent.
    const NO_FIGURE: &str;

    /// How it writes a cell, in a table or in a sentence.
    fn spell(cell: &Cell) -> String;

    fn add(&mut self, block: Block<Self::Figure>);

    fn heading(&mut self, title: impl Into<String>) {
        self.add(Block::Heading(title.into()));
    }

    fn labelled(&mut self, label: impl Into<String>, words: impl Into<String>) {
        self.add(Block::Labelled(Tone::Plain, label.into(), words.into()));
    }

    fn paragraph(&mut self, words: impl Into<String>) {
        self.add(Block::Paragraph(Tone::Plain, words.into()));
    }

    /// A paragraph that helps in reading what is above it.
    fn aside(&mut self, words: impl Into<String>) {
        self.add(Block::Paragraph(Tone::Faint, words.into()));
    }

    /// Adds nothing, not even the title, when there are no items. An empty title is none.
    fn list(&mut self, title: &str, tone: Tone, items: impl IntoIterator<Item = String>) {
        let items = Vec::from_iter(items);
        if !items.is_empty() {
            if !title.is_empty() {
                self.heading(title);
            }
            self.add(Block::List(tone, items));
        }
    }

    fn point(&mut self, words: impl Into<String>) {
        self.list("", Tone::Plain, [words.into()]);
    }

    /// An item that says why a result is absent or not to be trusted.
    fn problem(&mut self, words: impl Into<String>) {
        self.list("", Tone::Bad, [words.into()]);
    }

    /// An item that names a few things, such as edges.
    fn listing(&mut self, label: &str, things: &[String]) {
        self.point(format!("{label}: {}", things.join(", ")));
    }

    /// Worst first.
    fn warnings<'a>(&mut self, title: &str, warnings: impl IntoIterator<Item = &'a Notice>) {
        let ranked = Notice::ranked(warnings).into_iter();
        self.list(title, Tone::Caution, ranked.map(|it| it.words(Self::VOICE)));
    }

    /// Adds nothing when there are no rows.
    fn table(&mut self, table: impl Into<ResultTable>) {
        let table = table.into();
        if table.rows() > 0 {
            self.add(Block::Table(table));
        }
    }

    fn name_of(method: Method) -> String {
        Self::spell(&method.into())
    }
}

/// The title over a result's notices.
pub(super) const WARNINGS: &str = "Notes and warnings";
