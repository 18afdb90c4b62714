//! What is blanked again in each completed copy, and the route that then answers the question.

use std::sync::Arc;

use crate::fit::thresholds::{
    LEAST_BLANKS, LEAST_DROPOUT, LEAST_RECORDED, MOST_OF_THE_BLANKS, NESTED_SHARE,
};
use crate::fit::{Input, Rows};
use crate::graph::Reading;
use crate::identify::{Dropout, Family, Mechanism, Route, Visit, bits};
use crate::job::Halt;
use crate::question::{Estimand, Frame};

/// One indicator's model on a completed copy.
pub(super) struct Blanket {
    /// The other variables that tell of the rows that miss this one, and some indicators.
    pub usable: Vec<String>,
    /// Those of them that the graph lets the indicator depend on.
    pub causes: Vec<String>,
    /// Causes in the graph that are never recorded when the variable is missing.
    pub unrecorded: Vec<String>,
    /// The indicators among `usable`.
    pub indicators: Vec<Arc<Input>>,
}

impl Blanket {
    /// Within `rows` of `units`. The variables in `kept` are usable whatever is recorded of them, and
    /// the indicators in `offered` are if they vary enough.
    pub(crate) fn new(
        mechanism: &Mechanism,
        place: usize,
        units: &Frame,
        rows: &Rows,
        kept: &[String],
        offered: u64,
    ) -> Result<Self, Halt> {
        let (own, masses) = (units.input(&mechanism.partial[place])?, units.masses());
        let [seen, missing] =
            [false, true].map(|is| rows.filter(|row| own.column.is_missing(row) == is));
        let having = |rows: &Rows, input: &Input| {
            masses.count_of(&rows.filter(|row| !input.column.is_missing(row)))
        };
        let (mut causes, among) = mechanism.blanket(place);
        let (mut usable, mut unrecorded, mut indicators) = (Vec::new(), Vec::new(), Vec::new());
        let is_variable = |input: &&Input| {
            mechanism.observed.iter().chain(&mechanism.partial).any(|it| it == input.name())
        };
        for input in units.inputs().filter(is_variable).filter(|input| input.name() != own.name()) {
            let name = input.name().to_owned();
            let is_recorded =
                |rows: &Rows| having(rows, input) >= LEAST_RECORDED * masses.count_of(rows);
            if kept.contains(&name) || is_recorded(&missing) && is_recorded(&seen) {
                usable.push(name);
            } else if causes.contains(&name) {
                unrecorded.push(name);
            }
        }
        let least = if units.is_a_law() { f64::MIN_POSITIVE } else { LEAST_BLANKS };
        for bit in bits(offered).filter(|_| mechanism.reading == Reading::TrueValues) {
            let (name, other) = (&mechanism.indicators[bit], units.input(&mechanism.partial[bit])?);
            let recorded = having(&seen, other);
            if recorded.min(masses.count_of(&seen.filter(|row| other.column.is_missing(row))))
                >= least
            {
                indicators.push(Arc::new(other.absence(name)));
                usable.push(name.clone());
                causes.extend((among >> bit & 1 == 1).then(|| name.clone()));
            }
        }
        let causes = usable.iter().filter(|name| causes.contains(name)).cloned().collect();
        Ok(Self { usable, causes, unrecorded, indicators })
    }

    /// As a mechanism in which this variable alone is missing.
    pub(crate) fn alone(&self, mechanism: &Mechanism, place: usize) -> Mechanism {
        let observed =
            (0..self.usable.len()).filter(|&at| self.causes.contains(&self.usable[at])).collect();
        Mechanism {
            observed: self.usable.clone(),
            partial: vec![mechanism.partial[place].clone()],
            indicators: vec![mechanism.indicators[place].clone()],
            families: vec![Family { indicators: 1, partial: 0, observed }],
            reading: Reading::TrueValues,
        }
    }
}

/// The variable that is blanked again: a predictor that holds nearly all of the question's blanks, so
/// that a few more elsewhere cost it no robustness, or else the outcome.
pub(super) fn variable_to_blank(
    estimand: &Estimand,
    frame: &Frame,
) -> Result<Option<String>, Halt> {
    let blanks = |input: &Input| frame.people_missing(input);
    let most = |names: Vec<String>| {
        let with_gaps =
            frame.inputs_named(&names)?.into_iter().filter(|it| it.column.missing() > 0);
        Ok::<_, Halt>(with_gaps.max_by(|a, b| blanks(a).total_cmp(&blanks(b))))
    };
    let all: f64 = frame.inputs_named(&estimand.columns())?.into_iter().map(blanks).sum();
    let predictor =
        most(estimand.conditioned_on())?.filter(|it| blanks(it) > MOST_OF_THE_BLANKS * all);
    Ok(predictor.or(most(estimand.outcomes())?).map(|input| input.name().to_owned()))
}

pub(super) struct Layout {
    pub route: Route,
    pub indicators: Vec<Arc<Input>>,
    /// Each unit's first visit of those that it misses to the end. With one visit, that is the variable.
    visits: Vec<String>,
    leaves_at: Vec<u8>,
}

