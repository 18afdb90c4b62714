//! What every view draws with.

pub(crate) mod bars;
mod blocks;
mod canvas;
pub(crate) mod cells;
pub(crate) mod dots;
mod figures;
mod scroll;
mod sheet;
mod table;
pub(crate) mod theme;

pub(crate) use blocks::VOICE;
pub(crate) use canvas::{Canvas, Hit};
pub(crate) use figures::Figures;
pub(crate) use scroll::Scroll;
pub(crate) use sheet::Sheet;
