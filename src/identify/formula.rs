//! Identifying formulas written out for one graph, with nothing but observed quantities on the right.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::notation::MathStyle;
use super::strata::Held;
use super::{
    Dropout, Mechanism, Peel, Peeling, Propensity, PropensityPlan, Route, Stratum, bits, subsets,
};
use crate::graph::Reading;

/// Beyond this many terms of several indicators, one line stands for them all.
const MOST_JOINT_TERMS: usize = 26;

/// Equations, the main one first and then its pieces in the order in which they are found.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct IdentifyingFormula {
    pub text: Vec<String>,
    /// The same lines for math mode with `amsmath`. Names are escaped.
    pub latex: Vec<String>,
}

impl IdentifyingFormula {
    pub(super) fn of_full_law(mechanism: &Mechanism) -> Self {
        Self::both(|notation| odds_ratios(mechanism, notation, true))
    }

    /// The joint law of the variables that a route names. Complete cases need no formula.
    pub(crate) fn of_route(route: &Route) -> Option<Self> {
        (*route != Route::CompleteCases).then(|| Self::both(|n| lines_of(route, n)))
    }

    fn both(lines: impl Fn(MathStyle) -> Vec<String>) -> Self {
        Self { text: lines(MathStyle::Text), latex: lines(MathStyle::Latex) }
    }
}

fn lines_of(route: &Route, n: MathStyle) -> Vec<String> {
    match route {
        Route::OddsRatios(mechanism) | Route::Imputation(mechanism) => {
            odds_ratios(mechanism, n, false)
        }
        Route::Dropout(dropout) => hazards(dropout, n),
        Route::Propensities(plan) => propensities(plan, n),
        Route::Peeling(peeling) => peels(peeling, n),
        Route::CompleteCases => Vec::new(),
    }
}

/// A route's names in one notation.
struct Names {
    n: MathStyle,
    observed: Vec<String>,
    partial: Vec<String>,
    indicators: Vec<String>,
}

impl Names {
    fn new(n: MathStyle, observed: &[String], partial: &[String], indicators: &[String]) -> Self {
        let [observed, partial, indicators] =
            [observed, partial, indicators].map(|names| n.names(names));
        Self { n, observed, partial, indicators }
    }

    fn all(&self) -> u64 {
        (0..self.partial.len()).fold(0, |all, k| all | 1 << k)
    }

    fn all_variables(&self) -> Vec<String> {
        [&self.observed[..], &self.partial[..]].concat()
    }

    fn variables(&self, observed: impl IntoIterator<Item = usize>, partial: u64) -> Vec<String> {
        let observed: BTreeSet<usize> = observed.into_iter().collect();
        let observed = observed.into_iter().map(|at| self.observed[at].clone());
        observed.chain(bits(partial).map(|k| self.partial[k].clone())).collect()
    }

    fn free(&self, set: u64) -> Vec<String> {
        bits(set).map(|k| self.indicators[k].clone()).collect()
    }

    fn at(&self, set: u64, value: u8) -> Vec<String> {
        bits(set).map(|k| self.n.equals(&self.indicators[k], value)).collect()
    }

    /// The odds of one indicator being 0, or the odds ratio of several.
    fn term(&self, set: u64) -> String {
        let symbol = match set.count_ones() {
            1 => self.n.pick("odds", r"\mathrm{odds}"),
            _ => self.n.pick("OR", r"\mathrm{OR}"),
        };
        self.n.subscript(symbol, &self.free(set).join(", "))
    }

    fn law(&self) -> String {
        self.n.call("p", &self.all_variables(), &[])
    }

    fn complete_rows(&self) -> String {
        self.n.call("p", &[self.all_variables(), self.at(self.all(), 1)].concat(), &[])
    }
}

/// The law is the one whose margins fit every pattern best, and the mechanism follows from it.
fn ignorable(names: &Names, full_law: bool) -> Vec<String> {
    let n = names.n;
    let recorded = [n.words("recorded values")];
    let missing = n.subscript(n.pick("sum", r"\sum"), &n.words("missing values"));
    let fit = format!(
        "{} {missing} {}",
        n.pick("log", r"\log"),
        n.call("q", &names.all_variables(), &[])
    );
    let best = n.subscript(n.pick("argmax", r"\arg\max"), "q");
    let mut lines = vec![format!("{} = {best} {}", names.law(), n.expectation(&[fit], &[]))];
    if full_law {
        let indicators = names.free(names.all());
        let joint = n.call("p", &[&recorded[..], &indicators].concat(), &[]);
        let chance = n.over(&joint, &[n.call("p", &recorded, &[])]);
        lines.push(format!("{} = {chance}", n.call("p", &indicators, &names.all_variables())));
    }
    lines
}

