//! Facts about graphs and what they identify.

#[derive(Clone, Debug, PartialEq)]
pub enum GraphReason {}
