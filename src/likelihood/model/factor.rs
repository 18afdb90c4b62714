//! The model of one node given its parents.

use itertools::Itertools;

use super::terms::Terms;

/// Coefficients whose prediction is added to the log odds of some of a node's classes.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ClassBlock {
    pub terms: Terms,
    /// In ascending order.
    pub classes: Vec<usize>,
    /// Column c has the coefficient at `first + c * stride`.
    pub first: usize,
    pub stride: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum NodeLaw {
    /// The coefficients, then the logarithm of the residual standard deviation.
    Normal(Terms),
    /// Log-linear in the classes. Tables and logistic regressions are both of this form.
    Classes { count: usize, blocks: Vec<ClassBlock> },
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct NodeFactor {
    pub node: usize,
    pub law: NodeLaw,
    /// Under dropout, the indicator of the visit before. Who missed that is no longer at risk.
    pub previous: Option<usize>,
    pub width: usize,
}

impl NodeFactor {
    pub(crate) fn normal(node: usize, terms: Terms) -> Self {
        let width = terms.width().saturating_add(1);
        Self { node, width, law: NodeLaw::Normal(terms), previous: None }
    }

    /// Each class against the first, all on the same terms.
    pub(crate) fn multinomial(node: usize, count: usize, terms: &Terms) -> Self {
        let stride = count - 1;
        let block = |class| ClassBlock {
            terms: terms.clone(),
            classes: vec![class],
            first: class - 1,
            stride,
        };
        let law = NodeLaw::Classes { count, blocks: (1..count).map(block).collect() };
        Self { node, law, previous: None, width: terms.width().saturating_mul(stride) }
    }

    pub(crate) fn terms(&self) -> Vec<&Terms> {
        match &self.law {
            NodeLaw::Normal(terms) => vec![terms],
            NodeLaw::Classes { blocks, .. } => blocks.iter().map(|block| &block.terms).collect(),
        }
    }

    /// The terms, when every class has a free chance in every cell of the parents.
    pub(crate) fn table(&self) -> Option<&Terms> {
        let NodeLaw::Classes { count, blocks } = &self.law else { return None };
        let terms = &blocks.first()?.terms;
        let is_cell = |block: &ClassBlock| {
            block.terms == *terms && block.stride == count - 1 && block.classes == [block.first + 1]
        };
        (terms.is_table() && blocks.iter().all(is_cell)).then_some(terms)
    }

    pub(crate) fn parents(&self) -> Vec<usize> {
        self.terms().into_iter().flat_map(Terms::nodes).sorted_unstable().dedup().collect()
    }

    /// Whether it depends on any of `nodes`, in a record whose indicators say what `is_missing` does.
    pub(crate) fn reads(&self, nodes: &[usize], is_missing: impl Fn(usize) -> bool) -> bool {
        let is_read = |terms: &Terms| terms.nodes().any(|node| nodes.contains(&node));
        !self.previous.is_some_and(is_missing)
            && (nodes.contains(&self.node) || self.terms().into_iter().any(is_read))
    }
}