fn odds_ratios(mechanism: &Mechanism, n: MathStyle, full_law: bool) -> Vec<String> {
    let names = Names::new(n, &mechanism.observed, &mechanism.partial, &mechanism.indicators);
    if mechanism.partial.is_empty() {
        return vec![format!("{} {}", names.law(), n.words(" is observed directly").trim_start())];
    }
    if mechanism.reading == Reading::Recorded {
        return ignorable(&names, full_law);
    }
    let joint = joint_terms(mechanism);
    let terms: Vec<u64> =
        bits(names.all()).map(|k| 1 << k).chain(joint.iter().flatten().copied()).collect();
    let raised = |&set: &u64| {
        let absent: String = names.free(set).iter().map(|name| format!("(1-{name})")).collect();
        let grouped = n == MathStyle::Text && set.count_ones() > 1;
        n.power(&names.term(set), &if grouped { format!("({absent})") } else { absent })
    };
    let mut factors: Vec<String> = terms.iter().map(raised).collect();
    let any_joint = n.subscript(n.pick("OR", r"\mathrm{OR}"), "S");
    if joint.is_none() {
        let over = n.pick("product over S with every R in S at 0 of", r"\prod_{S \,:\, R_S = 0}");
        factors.push(format!("{over} {any_joint}"));
    }
    let (indicators, product) = (names.free(names.all()), n.product(&factors));
    let mut lines = vec![if full_law {
        let law = n.call("p", &[names.all_variables(), indicators].concat(), &[]);
        format!("{law} = {}", n.product(&[names.complete_rows(), product]))
    } else {
        let sum = n.subscript(n.pick("sum", r"\sum"), &indicators.join(", "));
        format!(
            "{} = {}",
            names.law(),
            n.product(&[names.complete_rows(), format!("{sum} {product}")])
        )
    }];
    lines.extend(terms.iter().map(|&set| term_line(mechanism, &names, set)));
    if joint.is_none() {
        let given = ["D_S".to_owned(), n.words("the other indicators at 1")];
        let lower =
            n.pick("the terms of the subsets of S", r"\text{the terms of the subsets of } S");
        let bottom = n.expectation(&[n.indicator(&[n.equals("R_S", 1)]), lower.to_owned()], &given);
        let ratio = n.over(&n.call("p", &[n.equals("R_S", 0)], &given), &[bottom]);
        lines.push(format!("{any_joint} = {ratio}"));
        lines.push(n.words(
            "S is any two or more indicators that share a family, and D is the other variables of \
             the families that hold them all",
        ));
    }
    lines
}

/// The sets of several indicators that share a family, unless there are too many to write.
fn joint_terms(mechanism: &Mechanism) -> Option<Vec<u64>> {
    let mut terms = BTreeSet::new();
    for family in &mechanism.families {
        if 1u128 << family.indicators.count_ones() > 2 * MOST_JOINT_TERMS as u128 {
            return None;
        }
        let joint = subsets(family.indicators).into_iter().filter(|set| set.count_ones() > 1);
        terms.extend(joint.map(|set| (set.count_ones(), set)));
    }
    (terms.len() <= MOST_JOINT_TERMS).then(|| terms.into_iter().map(|(_, set)| set).collect())
}

fn term_line(mechanism: &Mechanism, names: &Names, set: u64) -> String {
    let n = names.n;
    let holding = mechanism.families.iter().filter(|family| set & !family.indicators == 0);
    let touching = mechanism.families.iter().filter(|family| set & family.indicators != 0);
    let partial = holding.clone().fold(0, |all, family| all | family.partial) & !set;
    let held = touching.fold(0, |all, family| all | family.partial | family.indicators) & !set;
    let inputs = names.variables(holding.flat_map(|family| family.observed.clone()), partial);
    let given = [inputs, names.at(held, 1)].concat();
    let reference = if set.count_ones() == 1 {
        n.call("p", &names.at(set, 1), &given)
    } else {
        let lower = subsets(set).into_iter().filter(|&subset| subset != set).map(|t| names.term(t));
        let factors: Vec<String> =
            [n.indicator(&names.at(set, 1))].into_iter().chain(lower).collect();
        n.expectation(&factors, &given)
    };
    format!(
        "{} = {}",
        names.term(set),
        n.over(&n.call("p", &names.at(set, 0), &given), &[reference])
    )
}

