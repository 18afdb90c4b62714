//! Facts about models of all the variables: the likelihood and the imputer.

#[derive(Clone, Debug, PartialEq)]
pub enum ModelNotice {}

#[derive(Clone, Debug, PartialEq)]
pub enum ModelReason {}

// SCAFFOLD
pub type ModelLine = String;
