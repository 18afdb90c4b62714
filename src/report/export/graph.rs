//! A graph as dagitty text, DOT, TikZ or SVG.

use std::path::Path;
use std::str::FromStr;

use anyhow::{Context, Error, Result, bail};

use crate::files;
use crate::graph::{Edge, EdgeKind, Graph, Role};
use crate::report::document::LATEX_MACROS;
use crate::report::document::figure::{Ruler, draw_graph, svg, tikz};
use crate::study::Study;
use crate::text::visible;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum GraphFormat {
    Dagitty,
    /// dagitty text with the comments, which dagitty itself refuses.
    Commented,
    Dot,
    Tikz,
    Svg,
}

impl GraphFormat {
    /// By the file's extension. A stream with none gets dagitty text.
    pub(crate) fn of(path: &Path) -> Result<Self> {
        if path.extension().is_none() && files::is_stream(path) {
            return Ok(Self::Dagitty);
        }
        crate::report::extension(path).parse().ok().with_context(|| {
            format!("a graph's name ends in .dag, .dot, .tex or .svg, unlike {}", path.display())
        })
    }
}

impl FromStr for GraphFormat {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Ok(match name {
            "dagitty" | "dag" => Self::Dagitty,
            "commented" => Self::Commented,
            "dot" | "gv" => Self::Dot,
            "tikz" | "tex" => Self::Tikz,
            "svg" => Self::Svg,
            _ => bail!(
                "{name} is not a graph format; there are dagitty, commented, dot, tikz and svg"
            ),
        })
    }
}

/// Only dagitty text reads back; the others are pictures.
pub(crate) fn graph(study: &Study, format: GraphFormat) -> String {
    let graph = &study.graph;
    let drawn = |ruler| draw_graph(graph, &study.layout(), &[], ruler);
    match format {
        GraphFormat::Dagitty => study.marked_graph().to_text(),
        GraphFormat::Commented => study.marked_graph().to_commented_text(),
        GraphFormat::Dot => dot(graph),
        GraphFormat::Svg => svg(&drawn(Ruler::Browser), "A missing-data graph"),
        GraphFormat::Tikz => format!(
            "% For \\input in a document with \\usepackage{{tikz}} and \\usepackage[T1]{{fontenc}}.\n\
             \\begingroup\n{LATEX_MACROS}{}\n\\endgroup\n",
            tikz(&drawn(Ruler::Tex))
        ),
    }
}

/// The start of a sentence, if the export lacks comments that the user may expect in it.
pub(crate) fn omitted_comments(study: &Study, format: GraphFormat) -> Option<&'static str> {
    (format == GraphFormat::Dagitty && study.graph.comments().next().is_some())
        .then_some("The graph's comments are left out, since dagitty cannot read them")
}

/// Nodes are numbered, so that a name appears only as a label.
fn dot(graph: &Graph) -> String {
    let node = |id| {
        let style = match graph.role(id) {
            Role::Observed => "",
            Role::Partial { .. } => ", style=filled, fillcolor=\"#d0e1f1\"",
            Role::Indicator { .. } => ", shape=ellipse",
            Role::Latent => ", shape=ellipse, style=dashed",
        };
        let label = visible(graph.name(id))
            .replace('\\', "\\\\")
            .replace('"', "\\\"")
            .replace('&', "&amp;");
        format!("  n{} [label=\"{label}\"{style}];\n", id.index())
    };
    let edge = |edge: Edge| {
        let is_hidden = edge.kind == EdgeKind::Bidirected;
        let style = if is_hidden { " [dir=both, style=dashed, constraint=false]" } else { "" };
        format!("  n{} -> n{}{style};\n", edge.from.index(), edge.to.index())
    };
    let statements: String = graph.ids().map(node).chain(graph.edges().map(edge)).collect();
    format!("digraph {{\n  node [shape=box, fontname=Helvetica];\n{statements}}}\n")
}