fn hazards(dropout: &Dropout, n: MathStyle) -> Vec<String> {
    let (partial, indicators): (Vec<_>, Vec<_>) = dropout
        .visits
        .iter()
        .map(|visit| (visit.variable.clone(), visit.indicator.clone()))
        .unzip();
    let names = Names::new(n, &dropout.observed, &partial, &indicators);
    let stays: Vec<String> =
        names.indicators.iter().map(|name| n.subscript(n.pick("pi", r"\pi"), name)).collect();
    let mut lines = vec![format!("{} = {}", names.law(), n.over(&names.complete_rows(), &stays))];
    for (k, visit) in dropout.visits.iter().enumerate() {
        let inputs = visit.hazard_inputs.iter().map(|name| n.name(name));
        let given: Vec<String> = inputs.chain(names.at(1 << k >> 1, 1)).collect();
        lines.push(format!("{} = {}", stays[k], n.call("p", &names.at(1 << k, 1), &given)));
    }
    lines
}

fn propensities(plan: &PropensityPlan, n: MathStyle) -> Vec<String> {
    let names = Names::new(n, &plan.observed, &plan.partial, &plan.indicators);
    let mut helpers = vec![0; plan.partial.len()];
    // A helper found with variables hidden is a different function, so it takes primes.
    let symbol = |(place, step): (usize, &Propensity)| {
        let of = step.parents.of;
        let helper = !plan.factors.contains(&place);
        helpers[of] += usize::from(helper);
        let primes = "'".repeat(if helper { helpers[of] } else { 0 });
        n.subscript(&format!("{}{primes}", n.pick("pi", r"\pi")), &names.indicators[of])
    };
    let symbols: Vec<String> = plan.steps.iter().enumerate().map(symbol).collect();
    let factors: Vec<String> = plan.factors.iter().map(|&step| symbols[step].clone()).collect();
    let mut lines = match plan.stratum.held.is_empty() {
        true => vec![format!("{} = {}", names.law(), n.over(&names.complete_rows(), &factors))],
        false => in_stratum(plan, &names, factors),
    };
    for (step, symbol) in plan.steps.iter().zip(&symbols) {
        lines.extend(StepWriter { names: &names, plan, symbols: &symbols, step }.lines(symbol));
    }
    lines
}

/// The law from the complete rows of a stratum, and the chance of each thing that the stratum holds.
fn in_stratum(plan: &PropensityPlan, names: &Names, factors: Vec<String>) -> Vec<String> {
    let (n, Stratum { held, recovers }) = (names.n, &plan.stratum);
    let given = held.iter().flat_map(|it| &it.given).filter(|name| !plan.indicators.contains(name));
    let all =
        Vec::from_iter(plan.observed.iter().chain(&plan.partial).chain(given).unique().cloned());
    let events = [n.names(&all), names.at(names.all(), 1), held_at_one(held, n)].concat();
    let chances = held.iter().map(|it| chance_of(it, n)).chain(factors).collect_vec();
    let mut lines = vec![n.margin(recovers, &all, &n.over(&n.call("p", &events, &[]), &chances))];
    lines.extend(held.iter().enumerate().map(|(place, it)| {
        let given = [n.names(&it.given), held_at_one(&held[..place], n)].concat();
        format!(
            "{} = {}",
            chance_of(it, n),
            n.call("p", &held_at_one(&held[place..=place], n), &given)
        )
    }));
    lines
}

fn chance_of(held: &Held, n: MathStyle) -> String {
    n.subscript(n.pick("pi", r"\pi"), &n.name(&held.indicator))
}

fn held_at_one(held: &[Held], n: MathStyle) -> Vec<String> {
    held.iter().map(|it| n.equals(&n.name(&it.indicator), 1)).collect()
}

