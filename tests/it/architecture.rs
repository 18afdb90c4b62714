//! The invariants of docs/architecture.md that the compiler does not hold.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use petgraph::algo::tarjan_scc;
use petgraph::graphmap::DiGraphMap;
use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// Highest first. Modules of one layer do not import each other.
const LAYERS: [&[&str]; 14] = [
    &["cli"],
    &["tui"],
    &["report"],
    &["study"],
    &["estimate", "likelihood", "simulate"],
    &["impute"],
    &["identify", "question", "layout"],
    &["graph", "fit"],
    &["data"],
    &["files"],
    &["job"],
    &["notice"],
    &["choice"],
    &["text"],
];

/// Each file of the library, by its module's path.
pub fn sources() -> BTreeMap<Vec<String>, String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let entry = |file: std::path::PathBuf| {
        let relative = file.strip_prefix(&root).unwrap().with_extension("");
        let parts = relative.iter().map(|part| part.to_str().unwrap().to_owned());
        (parts.filter(|part| part != "mod").collect(), fs::read_to_string(&file).unwrap())
    };
    let all = crate::it::manual::files_under(&root).into_iter().map(entry);
    all.filter(|(module, _): &(Vec<_>, _)| module != &["lib"] && module != &["main"]).collect()
}

fn layer(module: &[String]) -> usize {
    let found = LAYERS.iter().position(|layer| layer.contains(&module[0].as_str()));
    found.unwrap_or_else(|| panic!("{module:?} has no layer"))
}

/// Every path that starts with `crate`, `super` or `self`, made absolute, with braces expanded. Unit tests
/// are left out.
fn paths(module: &[String], source: &str) -> Vec<Vec<String>> {
    fn walk(
        tokens: TokenStream,
        module: &[String],
        prefix: &[String],
        found: &mut Vec<Vec<String>>,
    ) {
        let (mut path, mut is_open) = (prefix.to_vec(), !prefix.is_empty());
        for token in tokens {
            match token {
                TokenTree::Ident(name) if is_open => {
                    match name.to_string().as_str() {
                        "super" => _ = path.pop(),
                        "self" => {}
                        name => path.push(name.to_owned()),
                    }
                    is_open = false;
                    found.push(path.clone());
                }
                TokenTree::Ident(name) if name == "crate" => path = vec![String::new()],
                TokenTree::Ident(name) if name == "self" || name == "super" => {
                    path =
                        [&[String::new()], &module[..module.len() - usize::from(name == "super")]]
                            .concat();
                }
                TokenTree::Punct(mark) if mark.as_char() == ':' => is_open = !path.is_empty(),
                TokenTree::Group(group) => {
                    let is_list = is_open && group.delimiter() == Delimiter::Brace;
                    walk(group.stream(), module, if is_list { &path } else { &[] }, found);
                    (path, is_open) = (Vec::new(), false);
                }
                TokenTree::Punct(mark) if mark.as_char() == ',' => {
                    (path, is_open) = (prefix.to_vec(), !prefix.is_empty())
                }
                _ => (path, is_open) = (Vec::new(), false),
            }
        }
    }
    let (code, mut found) = (source.split("#[cfg(test)]").next().unwrap(), Vec::new());
    walk(code.parse().unwrap(), module, &[], &mut found);
    found.into_iter().map(|path| path[1..].to_vec()).filter(|path| !path.is_empty()).collect()
}

#[test]
fn imports_are_found_however_they_are_written() {
    let source = "use crate::{a, b::{c, d as e}}; use super::super::f; pub(crate) fn g(x: u8) { format!(\"{}\", crate::h()) }";
    let found = paths(&["m".to_owned(), "n".to_owned()], source);
    let found: Vec<String> = found.iter().map(|path| path.join("::")).collect();
    assert_eq!(found, ["a", "b", "b::c", "b::d", "f", "h"]);
}

#[test]
fn imports_point_down() {
    for (module, source) in sources() {
        for path in paths(&module, &source).iter().filter(|path| path[0] != module[0]) {
            assert!(layer(path) > layer(&module), "{module:?} imports {path:?}");
        }
    }
}

/// A name that a parent re-exports counts as its child's. Types with methods in several files, such as
/// `Study`, make those files lean on each other, and only imports are seen here.
#[test]
fn no_modules_of_the_core_import_each_other() {
    let sources = sources();
    let imports: BTreeMap<_, _> =
        sources.iter().map(|(module, source)| (module, paths(module, source))).collect();
    let file_of = |path: &[String]| {
        (1..=path.len()).rev().find_map(|end| sources.get_key_value(&path[..end])).unwrap().0
    };
    let owner = |path: &[String]| {
        let file = file_of(path);
        let is_child = |other: &&Vec<String>| {
            other.starts_with(file)
                && other.len() > file.len() + 1
                && other.last() == path.get(file.len())
        };
        imports[file].iter().find(is_child).map_or(file, |other| file_of(other))
    };
    let mut siblings = DiGraphMap::<&[String], ()>::new();
    for (module, paths) in imports.iter().filter(|it| layer(it.0) > layer(&["tui".to_owned()])) {
        for other in paths.iter().map(|path| owner(path)) {
            if let Some(fork) = module.iter().zip(other).position(|(a, b)| a != b) {
                siblings.add_edge(&module[..=fork], &other[..=fork], ());
            }
        }
    }
    let cycles: Vec<_> = tarjan_scc(&siblings).into_iter().filter(|ring| ring.len() > 1).collect();
    assert!(cycles.is_empty(), "{cycles:?}");
}

#[test]
fn the_core_names_no_flag_command_or_key() {
    let settings = lacuna::study::settings::SETTINGS.iter().map(|setting| setting.name());
    let mut marks: Vec<String> =
        settings.flat_map(|name| [format!("--{name}"), format!(" :{name}")]).collect();
    marks.extend(["Press ", "press ", "Ctrl-", "Esc "].map(str::to_owned));
    for (module, source) in
        sources().iter().filter(|it| layer(it.0) > layer(&["report".to_owned()]))
    {
        let found = marks.iter().find(|&mark| source.contains(mark));
        assert_eq!(found, None, "in {module:?}");
    }
}
