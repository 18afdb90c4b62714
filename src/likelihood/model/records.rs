//! Many records at once, a node at a time, so that a model is evaluated with vector instructions.

use std::ops::Range;
use std::sync::Arc;

use crate::fit::kernels::BLOCK_ROWS;

/// A gap that has not been filled holds zero.
#[derive(Clone, Debug, Default)]
pub(crate) struct Records {
    pub nodes: Vec<Vec<f64>>,
}

/// One block of records.
#[derive(Clone)]
pub(crate) struct Window<'a> {
    records: &'a Records,
    pub span: Range<usize>,
    /// Indicators that are taken to be one.
    raised: &'a [usize],
    /// Its address tells this window from any other, for as long as a clone is kept.
    pub(super) identity: Arc<()>,
}

impl Records {
    pub(crate) fn len(&self) -> usize {
        self.nodes.first().map_or(0, Vec::len)
    }

    /// Those at `places`, which may repeat.
    pub(crate) fn gathered(&self, places: &[usize]) -> Self {
        let gather = |all: &Vec<f64>| places.iter().map(|&place| all[place]).collect();
        Self { nodes: self.nodes.iter().map(gather).collect() }
    }

    /// Each as many times as `counts` says.
    pub(crate) fn repeated(&self, counts: &[usize]) -> Self {
        let places = counts.iter().enumerate().flat_map(|(at, &it)| std::iter::repeat_n(at, it));
        self.gathered(&Vec::from_iter(places))
    }

    pub(crate) fn spans(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        let length = self.len();
        (0..length).step_by(BLOCK_ROWS).map(move |start| start..length.min(start + BLOCK_ROWS))
    }

    pub(crate) fn window(&self, span: Range<usize>) -> Window<'_> {
        Window { records: self, span, raised: &[], identity: Arc::new(()) }
    }

    pub(crate) fn windows(&self) -> impl Iterator<Item = Window<'_>> {
        self.spans().map(|span| self.window(span))
    }
}

impl<'a> Window<'a> {
    pub(crate) fn len(&self) -> usize {
        self.span.len()
    }

    pub(crate) fn node(&self, node: usize) -> &'a [f64] {
        match self.raised.contains(&node) {
            true => &[1.0; BLOCK_ROWS][..self.len()],
            false => &self.records.nodes[node][self.span.clone()],
        }
    }

    /// As it would be if all of these `indicators` said missing.
    pub(crate) fn raising(&self, indicators: &'a [usize]) -> Self {
        Self { raised: indicators, identity: Arc::new(()), ..self.clone() }
    }
}
