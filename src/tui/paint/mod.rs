//! What every view draws with.

pub mod bars;
mod blocks;
mod canvas;
pub mod cells;
mod figures;
mod scroll;
mod sheet;
mod table;
pub mod theme;

pub use blocks::VOICE;
pub use canvas::{Canvas, Hit};
pub use figures::Figures;
pub use scroll::Scroll;
pub use sheet::Sheet;