impl Layout {
    /// With `variable` blanked again, and none of the others that the question `reads`. Unless it
    /// `infers_visits` from nested blanks alone, it has earlier ones only where the graph links its indicator to another.
    pub(crate) fn new(
        mechanism: &Mechanism,
        units: &Frame,
        variable: Option<&str>,
        reads: &[String],
        infers_visits: bool,
    ) -> Result<Self, Halt> {
        let Some(place) = mechanism.partial.iter().position(|name| Some(name.as_str()) == variable)
        else {
            let route = Route::OddsRatios(Mechanism::default());
            return Ok(Self {
                route,
                indicators: Vec::new(),
                visits: Vec::new(),
                leaves_at: Vec::new(),
            });
        };
        let has_visits = infers_visits || mechanism.blanket(place).1 != 0;
        let places = if has_visits { visits(mechanism, units, place, reads)? } else { vec![place] };
        let names: Vec<String> =
            places.iter().map(|&place| mechanism.partial[place].clone()).collect();
        let mut blanket =
            Blanket::new(mechanism, place, units, units.all(), reads, mechanism.blanket(place).1)?;
        let route = if places.len() == 1 {
            blanket.causes = inherited_causes(mechanism, place, &blanket);
            Route::OddsRatios(blanket.alone(mechanism, place))
        } else {
            blanket.usable.retain(|name| !names.contains(name));
            let visit = |(earlier, &place): (usize, &usize)| {
                let mut hazard_inputs = mechanism.blanket(place).0;
                hazard_inputs.retain(|name| {
                    blanket.usable.contains(name) || names[..earlier].contains(name)
                });
                Visit {
                    variable: names[earlier].clone(),
                    indicator: mechanism.indicators[place].clone(),
                    hazard_inputs,
                }
            };
            let visits = places.iter().enumerate().map(visit).collect();
            Route::Dropout(Dropout { observed: blanket.usable, visits, is_staged: false })
        };
        let columns = units.inputs_named(&names)?;
        let leaves_at = |unit: usize| {
            columns
                .iter()
                .rposition(|it| !it.column.is_missing(unit))
                .map_or(0, |last| last as u8 + 1)
        };
        let leaves_at = units.all().indices().map(leaves_at).collect();
        Ok(Self { route, indicators: blanket.indicators, visits: names, leaves_at })
    }

    pub(crate) fn stays_blank(&self, variable: &str, unit: usize) -> bool {
        self.visits
            .iter()
            .position(|visit| visit == variable)
            .is_some_and(|visit| visit >= usize::from(self.leaves_at[unit]))
    }

    pub(crate) fn is_blanked(&self, variable: &str) -> bool {
        self.visits.iter().any(|visit| visit == variable)
    }
}

/// Under the recorded reading, the other indicators are no inputs. So an indicator that is drawn to
/// depend on another takes on that one's causes.
fn inherited_causes(mechanism: &Mechanism, place: usize, blanket: &Blanket) -> Vec<String> {
    let (mut causes, mut reached, mut waiting) = (blanket.causes.clone(), 1 << place, 0_u64);
    if mechanism.reading == Reading::Recorded {
        waiting = mechanism.blanket(place).1;
    }
    while let Some(next) = bits(waiting).next() {
        let (theirs, indicators) = mechanism.blanket(next);
        causes.extend(theirs);
        reached |= 1 << next;
        waiting = (waiting | indicators) & !reached;
    }
    causes
}

/// The variable at `last`, after any whose blanks nearly all lie within its own, as earlier visits' do.
/// Only their gaps are imputed, so that those who leave are handled as they are in monotone data.
fn visits(
    mechanism: &Mechanism,
    units: &Frame,
    last: usize,
    reads: &[String],
) -> Result<Vec<usize>, Halt> {
    let (inputs, masses) = (units.inputs_named(&mechanism.partial)?, units.masses());
    let blanks: Vec<Rows> =
        inputs.iter().map(|input| units.all().filter(|row| input.column.is_missing(row))).collect();
    let size = |place: usize| masses.count_of(&blanks[place]);
    let is_open = |&place: &usize| {
        mechanism.reading == Reading::Recorded
            && place != last
            && !reads.contains(&mechanism.partial[place])
    };
    let mut candidates: Vec<usize> = (0..inputs.len()).rev().filter(is_open).collect();
    candidates.sort_by(|&a, &b| size(b).total_cmp(&size(a)));
    let mut visits = vec![last];
    for place in candidates {
        let shared =
            masses.count_of(&blanks[place].filter(|row| inputs[visits[0]].column.is_missing(row)));
        let is_earlier =
            size(place) < size(visits[0]) || size(place) == size(visits[0]) && place < visits[0];
        if is_earlier
            && size(place) >= LEAST_DROPOUT * units.people()
            && shared >= NESTED_SHARE * size(place)
        {
            visits.insert(0, place);
        }
    }
    Ok(visits)
}
