//! Departures from a graph: the δ shift, the γ tilt, and worst-case bounds.

use std::sync::Arc;

use crate::data::MISSING_CODE;
use crate::fit::thresholds::SAME_SCALE;
use crate::fit::{Design, DesignColumn, Feature, Input, Rows, Side, Spread, Tape, Var};
use crate::identify::Visit;
use crate::job::Halt;
use crate::notice::{FitReason, FollowUpReason, Reason, TiltOverflow, require};
use crate::question::{Estimate, Frame, Method, Score, Term};

/// exp of more than this, squared in a variance, loses every digit of the other rows.
const LARGEST_LOG_TILT: f64 = 100.0;

/// A value of δ or γ, and where it applies.
#[derive(Clone, Debug)]
pub(crate) struct Departure {
    pub variable: String,
    pub size: f64,
    /// One in the rows of the arm that departs; the intercept when all rows do.
    pub arm: DesignColumn,
}

impl Departure {
    /// Those of `visits`, other than its own variable, that it tilts under dropout.
    pub(crate) fn also_tilts(
        &self,
        visits: &[Visit],
        score: &Score,
        term: &Term,
        frame: &Frame,
    ) -> Vec<String> {
        let Ok(tilt) = Tilt::new(self, score, term, frame) else { return Vec::new() };
        let others =
            visits.iter().map(|visit| &visit.variable).filter(|name| **name != self.variable);
        others.filter(|name| tilt.reaches(frame, name)).cloned().collect()
    }

    /// The weighted mean of the number, level or event that it shifts, in each of `groups` that has
    /// missing values of it in its arm.
    pub(super) fn means(
        &self,
        score: &Score,
        term: &Term,
        groups: &[DesignColumn],
        (rows, weights): (&Rows, Option<&[f64]>),
        frame: &Frame,
    ) -> Result<Vec<f64>, Halt> {
        let columns = [&score.outcomes[term.outcome]].into_iter().chain(&score.predictors);
        let shifted = columns.flat_map(|column| &column.factors).find(|it| it.0 == self.variable);
        let Some((name, feature)) = shifted else { return Ok(Vec::new()) };
        let value = DesignColumn::of(name, feature.clone(), String::new());
        let column = &frame.input(name)?.column;
        let missing = frame.all().filter(|row| column.is_missing(row));
        let mean = |group: &DesignColumn| {
            let cell = group.times(&self.arm).times(&score.gate);
            let design = Design::Columns(vec![cell.times(&value), cell]);
            let sums = design.transposed(frame.masses(), rows, weights);
            let departs = |row: usize| group.in_row(row) * self.arm.in_row(row) > 0.0;
            (sums[1] > 0.0 && missing.indices().any(departs)).then(|| sums[0] / sums[1])
        };
        Ok(groups.iter().filter_map(mean).collect())
    }
}

/// `size` · t(value) added to a variable's own log odds of being missing. t is a number's value,
/// or one for the level or event that is asked about.
#[derive(Clone)]
pub(super) struct Tilt {
    pub variable: String,
    departure: Departure,
    level: Option<Feature>,
}

impl Tilt {
    pub(crate) fn new(
        departure: &Departure,
        score: &Score,
        term: &Term,
        frame: &Frame,
    ) -> Result<Self, Halt> {
        let name = &departure.variable;
        let input = frame.input(name)?;
        if departure.arm.factors.iter().any(|(arm, _)| frame.has_gaps(arm)) {
            return Err(FitReason::ArmHasGaps.into());
        }
        let asked = score.outcomes[term.outcome]
            .factors
            .iter()
            .find(|(variable, _)| variable == name)
            .map(|(_, feature)| feature);
        let level = match (asked, input.numbers()) {
            (Some(level @ Feature::Level { .. }), _) => Some(level.clone()),
            (_, Some(_)) => None,
            _ => match &input.linear_columns()[..] {
                [second] => second.factors.first().map(|(_, feature)| feature.clone()),
                _ => {
                    return Err(FitReason::TooManyLevelsToTilt(name.clone()).into());
                }
            },
        };
        Ok(Self { variable: name.clone(), departure: departure.clone(), level })
    }

