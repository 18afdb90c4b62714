//! A graph against a table: reading its text in the light of the columns, and what does not match.

use std::path::Path;

use anyhow::{Result, anyhow, ensure};

use crate::data::{Column, Table};
use crate::graph::{self, Edge, Graph, NodeId, TextError};
pub(crate) use crate::notice::Problem;
use crate::notice::{StudyReason, require};
use crate::{files, text};

/// Reads a graph file. An error names the file, and the line and column if it has them.
pub(crate) fn read_graph(path: &Path, table: Option<&Table>) -> Result<Graph> {
    let text = files::read_text(path, graph::MAX_TEXT_BYTES)?;
    let graph = parse_graph(&text, table).map_err(|error| {
        let joint = if error.place.is_some() { "," } else { ":" };
        anyhow!("{}{joint} {error}", path.display())
    })?;
    ensure!(graph.node_count() != 0, "{}: the graph has no nodes", path.display());
    Ok(graph)
}

/// Reads graph text. With a table, a node that is a column is a variable whatever its name, unless
/// it is called `R_x` and only records where x is missing.
pub(crate) fn parse_graph(text: &str, table: Option<&Table>) -> Result<Graph, TextError> {
    let variables = table.into_iter().flat_map(variable_columns);
    Graph::parse_with_columns(text, &variables.collect::<Vec<_>>())
}

fn variable_columns(table: &Table) -> impl Iterator<Item = &str> {
    let is_indicator = |column: &Column| {
        let variable = graph::variable_named_by(&column.name).and_then(|name| table.find(&name));
        variable.is_some_and(|variable| records_missingness(column, variable))
    };
    table.columns().iter().filter(move |column| !is_indicator(column)).map(|column| &*column.name)
}

/// Whether `column` has one value wherever `variable` is seen, and another wherever it is not.
fn records_missingness(column: &Column, variable: &Column) -> bool {
    let mut values = [None, None];
    let consistent = (0..column.rows()).all(|row| {
        let cell = column.cell(row);
        *values[usize::from(variable.is_missing(row))].get_or_insert_with(|| cell.clone()) == cell
    });
    consistent && values[0] != values[1]
}

/// One problem for each variable that has any, in the graph's order.
pub(crate) fn problems(graph: &Graph, table: &Table) -> Vec<Problem> {
    graph.variables().iter().filter_map(|variable| problem(graph, table, variable)).collect()
}

/// An error that lists the problems, if there are any.
pub(crate) fn require(graph: &Graph, table: &Table) -> Result<()> {
    let problems = problems(graph, table);
    require!(problems.is_empty(), StudyReason::Mismatches(problems));
    Ok(())
}

fn problem(graph: &Graph, table: &Table, variable: NodeId) -> Option<Problem> {
    let name = graph.name(variable).to_owned();
    let indicator = graph.indicator_of(variable);
    let Some(column) = table.find(&name) else {
        let named_so = indicator.and_then(|indicator| table.find(graph.name(indicator)));
        return Some(match named_so {
            Some(column) => {
                Problem::ColumnAsIndicator { column: column.name.clone(), variable: name }
            }
            None => unknown_node(graph, table, name),
        });
    };
    if let Some(flaw) = column.flaw() {
        return Some(Problem::Unusable(flaw.clone().into()));
    }
    (indicator.is_none() && column.missing() > 0)
        .then(|| Problem::NoIndicator { column: name, missing: column.missing() })
}

fn unknown_node(graph: &Graph, table: &Table, node: String) -> Problem {
    let nearest = text::nearest(&node, table.columns().iter().map(|column| column.name.as_str()));
    // Renaming onto a variable of the graph merges the two, which only a slip of the keys justifies.
    let rename = nearest.is_some_and(|column| match graph.find(column) {
        None => true,
        Some(other) => graph.role(other).is_variable() && graph::is_slip(column, &node),
    });
    Problem::UnknownNode { nearest: nearest.map(str::to_owned), rename, node }
}

impl Problem {
    /// The variable in the graph that it is about.
    pub(crate) fn node(&self) -> &str {
        match self {
            Self::UnknownNode { node, .. } | Self::ColumnAsIndicator { variable: node, .. } => node,
            Self::NoIndicator { column, .. } => column,
            Self::Unusable(flaw) => &flaw.column,
        }
    }

    /// Mends the graph, or leaves it as it was.
    pub(crate) fn fix(&self, graph: &mut Graph, table: &Table) -> Result<()> {
        let mut mended = graph.clone();
        let node = mended.require(self.node())?;
        match self {
            Self::UnknownNode { nearest: Some(column), rename: true, .. } => {
                mended.rename(node, column)?;
            }
            Self::UnknownNode { .. } => {
                mended.make_latent(node)?;
            }
            Self::ColumnAsIndicator { column, variable } => {
                mended.make_variable(mended.require(column)?)?;
                mended.remove_node(mended.require(variable)?);
            }
            Self::NoIndicator { .. } => add_indicator(&mut mended, table, node)?,
            Self::Unusable(_) => mended.remove_node(node),
        }
        *graph = mended;
        Ok(())
    }
}

/// An indicator without edges would assume that the values are missing completely at random.
fn add_indicator(graph: &mut Graph, table: &Table, variable: NodeId) -> Result<()> {
    let indicator = graph.add_indicator(variable)?;
    for parent in graph.harmless_causes(indicator).iter() {
        let complete = table.find(graph.name(parent)).is_none_or(|column| column.missing() == 0);
        if (complete || graph.is_recorded()) && !graph.is_icin() {
            graph.add_edge(Edge::directed(parent, indicator))?;
        }
    }
    Ok(())
}

impl super::Pinned {
    /// A graph file, under the name of its path.
    pub(crate) fn read(path: &Path, table: Option<&Table>) -> Result<Self> {
        Ok(Self { name: path.display().to_string(), graph: read_graph(path, table)? })
    }
}
