//! The words for facts about a study as a whole.

use itertools::Itertools;

use super::{Voice, Worded};
use crate::graph::{MAX_PARTIAL, MAX_VARIABLES};
use crate::notice::{Problem, StudyNotice, StudyReason};
use crate::question::Method;
use crate::text::{self, counted, list, number};

const MOST_PROBLEMS_SHOWN: usize = 5;

impl StudyNotice {
    pub(super) fn code(&self) -> &'static str {
        match self {
            Self::Preset { .. } => "preset",
            Self::LeftOut(_) => "left-out",
            Self::SelectionIgnored(_) => "selection-ignored",
            Self::TooWide => "too-wide",
            Self::DataChanged { .. } | Self::DataUnreadable(_) => "data-changed",
            Self::RecoveredWithoutData(_) => "no-data",
            Self::Subgroup { .. } => "subgroup",
            Self::Returns { is_blanked: true, .. } => "made-monotone",
            Self::Returns { .. } => "nearly-monotone",
            Self::EdgeRejected { .. } => "edge-test",
            Self::Contradicted(_) => "contradicted",
            Self::SmallGroup { .. } | Self::InOneCluster(_) => "small-group",
            Self::UnevenClusters { .. } => "uneven-clusters",
            Self::Event(_) => "event",
            Self::MethodsDisagree { .. } => "methods-disagree",
            Self::Unsteady { .. } => "unsteady",
            Self::ModelOnly(_) => "model-only",
            Self::BootstrapFailures { .. } => "bootstrap-failures",
            Self::Misfit { .. } => "poor-fit",
            Self::Unfitted { .. } => "unfitted",
            Self::ManyFit { .. } => "many-fit",
            Self::OutsideTheGraph(_) | Self::Unguided { .. } => "not-imputed",
        }
    }
}

