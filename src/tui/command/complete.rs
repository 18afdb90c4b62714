//! What Tab can make of a half-typed line.

use std::fs;
use std::path::is_separator;

use itertools::Itertools;
use nucleo_matcher::pattern::{Atom, AtomKind, CaseMatching, Normalization};
use nucleo_matcher::{Config, Matcher, Utf32Str};

use super::{COMMANDS, split};
use crate::study::settings::Takes;
use crate::tui::{Lane, State, files};

/// More names than this in one folder are not offered.
const MOST_ENTRIES: usize = 5_000;

/// What a command's argument is made of.
#[derive(Clone, Copy)]
pub(super) enum Completes {
    Nothing,
    Path,
    /// The data's columns, or with no data the graph's variables.
    Columns,
    Nodes,
    /// Nodes and columns.
    Anything,
    Words(fn(&State) -> Vec<String>),
    Choices(Takes),
}

impl From<Takes> for Completes {
    fn from(takes: Takes) -> Self {
        match takes {
            Takes::Text => Self::Nothing,
            Takes::Edge => Self::Nodes,
            Takes::Switch | Takes::Choice(_) | Takes::Choices(_) => Self::Choices(takes),
            Takes::Column | Takes::Columns | Takes::Question | Takes::Condition | Takes::Codes => {
                Self::Columns
            }
        }
    }
}

pub(super) struct Completion {
    /// The whole line once it is taken.
    pub line: String,
    pub label: String,
    pub note: &'static str,
}

/// The names in the folder that is being typed. A folder's own name ends in a slash.
#[derive(Default)]
pub(crate) struct Listing {
    folder: Option<String>,
    names: Vec<String>,
}

/// The folder and the start of a name in it, if `line` is at a path.
fn path_parts(line: &str) -> Option<(&str, &str)> {
    let (command, path) = split(line);
    command.filter(|command| {
        matches!(command.completes, Completes::Path) && line.trim_start().contains(' ')
    })?;
    Some(path.split_at(path.rfind(is_separator).map_or(0, |slash| slash + 1)))
}

/// Has the folder that `line` has reached listed by a worker, since a folder can be slow.
pub(crate) fn list_folder(state: &mut State, line: &str) {
    let folder = path_parts(line).map(|(folder, _)| folder.to_owned());
    if folder == state.listing.folder {
        return;
    }
    state.listing = Listing { folder: folder.clone(), names: Vec::new() };
    let Some(folder) = folder else { return state.cancel(Lane::Listing) };
    let work = move |_: &_| {
        let entries = fs::read_dir(files::typed_path(&format!("{folder}.")));
        let name = |entry: fs::DirEntry| {
            let slash = if entry.path().is_dir() { "/" } else { "" };
            Some(entry.file_name().into_string().ok()? + slash)
        };
        let entries = entries.into_iter().flatten().flatten().take(MOST_ENTRIES);
        Ok(entries.filter_map(name).sorted().collect())
    };
    state.spawn(Lane::Listing, "", work, |state, names| {
        state.listing.names = names;
        Ok(())
    });
}

/// The text to insert, its label and a note.
type Candidate = (String, String, &'static str);

pub(crate) fn line(state: &State, line: &str) -> Vec<Completion> {
    let graph = state.graph();
    let nodes = || graph.ids().map(|id| graph.name(id).to_owned()).collect::<Vec<_>>();
    let columns = || match state.table() {
        Some(table) => table.columns().iter().map(|column| column.name.clone()).collect(),
        None => graph.variable_names(),
    };
    let plain =
        |names: Vec<String>| names.into_iter().map(|name| (name.clone(), name, "")).collect();
    let quoted =
        |names: Vec<String>| names.into_iter().map(|name| (protected(&name), name, "")).collect();
    let after = |ends: &[char]| line.rsplit(ends).next().unwrap_or(line).trim_start();

    let (word, choices): (&str, Vec<Candidate>) = match (split(line).0, path_parts(line)) {
        (_, Some((_, name))) => {
            let is_shown = |entry: &&String| name.starts_with('.') || !entry.starts_with('.');
            (name, plain(state.listing.names.iter().filter(is_shown).cloned().collect()))
        }
        _ if !line.trim_start().contains([' ', '>', '<']) => {
            let commands = COMMANDS.iter().map(|at| {
                let space = if at.argument.is_empty() { "" } else { " " };
                (format!("{}{space}", at.name()), at.name().to_owned(), at.help)
            });
            let edge = |name| (format!("{name} -> "), name, "Toggle an edge from it");
            (line.trim_start(), commands.chain(nodes().into_iter().map(edge)).collect())
        }
        (None, _) if line.contains("->") => (after(&['>']), plain(nodes())),
        (None, _) if line.contains("<-") => {
            (line.rsplit("<-").next().unwrap_or(line).trim_start(), plain(nodes()))
        }
        (None, _) => return Vec::new(),
        (Some(command), _) => (
            after(&[' ', ',', '+', '~', ':', '&', '*']),
            match command.completes {
                Completes::Nothing | Completes::Path => Vec::new(),
                Completes::Columns => quoted(columns()),
                Completes::Nodes => quoted(nodes()),
                Completes::Anything => {
                    quoted(nodes().into_iter().chain(columns()).unique().collect())
                }
                Completes::Words(words) => plain(words(state)),
                Completes::Choices(takes) => {
                    plain(takes.choices().into_iter().map_into().collect())
                }
            },
        ),
    };
    let start = &line[..line.len() - word.len()];
    let completion =
        |(text, label, note)| Completion { line: format!("{start}{text}"), label, note };
    matching(word, choices.into_iter().map(completion).collect())
}

/// Those that start with `word`, in their own order; failing any, the fuzzy matches, best first.
fn matching(word: &str, mut choices: Vec<Completion>) -> Vec<Completion> {
    let lower = word.trim_start_matches(['`', '"']).to_lowercase();
    let starts = |choice: &Completion| choice.label.to_lowercase().starts_with(&lower);
    if choices.iter().any(starts) {
        choices.retain(starts);
        return choices;
    }
    let atom =
        Atom::new(&lower, CaseMatching::Ignore, Normalization::Smart, AtomKind::Fuzzy, false);
    let (mut matcher, mut buffer) = (Matcher::new(Config::DEFAULT), Vec::new());
    let score = |choice: Completion| {
        Some((atom.score(Utf32Str::new(&choice.label, &mut buffer), &mut matcher)?, choice))
    };
    let scored = choices.into_iter().filter_map(score);
    scored.sorted_by_key(|it| std::cmp::Reverse(it.0)).map(|(_, choice)| choice).collect()
}

/// In backticks, if a formula or a list would otherwise split the name.
fn protected(name: &str) -> String {
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '.');
    if is_plain { name.to_owned() } else { format!("`{name}`") }
}
