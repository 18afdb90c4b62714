//! What every view draws with.

mod canvas;
pub mod cells;
mod scroll;
mod sheet;
pub mod theme;

pub use canvas::{Canvas, Hit};
pub use scroll::Scroll;
pub use sheet::Sheet;
