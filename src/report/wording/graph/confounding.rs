//! What an effect is adjusted for, or why it cannot be.

use itertools::Itertools;

use crate::identify::{Adjustment, Warrant};
use crate::notice::{Beyond, Confounding, QuerySubject};
use crate::report::wording::Voice;
use crate::text::{first_of, list};

impl Confounding {
    /// Whole sentences. `effect` is "The effect of a on y".
    pub(super) fn sentence(&self, effect: &str, subject: &QuerySubject, voice: Voice) -> String {
        let (treatments, outcome) = (list(&subject.treatments), list(&subject.outcome));
        let adjust = voice.setting("adjust");
        let from_graph = format!("Change {adjust}, or drop it and the graph gives a set.");
        match self {
            Self::NotCausal => format!(
                "{effect} needs its confounders, and a preset's arrows are not causal. Name them with \
                 {adjust}, say that {treatments} was randomised with {}, or {}.",
                voice.set("adjust", "1"),
                if voice.prefix == Voice::FLAGS.prefix {
                    "give a causal graph, with no mark arrows=\"preset\"".to_owned()
                } else {
                    format!("start a causal drawing with {}causal", voice.prefix)
                }
            ),
            Self::NoSet { path, beyond } => {
                let open = format!(
                    "the back-door path {path} is open, and no set of measured variables closes every such path"
                );
                match beyond {
                    Beyond::Nothing => format!("{effect} cannot be estimated, because {open}."),
                    Beyond::Unknown => {
                        format!("{effect} cannot be found by adjustment, because {open}.")
                    }
                    Beyond::OtherArgument => format!(
                        "{effect} cannot be found by adjustment, because {open}. With no values missing, another \
                         argument, such as the front door, would identify it; lacuna has no estimator for that."
                    ),
                    Beyond::NoEffect => format!(
                        "{effect} is zero by assumption, since no arrows lead from {treatments} to {outcome}. The \
                         data cannot check that by adjustment, because {open}."
                    ),
                }
            }
            Self::LeftOpen { path } => format!(
                "{effect} is confounded: the adjustment that you named leaves the path {path} open. {from_graph}"
            ),
            Self::Affected { variable, path, is_mediator, picks_population } => {
                let what = match (is_mediator, path == variable) {
                    (true, _) => {
                        format!("is a mediator and carries a part of the effect ({path})")
                    }
                    _ if subject.treatments.contains(variable) => "is a treatment".to_owned(),
                    (_, true) => "is the outcome".to_owned(),
                    _ => format!("comes after the treatment or the outcome ({path})"),
                };
                match picks_population {
                    true => format!(
                        "{effect} cannot be found among rows picked by {variable}, which {what}."
                    ),
                    false => format!(
                        "{effect} must not be adjusted for {variable}, which {what}. {from_graph}"
                    ),
                }
            }
            Self::Later { variable } if *variable == outcome => {
                format!("{effect} must not be adjusted for {variable}, which is the outcome.")
            }
            Self::Later { variable } => format!(
                "{effect} must not be adjusted for {variable}, which is measured after {treatments}. If it is \
                 not, give the order in time with {}.",
                voice.setting("visits")
            ),
        }
    }
}

impl Adjustment {
    /// "age and sex", or "age at a1, and also l2 at a2". So many names are given for each treatment.
    pub(crate) fn listed(&self, most: usize) -> String {
        let named = |set: &[String]| {
            if set.is_empty() { "nothing".to_owned() } else { first_of(set, most) }
        };
        if self.confounders.iter().all_equal() {
            return named(self.all());
        }
        let (mut parts, mut before): (Vec<String>, &[String]) = (Vec::new(), &[]);
        for (treatment, set) in self.query.treatments.iter().zip(&self.confounders) {
            let new = Vec::from_iter(set.iter().filter(|name| !before.contains(name)).cloned());
            let also = if before.is_empty() { "" } else { "also " };
            parts.extend(
                (!new.is_empty()).then(|| format!("{also}{} from {treatment} on", named(&new))),
            );
            before = set;
        }
        parts.join(", and ")
    }

