//! The workbench: through keys and screen text, and as the real binary in a pseudo-terminal.

pub mod bench;
mod causal;
mod data_pane;
mod drawing;
mod files;
mod glossary;
mod graph_pane;
mod lessons;
mod picker;
#[cfg(unix)]
mod pty;
mod random;
mod results;
mod roles;
mod screen;
#[cfg(unix)]
mod terminal;
mod views;
