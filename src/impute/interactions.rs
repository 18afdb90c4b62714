//! The lower-order terms that come with an interaction.

use crate::fit::thresholds::HIGHEST_ORDER;
use crate::notice::{ModelReason, require};

/// Every set of two or more of `term`'s variables, each after those that it contains.
pub(crate) fn interactions_within(term: &[usize]) -> Result<Vec<Vec<usize>>, ModelReason> {
    require!(term.len() <= HIGHEST_ORDER, ModelReason::InteractionTooHigh { most: HIGHEST_ORDER });
    let members = |subset: usize| {
        (0..term.len()).filter(|bit| subset >> bit & 1 == 1).map(|bit| term[bit]).collect()
    };
    Ok((0..1_usize << term.len()).filter(|subset| subset.count_ones() > 1).map(members).collect())
}