    /// What is adjusted for, and on whose word. Nothing if there is a fault, which the verdict states.
    pub(crate) fn sentence(&self, most: usize) -> Option<String> {
        let (treatments, listed) = (list(&self.query.treatments), self.listed(most));
        let sentence = match (self.warrant, self.all().is_empty()) {
            (Warrant::Unchecked, true) => {
                format!("Confounders: none, as if {treatments} had been randomised.")
            }
            (_, true) => format!(
                "Confounders: none, since the graph has no open back-door path from {treatments}."
            ),
            (Warrant::Graph, _) => format!("Confounders, from the graph: {listed}."),
            (Warrant::Checked, _) => {
                format!("Confounders, as named and as the graph allows: {listed}.")
            }
            (Warrant::Unchecked, _) => {
                format!("Confounders, as named and unchecked by any graph: {listed}.")
            }
        };
        self.fault.is_none().then_some(sentence)
    }

    /// For a comparison of graphs. Nothing if there is a fault.
    pub(crate) fn under(&self, graph: &str) -> Option<String> {
        let listed = self.listed(self.all().len());
        self.fault.is_none().then(|| format!("Under {graph}, the effect is adjusted for {listed}."))
    }

    /// For a methods paragraph. Nothing if there is a fault.
    pub(crate) fn reported(&self) -> Option<String> {
        let (listed, assumed) = (self.listed(self.all().len()), self.assumed()?);
        let how = match (self.warrant, self.all().is_empty()) {
            (Warrant::Unchecked, true) => "The treatment was taken as randomised.".to_owned(),
            (_, true) => "The graph had no open back-door path, so no confounder was adjusted for."
                .to_owned(),
            (Warrant::Unchecked, _) => format!("The confounders were specified as {listed}."),
            _ => format!(
                "The confounders were {listed}, which closed every back-door path in the graph."
            ),
        };
        Some(format!("{how} {assumed}"))
    }

    /// What it takes for the estimate to be a causal effect, each to follow "assumes that".
    pub(crate) fn assumptions(&self) -> Vec<String> {
        let (treatments, outcome) = (list(&self.query.treatments), &self.query.outcome);
        let confounding = match (self.warrant, self.all().is_empty()) {
            (Warrant::Unchecked, true) => {
                vec![format!("{treatments} and {outcome} have no common cause")]
            }
            (Warrant::Unchecked, false) => vec![
                format!(
                    "the confounders account for every common cause of {treatments} and {outcome}"
                ),
                "no treatment affects what it is adjusted for".to_owned(),
            ],
            _ => vec![
                "the arrows are causal".to_owned(),
                "no common cause is left out of the graph".to_owned(),
            ],
        };
        let always = [
            "each treatment is well defined and affects nobody else",
            "every kind of person could have had each treatment",
        ];
        let all = confounding.into_iter().chain(always.map(str::to_owned));
        all.filter(|_| self.fault.is_none()).collect()
    }

    /// Nothing if there is a fault.
    pub(crate) fn assumed(&self) -> Option<String> {
        let all = self.assumptions().into_iter().map(|it| format!("that {it}")).collect_vec();
        (!all.is_empty()).then(|| format!("A causal reading assumes {}.", list(all)))
    }

    /// What a toggle that leads to `after` does about confounding, if anything.
    pub(crate) fn change_to(&self, after: &Self) -> Option<String> {
        let beyond = |own: &Self, other: &Self| {
            let names = own.all().iter().filter(|name| !other.all().contains(name)).collect_vec();
            (!names.is_empty()).then(|| first_of(&names, 3))
        };
        Some(match (&self.fault, &after.fault) {
            (None, Some(Confounding::NoSet { path, .. } | Confounding::LeftOpen { path })) => {
                format!("It opens the back-door path {path}.")
            }
            (None, Some(Confounding::Affected { variable, path, .. })) => {
                format!("It makes {variable} unfit to condition on ({path}).")
            }
            (Some(_), None) => "It ends the confounding.".to_owned(),
            (None, None) => match (beyond(after, self), beyond(self, after)) {
                (Some(new), Some(old)) => format!("The confounders gain {new}, and lose {old}."),
                (Some(new), None) => format!("The confounders gain {new}."),
                (None, Some(old)) => format!("The confounders lose {old}."),
                (None, None) => return None,
            },
            _ => return None,
        })
    }
}
