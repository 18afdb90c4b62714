//! Charts made of text. Each returns strings or writes to a [`Sheet`](super::paint::Sheet), so
//! it scrolls with the words around it.

mod forest;
mod plot;
mod scale;

pub(crate) use forest::{Forest, ForestRow, Interval};
pub(crate) use plot::{Plot, Series, histograms};
pub(crate) use scale::Scale;
