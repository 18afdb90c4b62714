//! The missing-data graph and its text.
//!
//! A [`Graph`] is what the user drew, and is always legal. An [`Admg`] is its edges as bit sets,
//! on which latent projection and m-separation run.

mod admg;
mod draft;
mod edit;
mod model;
mod naming;
mod node_set;
mod parts;

mod read;

mod ready_made;
mod scanner;
mod syntax;
mod traversal;
mod write;

pub use admg::{Admg, District};
pub use edit::Toggled;
pub use model::Graph;
pub use naming::{is_slip, variable_named_by};
pub use node_set::{NodeId, NodeSet};
pub use parts::{Attributes, Edge, EdgeKind, Node, Role};

pub use crate::choice::{Preset, Reading};
pub use scanner::{TextError, TextFault, TextPlace};
pub use syntax::{StatedEdge, StatedGraph, StatedNode};
pub(crate) use traversal::breadth_first;

/// The most variables in a graph, fully and partially observed together.
pub const MAX_VARIABLES: usize = 128;
/// The most partially observed variables, so that a pattern of missing values is one `u64`.
pub const MAX_PARTIAL: usize = 64;
/// The most latent nodes.
pub const MAX_LATENTS: usize = 64;
/// The most nodes of all kinds.
pub const MAX_NODES: usize = MAX_VARIABLES + MAX_PARTIAL + MAX_LATENTS;
/// The longest name of a node, in bytes.
pub const MAX_NAME_BYTES: usize = 1024;
/// The longest graph text, in bytes.
pub const MAX_TEXT_BYTES: usize = 16 << 20;
/// How deep `{ }` groups may nest in graph text.
pub const MAX_NESTING: usize = 32;
/// The most attributes on one node, one edge or the graph.
pub const MAX_ATTRIBUTES: usize = 64;
