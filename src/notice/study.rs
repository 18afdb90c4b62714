//! Facts about a study as a whole.

#[derive(Clone, Debug, PartialEq)]
pub enum StudyNotice {}

#[derive(Clone, Debug, PartialEq)]
pub enum StudyReason {}
