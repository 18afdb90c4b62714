//! The columns of one node's model, evaluated on a block of records.

use std::collections::BTreeSet;

use super::records::Window;
use super::sample::CodedSample;
use crate::fit::kernels::{self, Strip};

/// A product of nodes. It is non-zero in at most one of its columns.
#[derive(Clone, Debug, PartialEq)]
struct NodeProduct {
    numbers: Vec<usize>,
    /// Each categorical node with the number of its levels that have a column.
    categories: Vec<(usize, usize)>,
    /// Where its first column is kept. See [`Terms::share_slots`].
    slot: usize,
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
    bend_slots: Vec<usize>,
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
        let product = NodeProduct { numbers: Vec::new(), categories, slot: 0 };
        Some(Self {
            products: vec![product],
            bends: Vec::new(),
            bend_slots: Vec::new(),
            is_table: true,
            width,
        })
    }

    /// An intercept, the main effect of each of `nodes`, and then the `interactions`.
    pub(crate) fn linear(
        sample: &CodedSample,
        nodes: &[usize],
        interactions: &[Vec<usize>],
    ) -> Self {
        let mut terms = Self {
            products: Vec::new(),
            bends: Vec::new(),
            bend_slots: Vec::new(),
            is_table: false,
            width: 0,
        };
        let main_effects = nodes.iter().map(std::slice::from_ref);
        let interactions = interactions.iter().map(Vec::as_slice);
        for nodes in std::iter::once(&[][..]).chain(main_effects).chain(interactions) {
            let mut product =
                NodeProduct { numbers: Vec::new(), categories: Vec::new(), slot: terms.width };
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
        let width = self.width.saturating_add(bends.len());
        Self { bend_slots: (self.width..width).collect(), width, bends: bends.to_vec(), ..self }
    }

    /// Gives a column the same slot in `all` that have it, so that a block of records computes it once.
    pub(super) fn share_slots<'t>(all: impl Iterator<Item = &'t mut Self>) {
        let (mut products, mut bends) = (Vec::<NodeProduct>::new(), Vec::<(Bend, usize)>::new());
        let mut end = 0_usize;
        for terms in all.filter(|terms| !terms.is_table) {
            for own in &mut terms.products {
                let same = products
                    .iter()
                    .find(|it| it.numbers == own.numbers && it.categories == own.categories);
                own.slot = same.map_or(end, |same| same.slot);
                if same.is_none() {
                    end = end.saturating_add(columns(&own.categories));
                    products.push(own.clone());
                }
            }
            for (own, slot) in terms.bends.iter().zip(&mut terms.bend_slots) {
                let same = bends.iter().find(|it| it.0 == *own).map(|it| it.1);
                *slot = same.unwrap_or(end);
                if same.is_none() {
                    bends.push((own.clone(), end));
                    end = end.saturating_add(1);
                }
            }
        }
    }

    /// Of each column. A table has none.
    pub(super) fn slots(&self) -> impl Iterator<Item = usize> {
        let products = self.products.iter().filter(|_| !self.is_table);
        products
            .flat_map(|it| it.slot..it.slot + columns(&it.categories))
            .chain(self.bend_slots.iter().copied())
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

    /// For a table.
    pub(super) fn write_cells(&self, window: &Window, cells: &mut Vec<usize>) {
        cells.resize(window.len(), 0);
        for &(node, levels) in self.products.iter().flat_map(|it| &it.categories) {
            let both = cells.iter_mut().zip(window.node(node));
            both.for_each(|(cell, &level)| *cell = *cell * levels + level as usize);
        }
    }

    /// For any other terms: into those of their slots that are not written yet.
    pub(super) fn write_columns(&self, window: &Window, out: &mut [Strip], is_written: &[bool]) {
        let keep_level = |out: &mut [f64], node: usize, level: usize| {
            let both = out.iter_mut().zip(window.node(node));
            both.for_each(|(out, &own)| *out = if own == level as f64 { *out } else { 0.0 });
        };
        let is_new = |it: &&NodeProduct| is_written.get(it.slot) == Some(&false);
        for NodeProduct { numbers, categories, slot } in self.products.iter().filter(is_new) {
            for (mut column, out) in out[*slot..][..columns(categories)].iter_mut().enumerate() {
                let out = &mut out[..window.len()];
                match (&numbers[..], &categories[..]) {
                    ([], [(node, _)]) => {
                        kernels::mark(window.node(*node), (column + 1) as f64, out);
                        continue;
                    }
                    ([], _) => out.fill(1.0),
                    ([first, ..], _) => out.copy_from_slice(window.node(*first)),
                }
                for &node in numbers.iter().skip(1) {
                    out.iter_mut().zip(window.node(node)).for_each(|(out, by)| *out *= by);
                }
                for &(node, levels) in categories.iter().rev() {
                    keep_level(out, node, column % levels + 1);
                    column /= levels;
                }
            }
        }
        for (bend, &slot) in self.bends.iter().zip(&self.bend_slots).filter(|it| !is_written[*it.1])
        {
            let (values, out) = (window.node(bend.node), &mut out[slot][..window.len()]);
            match bend.form {
                BendForm::Curve(knots) => kernels::bend(values, knots, 1.0, out),
                BendForm::Step(value) => kernels::mark(values, value, out),
            }
            bend.within.into_iter().for_each(|(node, level)| keep_level(out, node, level));
        }
    }
}

fn columns(categories: &[(usize, usize)]) -> usize {
    categories.iter().fold(1, |columns, &(_, levels)| columns.saturating_mul(levels))
}
