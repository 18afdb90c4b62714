//! A causal effect's ratio as a reader sees it, and the overlap of its arms.

use super::blocks::{Cell, Digits, Medium, Priority, ResultTable, TableOf};
use super::headline;
use super::ratio::Ratio;
use crate::estimate::EffectChecks;
use crate::question::Estimate;
use crate::text;

impl<T: Copy> TableOf<T> {
    /// As [`TableOf::estimates`]. A term that is called a ratio shows the ratio, and so no standard error.
    pub(crate) fn estimates_of<'a>(self, estimate: impl Fn(T) -> &'a Estimate) -> Self {
        let cells = |row| {
            let it = estimate(row);
            match Ratio::of_coefficient(it).filter(|_| it.is_called_a_ratio()) {
                Some(ratio) => {
                    let [low, high] = ratio.ends();
                    [ratio.value(), Cell::Empty, low, high]
                }
                None => headline::figures(it).map(|value| Cell::beside(value, it.estimate, it.se)),
            }
        };
        self.estimate_cells(cells)
    }
}

pub(super) fn overlap(found: &EffectChecks) -> ResultTable {
    let chance = |value: f64| Cell::Number(value, Digits::By(|it| text::significant(it, 2)));
    TableOf::new("arms", "Overlap of the arms", &found.arms)
        .legend(
            "A chance is that of being in the arm. Weights are those for treatment times those for response, and \
             are not trimmed; under them the arm's complete rows are worth the effective number.",
        )
        .column("Arm", |it| it.arm.as_str())
        .column("Least chance", |it| chance(it.least_chance))
        .short("Chance")
        .column("Greatest", |it| chance(it.greatest_chance))
        .short("to")
        .column("Rows", |it| Cell::count(it.weights.complete_rows))
        .priority(Priority::WideScreen)
        .column("Effective rows", |it| Cell::count(it.weights.effective_rows.round()))
        .short("Worth")
        .column("Largest weight", |it| Cell::Number(it.weights.largest_weight, Digits::By(|it| text::significant(it, 3))))
        .short("Weight")
        .into()
}

/// With the balance of each confounder.
pub(super) fn write_in_full(found: &EffectChecks, out: &mut impl Medium) {
    out.table(overlap(found));
    let table = TableOf::new("confounders", "Balance of the confounders", &found.balance)
        .legend("The widest gap between the arms' means, in standard deviations, before and after the treatment weights.")
        .groups("Treatment", |it| it.treatment.as_str())
        .column("Confounder", |it| it.term.as_str())
        .column("Before", |it| Cell::decimals(it.before, 3))
        .column("After", |it| Cell::decimals(it.after, 3));
    out.table(table);
}