    /// With a γ of one, in every row. A number is tilted by its value whatever is asked of it, so that
    /// every question assumes the same. Nothing for several categories, unless one event is asked about.
    pub(crate) fn of_own_value(
        variable: &str,
        score: &Score,
        term: &Term,
        frame: &Frame,
    ) -> Result<Option<Self>, Halt> {
        let (variable, arm) = (variable.to_owned(), DesignColumn::intercept());
        let (input, departure) = (frame.input(&variable)?, Departure { variable, size: 1.0, arm });
        Ok(match input.categories().map(|levels| levels.labels.len()) {
            None => Some(Self { variable: departure.variable.clone(), departure, level: None }),
            Some(levels) if levels > 2 && score.outcomes.len() > 1 => None,
            Some(_) => Halt::split(Self::new(&departure, score, term, frame))?.ok(),
        })
    }

    /// With its γ multiplied by `factor`.
    pub(crate) fn scaled(&self, factor: f64) -> Self {
        let departure = Departure { size: factor * self.departure.size, ..self.departure.clone() };
        Self { departure, ..self.clone() }
    }

    /// What a γ of one is for, if the variable has only two values.
    pub(crate) fn span_of_two_values(&self, frame: &Frame) -> Option<f64> {
        match (&self.level, &frame.input(&self.variable).ok()?.values()[..]) {
            (Some(_), _) => Some(1.0),
            (None, [lower, upper]) => Some(upper - lower),
            _ => None,
        }
    }

    /// The number or the level that γ multiplies.
    pub(crate) fn column(&self, frame: &Frame) -> Result<DesignColumn, Halt> {
        let name = &self.variable;
        let level = self.level.clone().map(|level| DesignColumn::of(name, level, name.clone()));
        let column = level.or(frame.input(name)?.raw_column());
        Ok(column.ok_or_else(|| FitReason::NotNumeric(name.clone()))?)
    }

    /// The levels that it tilts, such as `cured=yes`; nothing for a number.
    pub(crate) fn level_label(&self, frame: &Frame) -> Option<String> {
        let (level, input) = (self.level.as_ref()?, frame.input(&self.variable).ok()?);
        let is_tilted = |dummy: &DesignColumn| {
            dummy.among(frame.all()).indices().next().is_some_and(|row| level.in_row(row) > 0.0)
        };
        let labels = input.dummies().into_iter().filter(is_tilted).map(|dummy| dummy.label);
        Some(Vec::from_iter(labels).join(" or "))
    }

    /// Under dropout, an earlier visit is tilted by its own value too, if it is the same measurement:
    /// one γ cannot serve two scales. With a subgroup the stages need not be visits, so none is.
    pub(crate) fn reaches(&self, frame: &Frame, visit: &str) -> bool {
        let (Ok(own), Ok(other)) = (frame.input(&self.variable), frame.input(visit)) else {
            return false;
        };
        let is_alike = || match (&self.level, own.categories(), other.categories()) {
            (None, None, None) => {
                let ratio = own.mean_and_deviation().1 / other.mean_and_deviation().1;
                ratio.max(ratio.recip()) < SAME_SCALE
            }
            (None, Some(own), Some(theirs)) => {
                own.labels == theirs.labels && other.numbers().is_some()
            }
            // An event's codes are those of its own test, which no other visit has.
            (Some(Feature::Level { codes, .. }), Some(own), Some(theirs)) => {
                Arc::ptr_eq(codes, &own.codes) && own.labels == theirs.labels
            }
            _ => false,
        };
        visit == self.variable || (frame.subgroup().is_empty() && is_alike())
    }

