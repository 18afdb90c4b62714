//! How to find one indicator's propensity, given those of its descendants.
//!
//! Requiring a parent to be seen selects on that parent's indicator. That is harmless unless the
//! indicator descends from the one in hand. Then each descendant that would carry the selection
//! is weighted away, used as a known offset, fitted in one block with it, or summed out.

use std::rc::Rc;

use super::bits;
use super::view::Budget;
use crate::graph::NodeSet;

/// A block has a term for each of its subsets.
const LARGEST_BLOCK: u32 = 6;

/// What an indicator depends on, given the variables and the indicators before it.
#[derive(Clone, Copy, Default)]
pub(super) struct Inputs {
    pub indicators: u64,
    pub partial: u64,
    pub observed: NodeSet,
}

/// A [`Propensity`](super::Propensity) while the search runs, with masks over the whole graph.
pub(super) struct Finding {
    pub of: usize,
    pub inputs: Inputs,
    pub known_at_zero: u64,
    pub held: u64,
    pub block: Vec<(usize, Inputs)>,
    pub weights: Vec<Rc<Finding>>,
    pub offsets: Vec<Rc<Finding>>,
    pub restored: Vec<Rc<Finding>>,
    pub retried: bool,
}

/// A factorisation of the mechanism, as far as it is known.
#[derive(Clone)]
pub(super) struct Factors {
    /// The last indicators in the factorisation's order.
    pub order: Vec<usize>,
    pub inputs: Vec<Inputs>,
    pub steps: Vec<Option<Rc<Finding>>>,
}

#[derive(Clone, Copy, Default)]
struct Roles {
    block: u64,
    summed: u64,
    weights: u64,
    offsets: u64,
}

impl Factors {
    /// The indicators in `order` that descend from `k`.
    pub(crate) fn descendants(&self, k: usize) -> u64 {
        let reached = self.order.iter().fold(1 << k, |reached: u64, &j| {
            reached | u64::from(self.inputs[j].indicators & reached != 0) << j
        });
        reached & !(1 << k)
    }

    /// The propensity of `k`, also where the indicators in `zeros` are 0.
    pub(crate) fn step(
        &self,
        k: usize,
        descendants: u64,
        zeros: u64,
        budget: &Budget,
    ) -> Option<Finding> {
        let needed = self.inputs[k].partial;
        budget.spend(8);
        if needed & (zeros | 1 << k) != 0 {
            return None;
        }
        let mut roles = Roles { block: 1 << k, ..Roles::default() };
        if needed & descendants == 0 {
            roles.summed = descendants;
            return Some(self.assemble(k, zeros, roles));
        }
        loop {
            budget.spend(self.order.len());
            let before = roles;
            roles = self.assign(descendants, zeros, roles);
            if needed & roles.summed != 0 {
                return None;
            }
            if (roles.block, roles.summed) == (before.block, before.summed) {
                let small = roles.block.count_ones() <= LARGEST_BLOCK;
                return small.then(|| self.assemble(k, zeros, roles));
            }
        }
    }

    /// Whether the propensity of `j` is known whatever the values of the indicators in `free`.
    fn known(&self, j: usize, free: u64) -> bool {
        let step = self.steps[j].as_ref();
        step.is_some_and(|step| step.inputs.indicators & free & !step.known_at_zero == 0)
    }

    /// One pass over the descendants, giving each the mildest role that is valid so far.
    fn assign(&self, descendants: u64, zeros: u64, roles: Roles) -> Roles {
        let Roles { mut block, mut summed, .. } = roles;
        let (mut weights, mut offsets) = (0, 0);
        for &j in self.order.iter().filter(|&&j| descendants >> j & 1 == 1) {
            let (own, Inputs { indicators, partial, .. }) = (1 << j, self.inputs[j]);
            if summed & own != 0 || indicators & (block | summed) == 0 {
                continue;
            }
            let usable =
                block & own == 0 && partial & zeros == 0 && self.known(j, block | summed | zeros);
            let restorable = || {
                bits(summed).all(|d| self.inputs[d].partial & zeros == 0 && self.known(d, zeros))
            };
            if usable && partial & (block | summed) == 0 {
                weights |= own;
            } else if usable && indicators & summed == 0 && (partial & summed == 0 || restorable())
            {
                offsets |= own;
            } else if indicators & summed == 0
                && partial & (summed | zeros | own) == 0
                && partial & indicators & block == 0
            {
                block |= own;
            } else {
                (block, summed) = (block & !own, summed | own);
            }
        }
        Roles { block, summed, weights, offsets }
    }

    fn assemble(&self, k: usize, zeros: u64, roles: Roles) -> Finding {
        let Roles { block, summed, weights, offsets } = roles;
        let restores = bits(offsets).any(|j| self.inputs[j].partial & summed != 0);
        let restored = if restores { summed } else { 0 };
        // Any other indicator's factor is the same in the rows compared, so it may take either value.
        let used = bits(block | weights | offsets | restored).fold(weights | offsets, |all, j| {
            all | self.inputs[j].partial | self.inputs[j].indicators
        });
        let steps = |set| bits(set).filter_map(|j| self.steps[j].clone()).collect();
        Finding {
            of: k,
            inputs: self.inputs[k],
            known_at_zero: zeros,
            held: used & !(block | summed | zeros),
            block: bits(block & !(1 << k)).map(|j| (j, self.inputs[j])).collect(),
            weights: steps(weights),
            offsets: steps(offsets),
            restored: steps(restored),
            retried: false,
        }
    }
}
