//! The columns of one node's model, evaluated a record at a time.

use std::collections::BTreeSet;

use super::sample::CodedSample;
use crate::fit::bent;

/// A product of nodes. It is non-zero in at most one of its columns.
#[derive(Clone, Debug, PartialEq)]
struct NodeProduct {
    numbers: Vec<usize>,
    /// Each categorical node with the number of its levels that have a column.
    categories: Vec<(usize, usize)>,
    first_column: usize,
}

impl NodeProduct {
    fn nodes(&self) -> impl Iterator<Item = usize> + '_ {
        self.numbers.iter().copied().chain(self.categories.iter().map(|&(node, _)| node))
    }
}

/// On the scale of a record.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum BendForm {
    /// One column of a natural spline, by its knots.
    Curve([f64; 3]),
    /// One at this value.
    Step(f64),
}

/// A column that frees a number from its line. The number is seen wherever the node is modelled.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Bend {
    pub node: usize,
    pub form: BendForm,
    /// A categorical node and the one level of it in which the column is not zero.
    pub within: Option<(usize, usize)>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Terms {
    products: Vec<NodeProduct>,
    /// The last columns.
    bends: Vec<Bend>,
    /// A table has a column for the reference levels too, and no intercept.
    is_table: bool,
    width: usize,
}

impl Terms {
    /// One column for each combination of the levels of `nodes`; nothing if one is a number.
    pub(crate) fn table(sample: &CodedSample, nodes: &[usize]) -> Option<Self> {
        let with_levels = |&node: &usize| Some((node, sample.node_levels(node)?));
        let categories: Vec<_> = nodes.iter().map(with_levels).collect::<Option<_>>()?;
        let width = columns(&categories);
        let product = NodeProduct { numbers: Vec::new(), categories, first_column: 0 };
        Some(Self { products: vec![product], bends: Vec::new(), is_table: true, width })
    }

    /// An intercept, the main effect of each of `nodes`, and then the `interactions`.
    pub(crate) fn linear(
        sample: &CodedSample,
        nodes: &[usize],
        interactions: &[Vec<usize>],
    ) -> Self {
        let mut terms = Self { products: Vec::new(), bends: Vec::new(), is_table: false, width: 0 };
        let main_effects = nodes.iter().map(std::slice::from_ref);
        let interactions = interactions.iter().map(Vec::as_slice);
        for nodes in std::iter::once(&[][..]).chain(main_effects).chain(interactions) {
            let mut product = NodeProduct {
                numbers: Vec::new(),
                categories: Vec::new(),
                first_column: terms.width,
            };
            for &node in nodes {
                match sample.node_levels(node) {
                    None => product.numbers.push(node),
                    Some(levels) => product.categories.push((node, levels - 1)),
                }
            }
            terms.width = terms.width.saturating_add(columns(&product.categories));
            terms.products.push(product);
        }
        terms
    }

    /// With curves in numbers whose main effects it has.
    pub(crate) fn bent(self, bends: &[Bend]) -> Self {
        Self { width: self.width.saturating_add(bends.len()), bends: bends.to_vec(), ..self }
    }

    pub(crate) fn width(&self) -> usize {
        self.width
    }

    pub(crate) fn is_table(&self) -> bool {
        self.is_table
    }

    /// The most columns that are non-zero in one record.
    pub(crate) fn density(&self) -> usize {
        self.products.len() + self.bends.len()
    }

    pub(crate) fn nodes(&self) -> impl Iterator<Item = usize> + '_ {
        self.products.iter().flat_map(NodeProduct::nodes)
    }

    /// The nodes of each product of several, other than a table's.
    pub(crate) fn interactions(&self) -> impl Iterator<Item = Vec<usize>> + '_ {
        let products = self.products.iter().filter(|_| !self.is_table);
        products.map(|product| product.nodes().collect::<Vec<_>>()).filter(|nodes| nodes.len() > 1)
    }

    /// Each curved number, with any category in whose levels the curve differs.
    pub(crate) fn curves(&self) -> BTreeSet<(usize, Option<usize>)> {
        self.bends.iter().map(|bend| (bend.node, bend.within.map(|(node, _)| node))).collect()
    }

    /// No product holds two of `numbers`, so a prediction is linear in all of them at once.
    pub(crate) fn is_linear_in(&self, numbers: &[usize]) -> bool {
        let held = |product: &NodeProduct| {
            product.numbers.iter().filter(|node| numbers.contains(node)).count()
        };
        self.products.iter().all(|product| held(product) < 2)
    }

    /// Calls `visit` with each non-zero column and its value.
    #[inline(always)]
    pub(crate) fn for_each(&self, record: &[f64], mut visit: impl FnMut(usize, f64)) {
        let skipped = usize::from(!self.is_table);
        'products: for product in &self.products {
            let mut column = 0;
            for &(node, levels) in &product.categories {
                let Some(level) = (record[node] as usize).checked_sub(skipped) else {
                    continue 'products;
                };
                column = column * levels + level;
            }
            let mut value = 1.0;
            for &node in &product.numbers {
                value *= record[node];
            }
            visit(product.first_column + column, value);
        }
        for (column, bend) in (self.width - self.bends.len()..).zip(&self.bends) {
            if bend.within.is_none_or(|(node, level)| record[node] as usize == level) {
                visit(
                    column,
                    match bend.form {
                        BendForm::Curve(knots) => bent(record[bend.node], knots, 1.0),
                        BendForm::Step(value) => f64::from(record[bend.node] == value),
                    },
                );
            }
        }
    }

    #[inline]
    pub(crate) fn predict(&self, record: &[f64], coefficients: &[f64]) -> f64 {
        let mut sum = 0.0;
        self.for_each(record, |column, value| sum += coefficients[column] * value);
        sum
    }

    pub(crate) fn fill(&self, record: &[f64], columns: &mut [f64]) {
        columns[..self.width].fill(0.0);
        self.for_each(record, |column, value| columns[column] = value);
    }
}

fn columns(categories: &[(usize, usize)]) -> usize {
    categories.iter().fold(1, |columns, &(_, levels)| columns.saturating_mul(levels))
}