    /// Centred between the quartiles, so that the origin of the scale never matters. A number with two
    /// values starts from the lower, so that 0 and 1 give what no and yes do.
    pub(crate) fn on(
        &self,
        tape: &mut Tape,
        frame: &Frame,
        variable: &str,
        rows: &Rows,
    ) -> Result<Var, Halt> {
        let input = frame.input(variable)?;
        let feature = match (&self.level, input.numbers()) {
            (None, Some(values)) => Feature::Linear {
                values: values.clone(),
                centre: match input.categories() {
                    Some(_) => values.iter().copied().fold(f64::INFINITY, f64::min),
                    None => f64::midpoint(input.quartiles().0, input.quartiles().1),
                },
                scale: 1.0,
            },
            (Some(Feature::Level { level, .. }), _) if variable != self.variable => {
                let levels =
                    input.levels().ok_or_else(|| FitReason::NoLevels(variable.to_owned()))?;
                Feature::Level { codes: levels.codes.clone(), level: *level }
            }
            (Some(level), _) => level.clone(),
            (None, None) => return Err(FitReason::NotNumeric(variable.to_owned()).into()),
        };
        let Departure { size, arm, .. } = &self.departure;
        let values: Vec<f64> =
            rows.indices().map(|row| size * arm.in_row(row) * feature.in_row(row)).collect();
        if !values.iter().all(|value| value.abs() <= LARGEST_LOG_TILT) {
            return Err(FitReason::OutOfRange(TiltOverflow {
                gamma: *size,
                variable: variable.to_owned(),
            })
            .into());
        }
        Ok(tape.data(rows, values))
    }
}

/// What a δ shift adds to an estimating equation: the score with shifted values less the score
/// without, over the people who miss the variable.
pub(super) struct Shift {
    pub parts: Vec<(Score, Side)>,
}

impl Shift {
    /// Where the score is linear in the outcome, its change does not depend on the unseen value.
    /// When the rows that miss the outcome have all else that it reads, they give the change exactly.
    pub(crate) fn direct(
        departure: &Departure,
        score: &Score,
        tape: &mut Tape,
        frame: &Frame,
    ) -> Result<Option<Self>, Halt> {
        let name = &departure.variable;
        let column = &frame.input(name)?.column;
        let rows = frame.all().filter(|row| column.is_missing(row));
        let others = frame.inputs_named(score.variables.iter().filter(|other| *other != name))?;
        let reads = |column: &DesignColumn| column.reads(name);
        let lacks = |other: &&Input| rows.indices().any(|row| other.column.is_missing(row));
        let mut features = score.outcomes.iter().flat_map(|it| &it.factors);
        let is_bent =
            features.any(|it| it.1.computed().is_some()) && score.only_function_of(name).is_none();
        if !score.traits().is_linear_in_outcome
            || is_bent
            || score.regressors().chain([&score.gate]).any(reads)
            || others.iter().any(lacks)
        {
            return Ok(None);
        }
        Self::weighted(departure, score, rows.into(), tape, frame).map(Some)
    }

    /// `side` stands for the people who miss the variable.
    pub(crate) fn weighted(
        departure: &Departure,
        score: &Score,
        side: Side,
        tape: &mut Tape,
        frame: &Frame,
    ) -> Result<Self, Halt> {
        let name = &departure.variable;
        let factors =
            score.predictors.iter().chain([&score.gate]).flat_map(|column| &column.factors);
        if factors.into_iter().any(|(variable, feature)| variable == name && feature.is_a_level()) {
            return Err(FitReason::ShiftOfGroups(name.clone()).into());
        }
        let is_follow_up = score.followed.as_ref().is_some_and(|it| it.reads(name));
        require!(!is_follow_up, FitReason::from(FollowUpReason::ShiftOfFollowUp(name.clone())));
        let twin = |size: f64| {
            score.altered(name, score.only_function_of(name), |feature| {
                let known = |row: usize| {
                    Some(feature.in_row(row)).filter(|value| !value.is_nan()).unwrap_or(0.0)
                };
                Feature::raw(Arc::new(
                    frame
                        .all()
                        .indices()
                        .map(|row| known(row) + size * departure.arm.in_row(row))
                        .collect(),
                ))
            })
        };
        let shifted = twin(departure.size);
        let is_undefined = |column: &&DesignColumn| {
            column.reads(name) && side.rows.indices().any(|row| !column.in_row(row).is_finite())
        };
        if let Some(column) = shifted.outcomes.iter().chain(shifted.regressors()).find(is_undefined)
        {
            return Err(FitReason::ShiftUndefined(column.label.clone()).into());
        }
        let weight = side.weight.unwrap_or_else(|| tape.constant(&side.rows, 1.0));
        let negated = Side {
            rows: side.rows.clone(),
            weight: Some(tape.linear(&side.rows, 0.0, &[(-1.0, weight)])),
        };
        Ok(Self { parts: vec![(shifted, side), (twin(0.0), negated)] })
    }
}

