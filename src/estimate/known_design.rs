//! Missingness by design, where each row's chance of being observed is given.

use super::context::Context;
use super::pattern_mixture::{Mixture, Pattern};
use crate::fit::{Input, Side, Tape};
use crate::job::Halt;
use crate::notice::FitReason;
use crate::question::Score;

/// All incomplete rows form one pattern, whose odds are given.
pub(super) fn known_design(
    column: &str,
    score: &Score,
    tape: &mut Tape,
    context: Context,
) -> Result<(Side, Mixture), Halt> {
    let frame = context.frame;
    let chances =
        frame.input(column)?.numbers().ok_or_else(|| FitReason::NotNumeric(column.to_owned()))?;
    let complete = score.seen.clone();
    let odds =
        tape.data(&complete, complete.indices().map(|row| 1.0 / chances[row] - 1.0).collect());
    let (partial, observed): (Vec<_>, Vec<_>) =
        frame.inputs().partition(|input| input.column.missing() > 0);
    let partial: Vec<_> = partial
        .into_iter()
        .filter(|input| score.variables.iter().any(|name| name == input.name()))
        .collect();
    let varies = |input: &&Input| input.levels().is_none_or(|levels| levels.labels.len() > 1);
    let pattern = Pattern {
        missing: 1,
        names: partial.iter().map(|input| input.name().to_owned()).collect(),
        rows: frame.all().filter(|row| partial.iter().any(|input| input.column.is_missing(row))),
        seen: observed.into_iter().filter(varies).map(|input| input.name().to_owned()).collect(),
        odds,
        unseen_odds: None,
        depends_on_unseen: false,
        has_own_term: false,
        is_separated: false,
    };
    let weighted = Side { rows: complete.clone(), weight: Some(tape.sum(&complete, 1.0, [odds])) };
    Ok((weighted, Mixture::new(complete, vec![pattern])))
}
