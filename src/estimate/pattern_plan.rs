//! A model for each pattern's chance under the recorded reading, where the counts allow one.

use std::sync::Arc;

use itertools::Itertools;

use super::context::{Context, Settings};
use super::odds_model::OddsRequest;
use super::patterns::{Patterns, Set, named};
use super::weighing::PatternModel;
use crate::fit::thresholds::{
    LEAST_USED, MOST_UNMODELLED, PLENTY_PER_VARIABLE, ROWS_PER_COEFFICIENT,
    ROWS_PER_LINEAR_COEFFICIENT,
};
use crate::fit::{Basis, Design, Form, Loss, Rows, cell_design};
use crate::graph::Reading;
use crate::identify::{Mechanism, bits};
use crate::job::Halt;
use crate::notice::Qualifier;
use crate::question::{Frame, Score};

/// The patterns' coefficients are found together, at the square of their number for each complete row.
/// Up to the first limit that costs less than the copies do; up to the second, it is quick anyway.
const MOST_COEFFICIENTS: usize = 40;
const MOST_PRODUCTS: usize = 20_000_000;

pub(super) struct Plan {
    /// The variables with gaps that the weights need, and the rows that have them all.
    pub needs: Vec<String>,
    pub complete: Rows,
    /// Every variable that the graph lets their indicators depend on.
    pub causes: Vec<String>,
    pub patterns: Vec<PlannedPattern>,
}

pub(super) struct PlannedPattern {
    pub rows: Rows,
    /// All that its rows have.
    pub seen: Vec<String>,
    pub design: Arc<Design>,
    pub model: PatternModel,
}

impl Plan {
    /// `None` with one variable to weight for, and where patterns are thin or complete rows few.
    pub(super) fn new(
        mechanism: &Mechanism,
        score: &Score,
        context: Context,
    ) -> Result<Option<Self>, Halt> {
        let (frame, masses) = (context.frame, context.frame.masses());
        let kept = needed(mechanism, score, frame);
        if mechanism.reading != Reading::Recorded || kept.count_ones() < 2 {
            return Ok(None);
        }
        let [needs, indicators] =
            [&mechanism.partial, &mechanism.indicators].map(|it| named(kept, it));
        // A pattern says which indicators are 1 as well as which are 0, so it has the causes of both.
        let causes = bits(kept).flat_map(|place| mechanism.blanket(place).0).unique().collect_vec();
        let patterns = Patterns::new(frame, &frame.inputs_named(&needs)?);
        let people =
            |rows: &Rows| if frame.is_a_law() { f64::INFINITY } else { masses.count_of(rows) };
        let complete = patterns.complete();
        let is_wasteful = people(&complete) < LEAST_USED * people(&score.seen)
            && people(&complete) < PLENTY_PER_VARIABLE * causes.len() as f64;
        if complete.is_empty() || is_wasteful {
            return Ok(None);
        }

        let (mut requests, mut unmodelled) = (Vec::new(), 0.0);
        for (set, rows) in patterns.incomplete() {
            let missing = named(*set, &needs);
            let mut inputs =
                causes.iter().filter(|it| !missing.contains(it)).cloned().collect_vec();
            let slopes: usize =
                frame.inputs_named(&inputs)?.iter().map(|it| it.linear_columns().len()).sum();
            let least = ROWS_PER_LINEAR_COEFFICIENT * (1 + slopes) as f64;
            let is_saturated = context.settings.response_basis == Basis::Saturated;
            if slopes > 0 && people(rows) < least && !is_saturated {
                unmodelled += people(rows);
                inputs.clear();
            }
            if unmodelled > MOST_UNMODELLED * frame.people().sqrt() {
                return Ok(None);
            }
            let request = OddsRequest {
                indicators: named(*set, &indicators),
                qualifier: Qualifier::default(),
                inputs,
                loss: Loss::Logistic,
                reference: complete.clone().into(),
                target: rows.clone().into(),
                key: None,
            };
            requests.push((missing, request));
        }

        let whole = mechanism.partial.iter().filter(|name| !frame.has_gaps(name));
        let known = mechanism.observed.iter().chain(whole).chain(&needs).collect_vec();
        let (mut planned, mut width) = (Vec::new(), 0);
        for (missing, request) in requests {
            let settings = &for_a_law(&request.inputs, context)?;
            let (basis, design, added) = request.richest(Context { settings, ..context })?;
            width += design.width();
            let is_slow =
                width > MOST_COEFFICIENTS && width * width * complete.len() > MOST_PRODUCTS;
            if is_slow
                || basis == Form::Penalised
                || people(&complete) < ROWS_PER_COEFFICIENT * width as f64
            {
                return Ok(None);
            }
            let seen =
                known.iter().filter(|it| !missing.contains(it)).map(|&it| it.clone()).collect();
            let OddsRequest { inputs, target, .. } = request;
            let model =
                PatternModel { missing, rows: masses.count_of(&target.rows), inputs, basis, added };
            planned.push(PlannedPattern {
                rows: target.rows,
                seen,
                design: Arc::new(design),
                model,
            });
        }
        Ok(Some(Self { needs, complete, causes, patterns: planned }))
    }
}

/// The question's variables with gaps, and all those with gaps that their being missing depends on.
fn needed(mechanism: &Mechanism, score: &Score, frame: &Frame) -> Set {
    let among = |names: &[String]| {
        let places = mechanism.partial.iter().positions(|name| names.contains(name));
        places.fold(0, |set: Set, place| set | 1 << place)
    };
    let with_gaps = mechanism.partial.iter().filter(|name| frame.has_gaps(name)).cloned();
    let with_gaps = among(&with_gaps.collect_vec());
    let (mut kept, mut waiting) = (0, among(&score.variables) & with_gaps);
    while let Some(place) = bits(waiting).next() {
        let (causes, indicators) = mechanism.blanket(place);
        kept |= 1 << place;
        waiting = (waiting | among(&causes) | indicators) & with_gaps & !kept;
    }
    kept
}

/// `auto` goes by counts, which a law has none of, though it supports any model.
fn for_a_law(inputs: &[String], context: Context) -> Result<Settings, Halt> {
    let mut settings = context.settings.clone();
    if context.frame.is_a_law() && settings.response_basis == Basis::Auto {
        let has_cells = cell_design(&context.frame.inputs_named(inputs)?).is_ok();
        settings.response_basis = if has_cells { Basis::Saturated } else { Basis::Linear };
    }
    Ok(settings)
}