/// One end of the range that the data allow, with its standard error.
pub(super) type Bound = Estimate;

/// The least and greatest values of a mean or a difference, whatever the missing values are
/// (Manski, Journal of Human Resources 24, 1989). `range` holds every value of a numeric outcome.
pub(crate) fn bounds(
    score: &Score,
    term: &Term,
    range: Option<(f64, f64)>,
    frame: &Frame,
) -> Result<[Bound; 2], Reason> {
    let bound = |filled: Score| {
        let term = Term { outcome: 0, ..term.clone() };
        let solution = filled.solve(frame.masses(), &[(frame.all(), None)])?;
        let influence = filled.contributions(&solution, &term, frame.all());
        let spread =
            Spread::normal(frame.sampling().spread(frame.all(), &influence, None).variance)
                .under_design(term.freedom, term.imbalance);
        Ok::<_, Reason>(Estimate::new(Method::CompleteCase, &term, solution.value(&term), spread))
    };
    let [lowest, highest] = extremes(score, term, range, frame)?;
    Ok([bound(lowest)?, bound(highest)?])
}

/// The score with the term's outcome alone, filled in to make the term as low, and then as high, as it can be.
pub(super) fn extremes(
    score: &Score,
    term: &Term,
    range: Option<(f64, f64)>,
    frame: &Frame,
) -> Result<[Score; 2], Reason> {
    require!(score.traits().averages_outcome, FitReason::NoBounds);
    let groups = score.predictors.iter().chain([&score.gate]).flat_map(|column| &column.factors);
    if let Some((name, _)) = groups.into_iter().find(|(name, _)| frame.has_gaps(name)) {
        return Err(FitReason::GroupsUnknown(name.clone()).into());
    }
    let outcome = &score.outcomes[term.outcome];
    let ends = |(name, feature): &(String, Feature)| match feature {
        Feature::Level { .. } => Ok((0.0, 1.0)),
        _ => numeric_range(frame.input(name)?, term, range),
    };
    let ends: Vec<(f64, f64)> = outcome.factors.iter().map(ends).collect::<Result<_, _>>()?;
    let extreme = |upper: bool| {
        let value = |row: usize| {
            let raises = score
                .predictors
                .iter()
                .zip(&term.contrast)
                .map(|(group, share)| group.in_row(row) * share)
                .sum::<f64>()
                > 0.0;
            let factor = |((_, feature), &(low, high)): (&(String, Feature), &(f64, f64))| {
                let is_missing = matches!(feature, Feature::Level { codes, .. } if codes[row] == MISSING_CODE)
                    || feature.in_row(row).is_nan();
                if !is_missing {
                    feature.in_row(row)
                } else if raises == upper {
                    high
                } else {
                    low
                }
            };
            outcome.factors.iter().zip(&ends).map(factor).product()
        };
        let filled = Feature::raw(Arc::new(frame.all().indices().map(value).collect()));
        let (outcome, mut filled) = (DesignColumn::of("", filled, String::new()), score.clone());
        filled.outcomes = vec![outcome];
        filled
    };
    Ok([false, true].map(extreme))
}

fn numeric_range(
    input: &Input,
    term: &Term,
    range: Option<(f64, f64)>,
) -> Result<(f64, f64), Reason> {
    let variable = input.name().to_owned();
    let natural = (term.scale != crate::question::Scale::Number).then_some((0.0, 1.0));
    let (low, high) = natural.or(range).ok_or_else(|| FitReason::RangeNeeded(variable.clone()))?;
    match input
        .numbers()
        .and_then(|values| values.iter().find(|&&value| value < low || value > high))
    {
        Some(&value) => Err(FitReason::OutsideRange { variable, value, range: (low, high) }.into()),
        None => Ok((low, high)),
    }
}