impl Worded for StudyNotice {
    #[rustfmt::skip]
    fn words(&self, voice: Voice) -> String {
        match self {
            Self::Preset { preset, read_as: None } => format!("The {preset} preset assumes that whether a value is missing depends on {}.", preset.depends_on()),
            Self::Preset { preset, read_as: Some(reading) } => format!("The graph has the arrows of the {preset} preset, read as {}.", reading.words()),
            Self::LeftOut(flaw) => format!("Left out of the graph: {}.", flaw.words(voice)),
            Self::SelectionIgnored(nodes) => format!(
                "The mark [selected] on {} is ignored: lacuna does not model selection into the sample, so results are about \
                 the population that the rows came from.", list(nodes)),
            Self::TooWide => format!("There are too many columns for one graph. Pick some in the data pane, or with {}.", voice.setting("columns")),
            Self::DataChanged { file } => format!("{file} has changed since the study was saved."),
            Self::DataUnreadable(cause) => format!(
                "These results are from the data as they were last read, since the file cannot be read now: {}.", cause.clause(voice)),
            Self::RecoveredWithoutData(cause) => format!(
                "Recovered without the data ({}). Open them again; their settings are kept.", cause.clause(voice)),
            Self::Subgroup { column, test, unknown } => format!(
                "{column} is unknown in {}, so {test} is estimated as a subgroup; only the complete-case analysis drops those rows.",
                counted(*unknown, "row")),
            Self::Returns { order, rows, has_more, is_blanked } => {
                let rows = list(rows.iter().map(ToString::to_string).chain(has_more.then(|| "more".to_owned())));
                match (order.join(", "), is_blanked) {
                    (order, true) => format!("Values after a missed visit, in the order {order}, are treated as missing: {rows}."),
                    (order, false) => format!(
                        "The data are dropout in the order {order}, except that a value follows a missed visit on {rows}. Correct them, \
                         or use {} to treat those later values as missing, and the dropout methods apply.", voice.setting("monotone")),
                }
            }
            Self::EdgeRejected { from, to, others } => format!(
                "The data contradict the graph: {to} is associated with {from}{}. Some path is missing, though not necessarily that edge.",
                if *others > 0 { format!(" (and {others} more)") } else { String::new() }),
            Self::Contradicted(contradiction) => contradiction.sentence(),
            Self::SmallGroup { group, people, is_left_out } => format!(
                "With only {} in {}, the terms that rest on so few {}.", counted(*people, "complete row"), group.as_deref().unwrap_or("the population"),
                if *is_left_out { "are left out" } else { "have wider intervals, and are still rough" }),
            Self::InOneCluster(group) => format!(
                "The recorded values of {} are all in one cluster, so the terms that rest on it have no standard error, and are left out.",
                group.as_deref().unwrap_or("the population")),
            Self::UnevenClusters { widening } => format!(
                "A few clusters carry much of the estimate, so its interval is {widening:.1} times as wide as the standard error and the design's \
                 degrees of freedom would make it."),
            Self::Event(level) => format!("The regression is for the odds of {level}; {} would make the other level the event.", voice.set("reference", level)),
            Self::MethodsDisagree { method, term, own, robust } => format!(
                "The methods disagree by more than chance: {method} gives {}{} and dr gives {}. A model or the graph is wrong; {} forgives the most.",
                number(*own), term.as_ref().map(|term| format!(" for {term}")).unwrap_or_default(), number(*robust),
                if *method == Method::Mr { "with its default candidates mr" } else { "dr" }),
            Self::Unsteady { ratio } => format!(
                "The interval of dr is {ratio:.1} times as wide as that of ipw, so its outcome models rest on few rows somewhere. \
                 Compare it with the other methods, and with {}.", voice.set("basis", "linear")),
            Self::ModelOnly(reason) => format!("The likelihood methods rest on their model's form where weighting gives no answer. {}", reason.words(voice)),
            Self::BootstrapFailures { failed, samples } => format!(
                "{failed} of {} gave no estimate, so the bootstrap's intervals may be too narrow.", counted(*samples as f64, "bootstrap sample")),
            Self::Misfit { deviance, freedom } => format!(
                "Even the graph with the lowest BIC does not reproduce the data: its deviance is {} on {} degrees of freedom.",
                number(*deviance), text::count(*freedom)),
            Self::Unfitted { graphs, first } => format!(
                "{} could not be fitted to these rows and left the ranking. One reason: {}", counted(*graphs as f64, "graph"), first.words(voice)),
            Self::ManyFit { listed } => format!("More graphs fit well than the best {listed}, which are all that the range covers."),
            Self::OutsideTheGraph(columns) => format!("Columns outside the graph keep their missing values: {}.", list(columns)),
            Self::Unguided { variable, rows } => format!(
                "{}, so {variable} keeps its missing values; {} fills them with a guess.", rows.words(voice), voice.setting("extrapolate")),
        }
    }
}

