//! Facts about reading a file.

#[derive(Clone, Debug, PartialEq)]
pub enum DataNotice {}

#[derive(Clone, Debug, PartialEq)]
pub enum DataReason {}
