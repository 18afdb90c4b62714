//! Which rows end in the event: the conventions for a column that says so.

use anyhow::{Context, Result, bail, ensure};

use super::follow_up::Ending;
use super::{Condition, Cox, Estimand, Operator, Survival, Test};
use crate::data::{Column, Table, Values};
use crate::fit::few_values;
use crate::text;

const EVENTS: [&str; 14] = [
    "1", "yes", "y", "true", "t", "event", "dead", "died", "death", "deceased", "failed",
    "failure", "relapse", "relapsed",
];
const CENSORINGS: [&str; 12] = [
    "0", "no", "n", "false", "f", "none", "censored", "censor", "alive", "living", "survived",
    "no event",
];
/// Files differ in whether a 1 under such a name is the event or its absence.
const TWO_FACED_NAMES: [&str; 4] = ["cens", "cnsr", "alive", "surviv"];

impl Estimand {
    /// Makes any event a condition. That is read off the whole table, since a subgroup or a resample may
    /// have only one of the codes. Fails, with the line, on a time that cannot be one.
    pub(crate) fn settle_event(&mut self, table: &Table) -> Result<()> {
        let (Self::Cox(Cox { follow_up, .. })
        | Self::Survival { survival: Survival { follow_up, .. }, .. }) = self
        else {
            return Ok(());
        };
        let (time, file) = (&follow_up.time, &table.source().name);
        let Values::Numeric(times) = &table.column(time)?.values else {
            bail!("{time} is not a number, so it cannot be the time to an event");
        };
        if let Some(row) = times.iter().position(|&time| time < 0.0) {
            let place = table.cell_location(time, row);
            let file = if file.is_empty() { "simulated data" } else { file };
            bail!("{file}, {place}: {time} is {}, but a time cannot be negative", times[row]);
        }
        let event = follow_up.event.condition(|name| table.column(name))?;
        let mut holds = vec![true; table.rows()];
        for test in &event.tests {
            let outcomes = test.outcomes(table.column(&test.column)?)?;
            holds.iter_mut().zip(outcomes).for_each(|(holds, outcome)| *holds &= outcome == 1);
        }
        ensure!(holds.contains(&true), "no row has the event {event}");
        follow_up.event = Ending::Condition(event);
        Ok(())
    }
}

impl Ending {
    /// What holds in the rows that have the event.
    pub(crate) fn condition<'a>(
        &self,
        column: impl Fn(&str) -> Result<&'a Column>,
    ) -> Result<Condition> {
        Ok(match self {
            Self::Condition(condition) => condition.clone(),
            Self::Column(name) => {
                let (value, column) = (event_level(column(name)?)?, name.clone());
                Condition { tests: vec![Test { column, comparison: Operator::Equal, value }] }
            }
        })
    }
}

/// The higher of two numbers. Of two words, the one that means an event, or else the second.
fn event_level(column: &Column) -> Result<String> {
    let name = &column.name;
    let levels = match &column.values {
        Values::Categorical { levels, .. } => levels.to_vec(),
        Values::Numeric(values) => {
            let values = few_values(values).with_context(|| {
                format!("{name} has many values, so it cannot be the event; the time comes first")
            })?;
            values.iter().map(f64::to_string).collect()
        }
    };
    let last = levels.last().with_context(|| format!("{name} has no values"))?;
    let remedy = format!("say which is the event, as in {name} == {last}");
    ensure!(
        levels.len() <= 2,
        "{name} has {} values ({}); {remedy}, and the others count as censored",
        levels.len(),
        text::brief_list(&levels)
    );
    let is_among = |words: &[&str], level: &str| words.contains(&&*level.to_lowercase());
    let is_code = |level: &String| {
        level.parse::<f64>().is_ok() || is_among(&["yes", "y", "true", "t"], level)
    };
    let is_two_faced = TWO_FACED_NAMES.iter().any(|part| name.to_lowercase().contains(part));
    ensure!(
        !(is_two_faced && levels.iter().any(is_code)),
        "{name}={last} could mean the event or its absence; {remedy} or {name} != {last}"
    );
    Ok(match &levels[..] {
        [only] if is_among(&EVENTS, only) => only.clone(),
        [only] => bail!("{name} is {only} in every row, so it shows no event"),
        [first, _] if first.parse::<f64>().is_ok() && last.parse::<f64>().is_ok() => {
            let number = |level: &&String| level.parse::<f64>().unwrap_or_default();
            levels.iter().max_by(|a, b| number(a).total_cmp(&number(b))).unwrap_or(last).clone()
        }
        [first, _] if is_among(&EVENTS, first) || is_among(&CENSORINGS, last) => first.clone(),
        _ => last.clone(),
    })
}