fn peels(peeling: &Peeling, n: MathStyle) -> Vec<String> {
    let Peeling { recovers, peels, rest, route, .. } = peeling;
    let law = |peel: &Peel, more: Vec<String>| {
        n.call("p", &[n.name(&peel.of)], &[n.names(&peel.given), more].concat())
    };
    let left = (!rest.is_empty()).then(|| n.call("p", &n.names(rest), &[]));
    let factors = peels.iter().map(|peel| law(peel, Vec::new())).chain(left).collect_vec();
    let all = peels.iter().map(|peel| &peel.of).chain(rest).cloned().collect_vec();
    let mut lines = vec![n.margin(recovers, &all, &n.product(&factors))];
    let recovered = |piece: String, route: &Route| {
        [format!("{piece} {}", n.words(" follows from").trim_start())]
            .into_iter()
            .chain(lines_of(route, n))
    };
    for peel in peels {
        let seen = peeling.indicators_of(&peel.names()).into_iter();
        let seen = seen.map(|indicator| n.equals(&n.name(indicator), 1)).collect_vec();
        match &peel.route {
            Some(route) => lines.extend(recovered(law(peel, Vec::new()), route)),
            None if seen.is_empty() => {}
            None => lines.push(format!("{} = {}", law(peel, Vec::new()), law(peel, seen))),
        }
    }
    lines.extend(route.iter().flat_map(|it| recovered(n.call("p", &n.names(rest), &[]), it)));
    lines
}

struct StepWriter<'a> {
    names: &'a Names,
    plan: &'a PropensityPlan,
    symbols: &'a [String],
    step: &'a Propensity,
}

impl StepWriter<'_> {
    fn lines(&self, symbol: &str) -> Vec<String> {
        let (names, n, step) = (self.names, self.names.n, self.step);
        let own = 1 << step.parents.of;
        if step.block.is_empty() && step.offsets.is_empty() {
            let (seen, given) = (names.at(own, 1), self.given(own));
            let value = if self.divisors(&[]).is_empty() {
                n.call("p", &seen, &given)
            } else {
                let top = n.expectation(&[self.weighted(&n.indicator(&seen), &[])], &given);
                n.over(&top, &[n.expectation(&[self.weighted("1", &[])], &given)])
            };
            return vec![format!("{symbol} = {value}")];
        }
        let block = step.members();
        let sets = subsets(block);
        let odds = |set: &u64| {
            n.product(&subsets(*set).iter().map(|&t| names.term(t)).collect::<Vec<_>>())
        };
        let sum = |sets: Vec<String>| match sets.is_empty() {
            true => "1".to_owned(),
            false => format!("(1 + {})", sets.join(" + ")),
        };
        let seen = sum(sets.iter().filter(|&set| set & own == 0).map(odds).collect());
        let all = sum(sets.iter().map(odds).collect());
        let mut lines = vec![format!("{symbol} = {}{}", n.over(&seen, &[all]), n.words(", where"))];
        lines.extend(sets.iter().map(|&set| self.term(set, block)));
        lines
    }

    fn term(&self, set: u64, block: u64) -> String {
        let (names, n, step) = (self.names, self.names.n, self.step);
        let target = n.indicator(&[names.at(set, 0), names.at(block & !set, 1)].concat());
        let restored =
            step.restored.iter().fold(0, |all, &d| all | 1 << self.plan.steps[d].parents.of);
        let mut reference =
            vec![self.weighted(&n.indicator(&names.at(block | restored, 1)), &step.restored)];
        for &offset in &step.offsets {
            let moved = self.plan.steps[offset].parents.indicators & set;
            let at = |value| n.call(&self.symbols[offset], &names.at(moved, value), &[]);
            reference.extend((moved != 0).then(|| n.over(&at(0), &[at(1)])));
        }
        reference.extend(subsets(set).into_iter().filter(|&t| t != set).map(|t| names.term(t)));
        let given = self.given(set);
        let top = n.expectation(&[self.weighted(&target, &[])], &given);
        format!("{} = {}", names.term(set), n.over(&top, &[n.expectation(&reference, &given)]))
    }

    /// `what` divided by the step's weights and by `more`.
    fn weighted(&self, what: &str, more: &[usize]) -> String {
        self.names.n.over(what, &self.divisors(more))
    }

    fn divisors(&self, more: &[usize]) -> Vec<String> {
        let varying = self.plan.stratum.held.iter().filter(|held| !held.given.is_empty());
        let steps = self.step.weights.iter().chain(more).map(|&step| self.symbols[step].clone());
        varying.map(|held| chance_of(held, self.names.n)).chain(steps).collect()
    }

    fn given(&self, set: u64) -> Vec<String> {
        let (names, step) = (self.names, self.step);
        let (observed, partial) = step.term_inputs(set);
        let held = [names.at(step.held, 1), held_at_one(&self.plan.stratum.held, names.n)].concat();
        [names.variables(observed, partial), names.free(step.known_at_zero), held].concat()
    }
}
