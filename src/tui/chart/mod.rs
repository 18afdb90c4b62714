//! Charts made of text. Each returns strings or writes to a [`Sheet`](super::paint::Sheet), so
//! it scrolls with the words around it.

mod forest;
mod histogram;
mod plot;
mod scale;
mod steps;

pub(crate) use forest::{Forest, ForestRow, Interval};
pub(crate) use histogram::Histograms;
pub(crate) use plot::{Landmark, Plot, Series};
pub(crate) use scale::Scale;
pub(crate) use steps::Steps;