impl Worded for StudyReason {
    #[rustfmt::skip]
    fn words(&self, voice: Voice) -> String {
        match self {
            Self::NoQuestion => format!("there is no question; choose one with {} or {}", voice.setting("mean"), voice.setting("regress")),
            Self::TwoQuestions(names) => format!("choose one of {}", list(names.map(|name| voice.setting(name)))),
            Self::GraphAndPreset => format!("choose one of a graph file and {}", voice.setting("preset")),
            Self::ColumnsWithGraph => format!("{} picks the variables of a preset; with a graph, the graph picks them", voice.setting("columns")),
            Self::TooManyColumns { variables, partial } => format!(
                "a graph may have {MAX_VARIABLES} variables, {MAX_PARTIAL} of them partly missing, and these data have {variables} and {partial}; \
                 pick some with {}", voice.setting("columns")),
            Self::Mismatches(problems) => {
                let problems = problems.iter().map(|problem| problem.words(voice)).unique().collect_vec();
                let further = problems.len().checked_sub(MOST_PROBLEMS_SHOWN).filter(|&count| count > 0);
                let shown = problems.into_iter().take(MOST_PROBLEMS_SHOWN);
                shown.chain(further.map(|count| format!("Variables with further problems: {count}."))).join(" ")
            }
            Self::ImputingWithKnownChances => format!(
                "imputation makes no use of {}; put the variables that set it in the graph", voice.setting("response-probability")),
            Self::ImputingOverObserved => format!("{} would replace observed values with imputed ones; impute without it", voice.setting("monotone")),
            Self::NoImputationRoute => "This graph does not identify the part of the full law that imputation needs.".into(),
            Self::NoOddsRatioRoute => format!(
                "Under the recorded reading these rows have no odds-ratio route, since a partly missing variable drives what is missing; \
                 use {}, or {}.", voice.set("route", "imputation"), voice.set("reading", "true-values")),
            Self::FewCompleteCases(cause) => format!("There are too few complete cases: {}.", cause.clause(voice)),
            Self::AliasedInCompleteCases(notice) => format!("Among the complete cases, {}", notice.words(voice)),
            Self::KnownChancesUnused(column) => format!(
                "A model of all the variables makes no use of the known probabilities in {column}; put the variables that set them in the graph, \
                 and leave out {}.", voice.setting("response-probability")),
            Self::InvalidImputations(why) => format!("Imputations would not be valid. {}", why.words(voice)),
            Self::BiasedImputations { question } => format!(
                "Imputations would not be valid for the {question}: they put it further than chance allows from dr, which needs fewer models \
                 to be right. `lacuna estimate` gives that answer."),
            Self::NeedsCurve(term) => format!(
                "The data insist on {term}, and the likelihood's models are straight in a partly missing number; dr and mi are not."),
            Self::FarFromRobust => "Its models do not fit these data: it is further than chance allows from dr, which needs fewer of them to be right.".into(),
            Self::WildOutcomeModels { is_imputed } => format!(
                "Its outcome models extrapolate from too few complete rows, which makes it far less precise than weighting alone{}.",
                if *is_imputed { String::new() } else { format!("; {} needs no complete rows", voice.set("route", "imputation")) }),
            Self::PastEveryValue => "Its outcome models extrapolate past every observed value; mi draws only observed ones.".into(),
            Self::OtherVariables { first } => format!("Its variables are not those of {first}, so their likelihoods cannot be compared."),
            Self::RestsOnOneUnit { term, is_cluster } => format!(
                "{term} rests on one {}, so it has no estimate.", if *is_cluster { "cluster" } else { "complete row" }),
            Self::TermNotInSample(term) => format!("A sample had no {term}."),
        }
    }
}

impl Worded for Problem {
    #[rustfmt::skip]
    fn words(&self, voice: Voice) -> String {
        match self {
            Self::UnknownNode { node, nearest, .. } => format!(
                "The graph names {node}, but the data have no such column; {} it is unmeasured, mark it [latent].",
                nearest.as_ref().map_or("if".to_owned(), |column| format!("did you mean {column}? If"))),
            Self::ColumnAsIndicator { column, variable } => format!(
                "The graph takes the column {column} for the indicator of {variable}, but the data have no column {variable}."),
            Self::NoIndicator { column, missing } => format!(
                "{column} has {} but no indicator in the graph; add R_{column}, with an edge from whatever makes it go missing.",
                counted(*missing as f64, "missing value")),
            Self::Unusable(flaw) => format!("{} cannot be used as it is: {}.", flaw.in_file.as_ref().unwrap_or(&flaw.column), flaw.words(voice)),
        }
    }
}

impl Problem {
    /// What [`Self::fix`] does, to follow "press a key to".
    pub(crate) fn fix_label(&self) -> String {
        match self {
            Self::UnknownNode { node, nearest: Some(column), rename: true } => {
                format!("rename {node} to {column}")
            }
            Self::UnknownNode { node, .. } => format!("make {node} latent"),
            Self::ColumnAsIndicator { column, .. } => format!("make {column} a variable"),
            Self::NoIndicator { column, .. } => format!("add R_{column}, missing at random"),
            Self::Unusable(flaw) => format!("take {} out of the graph", flaw.column),
        }
    }
}
