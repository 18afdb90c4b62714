//! The missing-data graph and its text.
//!
//! A [`Graph`] is what the user drew, and is always legal. An `Admg` is its edges as bit sets,
//! on which latent projection and m-separation run.

mod admg;
mod causal;
mod commented;
mod comments;
mod draft;
mod edit;
mod marks;
mod model;
mod naming;
mod node_set;
mod parts;
mod positions;
mod reach;
mod read;
mod ready_made;
mod scanner;
mod syntax;
mod traversal;
mod write;

pub(crate) use admg::Admg;
pub(crate) use causal::CausalMarks;
pub use edit::Toggled;
pub use model::Graph;
pub(crate) use naming::{is_slip, variable_named_by};
pub(crate) use node_set::{NodeId, NodeSet};
pub use parts::Edge;
pub(crate) use parts::{Attributes, EdgeKind, Node, Role};

pub use crate::choice::{Preset, Reading};
pub use scanner::TextError;
pub(crate) use scanner::{TextFault, TextPlace};
pub(crate) use syntax::{StatedGraph, StatedNode};
pub(crate) use traversal::breadth_first;

/// The most variables in a graph, fully and partially observed together.
pub(crate) const MAX_VARIABLES: usize = 128;
/// The most partially observed variables, so that a pattern of missing values is one `u64`.
pub(crate) const MAX_PARTIAL: usize = 64;
/// The most latent nodes.
pub(crate) const MAX_LATENTS: usize = 64;
/// The most nodes of all kinds.
pub(crate) const MAX_NODES: usize = MAX_VARIABLES + MAX_PARTIAL + MAX_LATENTS;
/// The longest name of a node, in bytes.
pub(crate) const MAX_NAME_BYTES: usize = 1024;
/// The longest graph text, in bytes.
pub(crate) const MAX_TEXT_BYTES: usize = 16 << 20;
/// How deep `{ }` groups may nest in graph text.
pub(crate) const MAX_NESTING: usize = 32;
/// The most attributes on one node, one edge or the graph.
pub(crate) const MAX_ATTRIBUTES: usize = 64;
